// Adds a zero point to three lanes. Ties say how far each side's lanes trail their handshake.
// The input is refused now and then. With a clock enable; latency 8.
module skewed (
  input  logic    clk,
  input  logic    rst,
  input  logic    enable,
  input  int      fault,
  input  int      in_delay,
  input  int      in_skew,
  input  int      out_delay,
  input  int      out_skew,
  input  logic    in_valid,
  output logic    in_ready,
  input  byte     zero_point,
  input  byte     acc[3],
  output logic    out_valid,
  output logic signed [15:0] out[3]
);
  typedef enum int {
    LanesIgnoreEnable = 1,
    CountsFromOffer = 2
  } fault_e;
  localparam int Latency = 8;

  logic [31:1][7:0] acc_q[3], zero_q;  // Element i is i enabled cycles old.
  logic [Latency:1] valid_q;
  logic [2:0]       phase_q;
  int               age;

  assign in_ready  = phase_q < 6;
  assign out_valid = valid_q[Latency];

  always_comb begin
    foreach (out[i]) begin
      age = Latency + out_delay + i * out_skew;
      out[i] = 16'($signed(acc_q[i][age-in_delay-i*in_skew])) + 16'($signed(zero_q[age]));
    end
  end

  always_ff @(posedge clk) begin
    if (enable || fault == LanesIgnoreEnable) foreach (acc[i]) acc_q[i] <= {acc_q[i][30:1], acc[i]};
    if (enable) begin
      zero_q  <= {zero_q[30:1], zero_point};
      valid_q <= {valid_q[Latency-1:1], in_valid && (in_ready || fault == CountsFromOffer)};
      phase_q <= phase_q + 1;
    end
    if (rst) {valid_q, phase_q} <= 0;
  end
endmodule
