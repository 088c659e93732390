// One int8 neuron: a dot product with a bias, scaled by multiplier / 2**shift and clipped to int8.
// Its specification says ties to even. It has a bug: ties round up. docs/tutorial.md finds it.
// The bias is taken with the first term and the scale with the last.
module neuron (
  input  logic               clk,
  input  logic               rst_n,
  input  logic               s_valid,
  output logic               s_ready,
  input  logic               s_last,
  input  logic signed [7:0]  s_act,
  input  logic signed [7:0]  s_weight,
  input  logic signed [15:0] s_bias,
  input  logic        [30:0] s_mult,
  input  logic        [5:0]  s_shift,
  output logic               m_valid,
  input  logic               m_ready,
  output logic signed [23:0] m_sum,
  output logic signed [7:0]  m_data
);
  logic               first_q, round_up;
  logic signed [23:0] sum_d, sum_q;
  logic        [30:0] mult_q;
  logic        [5:0]  shift_q;
  logic signed [63:0] product, quotient, rounded;
  logic        [63:0] dropped;

  assign s_ready = !m_valid || m_ready;
  assign sum_d   = (first_q ? 24'(s_bias) : sum_q) + 24'(s_act) * 24'(s_weight);
  assign m_sum   = sum_q;

  always_ff @(posedge clk) begin
    if (s_valid && s_ready) {sum_q, mult_q, shift_q} <= {sum_d, s_mult, s_shift};
    if (!rst_n) begin
      first_q <= 1'b1;
      m_valid <= 1'b0;
    end else if (s_ready) begin
      if (s_valid) first_q <= s_last;
      m_valid <= s_valid && s_last;
    end
  end

  assign product  = 64'(sum_q) * 64'($signed({1'b0, mult_q}));
  assign quotient = product >>> shift_q;
  assign dropped  = product << (7'd64 - 7'(shift_q));  // The fraction, with 1/2 in the top bit.
  assign round_up = dropped >= 64'h8000_0000_0000_0000;
  assign rounded  = quotient + 64'(round_up);
  assign m_data   = rounded > 127 ? 8'h7f : rounded < -128 ? 8'h80 : rounded[7:0];
endmodule
