// Asserts the sender's half of AXI4-Stream: a beat, once offered, stays until it is taken.
// It synthesizes to nothing. The checks are plain conditions, so they hold in a simulator that has
// `assert` turned off, and cost no call into its assertion control in every cycle.
module bx_stream_rules #(
  parameter int Width = 1
) (
  input logic             clk_i,
  input logic             rst_ni,
  input logic             valid_i,
  input logic             ready_i,
  input logic [Width-1:0] data_i
);
`ifndef SYNTHESIS
  logic             refused_q;
  logic [Width-1:0] offered_q;

  always @(posedge clk_i) begin
    if (rst_ni && refused_q) begin
      if (!valid_i) $fatal(1, "valid fell before ready");
      else if (data_i !== offered_q) $fatal(1, "data changed before ready");
    end
    refused_q <= rst_ni && valid_i && !ready_i;
    if (valid_i && !ready_i) offered_q <= data_i;
  end
`endif
endmodule
