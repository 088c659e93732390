// Streams identical tiles through an engine of 3 columns under Icarus and prints what a design file
// cannot express: waits, latency and the saturation counter. rtl_test.cpp judges the numbers.
// Each sum is terms * 100 * w for w = 100, 0 and -100, so two of a row's three outputs saturate.
module rtl_probe #(
  parameter int Rows       = 4,
  parameter int Terms      = 4,
  parameter int Tiles      = 5,
  parameter int StallOut   = 0,   // The receiver takes one beat in three.
  parameter int ClearAt    = -1,  // The counter is cleared while this row is delivered.
  parameter int DropValid  = 0,   // The sender breaks a rule when it is made to wait.
  parameter int ChangeData = 0,
  parameter int Recipe     = 0,
  parameter int Rounding   = 8,
  parameter int Overflow   = 0,
  parameter int CountWidth = 32,
  parameter int Recipes    = bx_pkg::AllRecipes,
  parameter int Roundings  = bx_pkg::AllRoundings,
  parameter int Overflows  = bx_pkg::AllOverflows,
  parameter int ProductStages = 1
);
  localparam int Cols = 3;

  logic clk = 0, rst_n = 0, refused = 0;
  logic in_valid, in_ready, in_last, out_valid, out_ready;
  logic [Cols*32-1:0] raw;
  logic [Cols*8-1:0] out;
  logic [CountWidth-1:0] count;
  int cycle = 0, beats = 0, rows = 0, waits = 0, first_tile_in = 0;

  assign in_valid = rst_n && beats < Terms * Tiles && !(DropValid != 0 && refused);
  assign in_last = beats % Terms == Terms - 1;
  assign out_ready = StallOut == 0 || cycle % 3 == 0;

  bx_engine #(
    .Rows(Rows), .Cols(Cols), .CountWidth(CountWidth), .Recipes(Recipes), .Roundings(Roundings),
    .Overflows(Overflows), .ProductStages(ProductStages)
  ) u_engine (
    .clk_i(clk), .rst_ni(rst_n), .in_valid_i(in_valid), .in_ready_o(in_ready), .in_last_i(in_last),
    .x_i({Rows{ChangeData != 0 && refused ? 8'd99 : 8'd100}}), .w_i({-8'd100, 8'd0, 8'd100}),
    .x_zero_i(8'd0), .w_zero_i({Cols{8'd0}}), .bias_i({Cols{32'd0}}), .multiplier_i({Cols{32'd1}}),
    .shift_i({Cols{6'd0}}), .zero_point_i(8'd5), .clamp_min_i(-8'd128), .clamp_max_i(8'd127),
    .relu_i(1'b0), .recipe_i(3'(Recipe)), .rounding_i(4'(Rounding)), .overflow_i(2'(Overflow)),
    .out_valid_o(out_valid), .out_ready_i(out_ready), .out_last_o(), .raw_o(raw), .pre_clip_o(),
    .out_o(out), .saturated_o(), .clear_count_i(out_valid && out_ready && rows == ClearAt),
    .saturated_count_o(count));

  always #1 clk = !clk;

  always @(posedge clk) begin
    cycle   <= cycle + 1;
    rst_n   <= 1'b1;
    refused <= in_valid && !in_ready;
    if (in_valid && in_ready) beats <= beats + 1;
    if (in_valid && !in_ready) waits <= waits + 1;
    if (in_valid && in_ready && beats == Terms - 1) first_tile_in <= cycle;
    if (rst_n && out_valid && out_ready) begin
      rows <= rows + 1;
      if (rows == 0) $display("latency=%0d;", cycle - first_tile_in);
      if (rows == Rows * Tiles - 1) $display("raw=%0d; out=%h;", $signed(raw[95:64]), out);
    end
    if (cycle == 40 + 4 * Tiles * (Terms + Rows)) begin
      $display("rows=%0d; waits=%0d; count=%0d;", rows, waits, count);
      $finish;
    end
  end
endmodule
