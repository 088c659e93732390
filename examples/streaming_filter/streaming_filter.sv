// A half-band filter with seven fixed taps, -1 0 9 16 9 0 -1 over 32, and one result for each sample.
// Nothing clears the delay line, so the first six results after a reset mean nothing.
module streaming_filter (
  input  logic               clk, rst,
  input  logic               in_valid,
  input  logic signed [11:0] sample,
  output logic               out_valid,
  output logic signed [11:0] filtered
);
  logic signed [11:0] line_q [6];
  logic signed [17:0] outer, inner, total;
  logic signed [17:0] rounded;

  assign outer   = 18'(sample) + 18'(line_q[5]);
  assign inner   = 18'(line_q[1]) + 18'(line_q[3]);
  assign total   = (18'(line_q[2]) <<< 4) + (inner <<< 3) + inner - outer;
  assign rounded = (total + 18'sd16) >>> 5;

  always_ff @(posedge clk) begin
    out_valid <= in_valid && !rst;
    if (in_valid) begin
      line_q[0] <= sample;
      for (int k = 1; k < 6; k++) line_q[k] <= line_q[k-1];
      filtered <= rounded > 2047 ? 12'h7ff : rounded < -2048 ? 12'h800 : rounded[11:0];
    end
  end
endmodule
