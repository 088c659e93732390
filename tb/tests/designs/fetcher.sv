// Two dot products with one vector. All operands lie in one RAM with a latency of 2: x from word 0 and w from word 16.
// The sums go to words 4 and 5 of another.
module fetcher (
  input  logic       clk, rst,
  input  int         fault,
  input  logic       start,
  input  logic [2:0] length,
  output logic       done,
  output logic       read_n,
  output logic [4:0] address,
  input  byte        q,
  output logic       write,
  output logic [2:0] sum_address,
  output int         sum
);
  typedef enum int {
    ReadsEarly = 1,
    ReadsOneMore = 2,
    SkipsAWrite = 3,
    WritesAstray = 4,
    DoneEarly = 5,
    // This one is right beside a RAM without latency.
    ReadsAtOnce = 6
  } fault_e;

  logic [2:0] phase_q, k_q, length_q;
  logic       busy_q, row_q, done_q;
  byte        x_q;

  wire is_last = k_q + 3'd1 == length_q + 3'(fault == ReadsOneMore);
  wire stores  = busy_q && phase_q == 4;

  assign read_n      = !(busy_q && phase_q < 2);
  assign address     = phase_q == 0 ? (row_q ? 5'(length_q) : 5'd0) + 5'(k_q) : 5'd16 + 5'(k_q);
  assign write       = stores && (is_last || fault == WritesAstray) && !(fault == SkipsAWrite && row_q);
  assign sum_address = {is_last, 1'b0, row_q};
  assign done        = fault == DoneEarly ? busy_q && phase_q == 3 && is_last && row_q : done_q;

  always_ff @(posedge clk) begin
    done_q  <= stores && is_last && row_q;
    phase_q <= busy_q && !stores ? phase_q + 1 : 0;
    if (phase_q == (fault == ReadsEarly ? 1 : fault == ReadsAtOnce ? 0 : 2)) x_q <= q;
    if (phase_q == 3) sum <= (k_q == 0 ? 0 : sum) + x_q * q;
    if (stores) k_q <= is_last ? 0 : k_q + 1;
    if (stores && is_last) {busy_q, row_q} <= {2{!row_q}};
    if (start) {busy_q, row_q, k_q, length_q} <= {5'b10000, length};
    if (rst) {busy_q, done_q} <= '0;
  end
endmodule
