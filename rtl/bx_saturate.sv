// Narrows signed values to the output type: the lower clamp, the upper clamp, then the overflow
// rule. A clamp at the type's own limit is left to that rule. A rule that is not built acts as
// Saturate. Latency 2, in cycles with en_i high: rank the values and the bounds, then compare them.
module bx_saturate #(
  parameter int Lanes     = 1,
  parameter int Width     = 64,
  parameter int OutWidth  = 8,
  parameter int OutSigned = 1,
  parameter int Overflows = bx_pkg::AllOverflows
) (
  input  logic                             clk_i,
  input  logic                             en_i,
  input  logic [          Lanes*Width-1:0] value_i,
  input  logic [             OutWidth-1:0] clamp_min_i,
  input  logic [             OutWidth-1:0] clamp_max_i,
  input  logic                             force_min_i,  // Clamp even at the type's limit.
  input  logic [bx_pkg::OverflowWidth-1:0] overflow_i,
  output logic [       Lanes*OutWidth-1:0] out_o,
  output logic [                Lanes-1:0] saturated_o   // The output differs from the value.
);
  if (Lanes < 1 || Width < 2 || OutWidth < 2) begin : gen_bad_size
    Lanes_must_be_at_least_1_and_Width_and_OutWidth_at_least_2 u_error ();
  end

  localparam logic HasSymmetric =
      bx_pkg::is_built(Overflows, 32'(bx_pkg::SaturateSymmetric)) && OutSigned != 0;
  localparam logic HasWrap = bx_pkg::is_built(Overflows, 32'(bx_pkg::Wrap));
  localparam logic [OutWidth-1:0] Least = {OutSigned != 0, {OutWidth - 1{1'b0}}};
  localparam logic [OutWidth-1:0] Greatest = ~Least;

  // Values and bounds are compared by rank, a short unsigned number. Its low bits are the value's
  // own, which is what wrapping keeps. Its top two bits are 0 below -2**OutWidth, 1 from there to
  // -1, 2 from 0 to 2**OutWidth - 1, and 3 above. Every number of the output type has 1 or 2 there,
  // so a value's other bits cannot change a comparison.
  localparam int RankWidth = OutWidth + 2;
  localparam logic [RankWidth-1:0] RankOfZero = {2'd2, {OutWidth{1'b0}}};

  function automatic logic [RankWidth-1:0] rank_of(input logic [OutWidth-1:0] out);
    rank_of = (OutSigned != 0 ? RankWidth'($signed(out)) : RankWidth'(out)) ^ RankOfZero;
  endfunction

  // Gives {saturated, out}. A value between the bounds changes only if it wraps.
  function automatic logic [OutWidth:0] limit(input logic [RankWidth-1:0] rank,
                                              input logic [RankWidth-1:0] low,
                                              input logic [RankWidth-1:0] high);
    logic [OutWidth-1:0] out;
    logic wraps;
    out = OutWidth'(rank < low ? low : rank);
    out = rank > high ? OutWidth'(high) : out;
    wraps = HasWrap && rank_of(rank[OutWidth-1:0]) != rank;
    limit = {(rank < low) | (rank > high) | wraps, out};
  endfunction

  // The bounds, which all lanes share.
  logic wrap, symmetric, crossed, no_low, no_high;
  logic [OutWidth-1:0] lower, upper;
  logic [RankWidth-1:0] low_q, high_q;

  assign wrap      = HasWrap && overflow_i == bx_pkg::Wrap;
  assign symmetric = HasSymmetric && overflow_i == bx_pkg::SaturateSymmetric;
  assign lower     = clamp_min_i | OutWidth'(symmetric && clamp_min_i == Least);
  assign upper     = clamp_max_i | OutWidth'(symmetric && clamp_max_i == Least);
  assign no_low    = wrap && clamp_min_i == Least && !force_min_i;
  assign no_high   = wrap && clamp_max_i == Greatest;
  // The upper clamp comes second, so it wins where the two cross.
  assign crossed   = (clamp_min_i ^ Least) > (clamp_max_i ^ Least);

  always_ff @(posedge clk_i) begin
    if (en_i) begin
      low_q  <= no_low ? '0 : rank_of(crossed ? upper : lower);
      high_q <= no_high ? '1 : rank_of(upper);
    end
  end

  logic [Lanes*OutWidth-1:0] out_q;
  logic [Lanes-1:0] saturated_q;

  for (genvar i = 0; i < Lanes; i++) begin : gen_lane
    logic signed [Width-1:0] value, excess;
    logic negative;
    logic [RankWidth-1:0] rank_d, rank_q;

    assign value    = value_i[i*Width+:Width];
    assign negative = value[Width-1];
    assign excess   = value >>> OutWidth;
    assign rank_d   = {!negative, (&excess) | (!negative & |excess), OutWidth'(value)};

    always_ff @(posedge clk_i) begin
      if (en_i) begin
        rank_q <= rank_d;
        {saturated_q[i], out_q[i*OutWidth+:OutWidth]} <= limit(rank_q, low_q, high_q);
      end
    end
  end

  assign out_o = out_q;
  assign saturated_o = saturated_q;
endmodule
