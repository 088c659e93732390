// Narrows signed values to the output type, in one register stage: the lower clamp, the upper
// clamp, then the overflow rule. A clamp at the type's own limit is left to the overflow rule.
// A rule that is not built acts as Saturate.
module bx_saturate #(
  parameter int Lanes     = 1,
  parameter int Width     = 64,
  parameter int OutWidth  = 8,
  parameter int OutSigned = 1,
  parameter int Overflows = 'h7  // One bit for each bx_pkg::overflow_e to build.
) (
  input  logic                      clk_i,
  input  logic                      en_i,
  input  logic [   Lanes*Width-1:0] value_i,
  input  logic [      OutWidth-1:0] clamp_min_i,
  input  logic [      OutWidth-1:0] clamp_max_i,
  input  logic                      force_min_i,  // clamp_min_i holds even at the type's limit.
  input  logic [               1:0] overflow_i,   // bx_pkg::overflow_e
  output logic [Lanes*OutWidth-1:0] out_o,
  output logic [         Lanes-1:0] saturated_o  // The output differs from the value.
);
  if (Lanes < 1 || Width < 2 || OutWidth < 2) begin : gen_bad_size
    Lanes_must_be_at_least_1_and_Width_and_OutWidth_at_least_2 u_error ();
  end

  localparam logic HasSymmetric = Overflows[5'(bx_pkg::SaturateSymmetric)] && OutSigned != 0;
  localparam logic HasWrap = Overflows[5'(bx_pkg::Wrap)];
  localparam logic [OutWidth-1:0] Least = {OutSigned != 0, {OutWidth - 1{1'b0}}};
  localparam logic [OutWidth-1:0] Greatest = ~Least;

  // Values and limits are compared by rank, their distance from the least number of RankWidth bits.
  localparam int RankWidth = bx_pkg::max(Width, OutWidth + 1);
  localparam logic [RankWidth-1:0] Zero = {1'b1, {RankWidth - 1{1'b0}}};

  function automatic logic [RankWidth-1:0] extend(input logic [OutWidth-1:0] out);
    extend = OutSigned != 0 ? RankWidth'($signed(out)) : RankWidth'(out);
  endfunction

  always_ff @(posedge clk_i) begin
    if (en_i) begin : stage
      logic wrap, symmetric;
      logic [OutWidth-1:0] lower, upper;
      logic [RankWidth-1:0] low, high, value, rank, limited;
      wrap = HasWrap && overflow_i == bx_pkg::Wrap;
      symmetric = HasSymmetric && overflow_i == bx_pkg::SaturateSymmetric;
      lower = clamp_min_i | OutWidth'(symmetric && clamp_min_i == Least);
      upper = clamp_max_i | OutWidth'(symmetric && clamp_max_i == Least);
      // The upper clamp comes second, so it wins where the two cross.
      if ((lower ^ Least) > (upper ^ Least)) lower = upper;
      low = extend(lower) ^ Zero;
      high = extend(upper) ^ Zero;
      if (wrap && clamp_min_i == Least && !force_min_i) low = '0;
      if (wrap && clamp_max_i == Greatest) high = '1;

      for (int i = 0; i < Lanes; i++) begin
        value = RankWidth'($signed(value_i[i*Width+:Width]));
        rank = value ^ Zero;
        limited = rank < low ? low : rank;
        limited = rank > high ? high : limited;
        out_o[i*OutWidth+:OutWidth] <= limited[OutWidth-1:0];
        saturated_o[i] <= extend(limited[OutWidth-1:0]) != value;
      end
    end
  end
endmodule
