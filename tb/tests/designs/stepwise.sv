// Halves two columns `shift` times, one step a cycle, so its latency depends on the data. It takes
// both columns at once, the second a cycle late, and gives one a beat. It is written in the
// SystemVerilog that an older Yosys cannot parse.
module stepwise
  import stepwise_pkg::*;
(
  input  logic       clk,
  input  logic       rst,
  input  logic [1:0] fault,
  input  logic       in_valid,
  output logic       in_ready,
  input  sum_t       acc[1:2],
  input  logic [2:0] shift,
  output logic       out_valid,
  input  logic       out_ready,
  output logic       out_last,
  output logic [7:0] out
);
  typedef enum logic [1:0] {
    RareValue = 1,
    RareLast = 2
  } fault_e;

  state_e state_q;
  sum_t value_q[2];
  logic [2:0] left_q;

  assign in_ready = state_q == Idle;
  assign out_valid = state_q == First || state_q == Second;
  assign out_last = state_q == Second || (fault == RareLast && value_q[0] == 40'h01_2345_6789);
  assign out = saturate(value_q[state_q == Second]);

  always_ff @(posedge clk or posedge rst) begin
    if (rst) state_q <= Idle;
    else begin
      case (state_q)
        Idle:    if (in_valid) state_q <= Load;
        Load:    state_q <= Work;
        Work:    if (left_q == 0) state_q <= First;
        First:   if (out_ready) state_q <= Second;
        default: if (out_ready) state_q <= Idle;
      endcase
    end
  end

  always_ff @(posedge clk) begin
    if (state_q == Idle) {value_q[0], left_q} <= {acc[1], shift};
    if (state_q == Load) value_q[1] <= acc[2];
    if (state_q == Work && left_q != 0) begin
      for (int c = 0; c < 2; c++) value_q[c] <= value_q[c] >>> 1;
      if (fault == RareValue && left_q == 3 && value_q[1] == 40'h01_2345_6789) value_q[1] <= '0;
      left_q <= left_q - 3'd1;
    end
  end
endmodule
