// Transposed-form FIR filter on Q1.15 samples and coefficients, with a clock enable.
// It takes a sample on every enabled cycle and has no handshake and no reset. Latency 2.
module fir_filter #(
  parameter  int Taps     = 8,
  localparam int SumWidth = 32 + $clog2(Taps)
) (
  input  logic               clk,
  input  logic               ce,
  input  logic signed [15:0] sample,
  input  logic signed [15:0] coef[Taps],  // coef[0] meets the newest sample.
  output logic signed [15:0] filtered
);
  logic signed [SumWidth-1:0] chain_q[Taps];
  logic signed [SumWidth-1:0] rounded;

  for (genvar t = 0; t < Taps; t++) begin : gen_tap
    logic signed [SumWidth-1:0] older;
    if (t == Taps - 1) begin : gen_end
      assign older = '0;
    end else begin : gen_link
      assign older = chain_q[t+1];
    end
    always_ff @(posedge clk) begin
      if (ce) chain_q[t] <= older + SumWidth'(sample) * SumWidth'(coef[t]);
    end
  end

  // Just under a half, plus the lowest kept bit: a tie carries only out of an odd quotient.
  assign rounded = (chain_q[0] + SumWidth'(16383) + $signed(SumWidth'(chain_q[0][15]))) >>> 15;

  always_ff @(posedge clk) begin
    if (ce) filtered <= rounded > 32767 ? 16'h7fff : rounded < -32768 ? 16'h8000 : rounded[15:0];
  end
endmodule
