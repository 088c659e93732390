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
  input  logic [               1:0] overflow_i,  // bx_pkg::overflow_e
  output logic [Lanes*OutWidth-1:0] out_o,
  output logic [         Lanes-1:0] saturated_o  // The output differs from the value.
);
  if (Lanes < 1 || Width < 2 || OutWidth < 2) begin : gen_bad_size
    Lanes_must_be_at_least_1_and_Width_and_OutWidth_at_least_2 u_error ();
  end

  // Outputs are ordered by their rank, the distance from the type's least value, so that one
  // unsigned comparison serves both signs. XOR with Least turns either into the other.
  localparam logic [OutWidth-1:0] Least = {OutSigned != 0, {OutWidth - 1{1'b0}}};
  localparam int WideWidth = bx_pkg::max(Width, OutWidth + 1);

  logic wrap, symmetric, limit_low, limit_high;
  logic [OutWidth-1:0] min_rank, max_rank, low_rank, high_rank;

  assign wrap = Overflows[5'(bx_pkg::Wrap)] && overflow_i == bx_pkg::Wrap;
  assign symmetric = Overflows[5'(bx_pkg::SaturateSymmetric)] && OutSigned != 0
      && overflow_i == bx_pkg::SaturateSymmetric;
  assign min_rank = clamp_min_i ^ Least;
  assign max_rank = clamp_max_i ^ Least;
  assign limit_low = !wrap || min_rank != '0;
  assign limit_high = !wrap || max_rank != '1;
  assign high_rank = max_rank | OutWidth'(symmetric && max_rank == '0);
  // The upper clamp comes second, so it wins where the two cross.
  assign low_rank = min_rank > max_rank ? high_rank
                                        : min_rank | OutWidth'(symmetric && min_rank == '0);

  // Gives {saturated, out}.
  function automatic logic [OutWidth:0] narrow(input logic [Width-1:0] value);
    logic [WideWidth-1:0] wide, excess;
    logic [OutWidth-1:0] rank, keep;
    logic fits, below, above;
    wide = WideWidth'($signed(value));
    // The bits that the output drops must be copies of its sign, or zeros if it has none.
    excess = OutSigned != 0 ? (wide ^ (wide << 1)) >> OutWidth : wide >> OutWidth;
    fits = excess == '0;
    rank = wide[OutWidth-1:0] ^ Least;
    below = limit_low & (fits & (rank < low_rank) | ~fits & value[Width-1]);
    above = limit_high & (fits & (rank > high_rank) | ~fits & ~value[Width-1]);
    keep = {OutWidth{~(below | above)}};
    rank = rank & keep | low_rank & {OutWidth{below}} | high_rank & {OutWidth{above}};
    narrow = {below | above | ~fits, rank ^ Least};
  endfunction

  always_ff @(posedge clk_i) begin
    if (en_i) begin
      for (int i = 0; i < Lanes; i++) begin
        {saturated_o[i], out_o[i*OutWidth+:OutWidth]} <= narrow(value_i[i*Width+:Width]);
      end
    end
  end
endmodule
