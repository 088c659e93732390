// A file of vectors. Its checksum is in the bench, so one that is missing, cut off or from another export fails.
module bench_file #(
  parameter        FILE  = "",
  parameter        WIDTH = 1,
  parameter        DEPTH = 1,
  parameter [31:0] SUM   = 0
) ();
  reg [WIDTH-1:0]  word [0:DEPTH > 0 ? DEPTH - 1 : 0];
  reg [WIDTH+31:0] padded;
  reg [31:0]       sum;
  integer          line, low;

  initial begin
    if (DEPTH > 0) $readmemh(FILE, word);
    sum = 0;
    for (line = 0; line < DEPTH; line = line + 1) begin
      padded = word[line];
      for (low = 0; low < WIDTH; low = low + 32) sum = sum * 32'd16777619 + padded[low +: 32] + 32'd1;
    end
    if (sum !== SUM) begin
      $display("%0s is missing, cut off or changed. Run in the folder that has it, or export again.", FILE);
      bench.u_run.fail;
    end
  end
endmodule
