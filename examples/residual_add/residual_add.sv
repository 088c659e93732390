// Adds a skip connection to a layer's output: two int8 streams of four lanes, each with its own 8-bit gain.
// Both streams move together. One register holds the sums, and the outputs follow from it.
module residual_add (
  input  logic        clk, rst_n,
  input  logic [7:0]  main_gain, skip_gain,
  input  logic        in_valid,
  output logic        in_ready,
  input  logic [31:0] main, skip,
  output logic        out_valid,
  input  logic        out_ready,
  output logic [31:0] result
);
  logic [4*17-1:0] sums_q;

  assign in_ready = !out_valid || out_ready;
  always_ff @(posedge clk) begin
    if (!rst_n) out_valid <= 1'b0;
    else if (in_ready) out_valid <= in_valid;
  end

  for (genvar c = 0; c < 4; c++) begin : g_lane
    logic signed [16:0] left, right, sum;
    logic signed [10:0] rounded;
    assign left  = 17'($signed(main[8*c+:8])) * $signed({9'b0, main_gain});
    assign right = 17'($signed(skip[8*c+:8])) * $signed({9'b0, skip_gain});
    always_ff @(posedge clk) if (in_valid && in_ready) sums_q[17*c+:17] <= left + right;

    assign sum     = sums_q[17*c+:17];
    assign rounded = {sum[16], sum[16:7]} + 11'(sum[6] && (sum[5:0] != 0 || sum[7]));
    assign result[8*c+:8] = rounded > 127 ? 8'h7f : rounded < -128 ? 8'h80 : rounded[7:0];
  end
endmodule
