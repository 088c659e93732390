// Blends two values and adds an offset from a table, with faults that are easy to misname. Latency 2.
module blend (
  input  logic              clk,
  input  int                fault,
  input  byte               p,
  input  byte               q,
  input  logic        [3:0] alpha,
  input  logic        [1:0] sel,
  output logic signed [8:0] y
);
  typedef enum int {
    NarrowDifference = 1,
    EarlySelect = 2,
    EarlyBase = 3,
    WrongEntry = 4,
    KeepsResult = 5,
    ShortTable = 6
  } fault_e;

  int offsets[4], few[3], offset, difference, product_q, total;
  byte q_q;
  logic [1:0] sel_q, chosen;

  assign offsets    = '{3, -7, 20, fault == WrongEntry ? -34 : -35};
  assign difference = fault == NarrowDifference ? int'(byte'(p - q)) : int'(p) - int'(q);
  assign chosen     = fault == EarlySelect ? sel : sel_q;
  assign few        = '{3, -7, 20};
  assign offset     = fault == ShortTable ? few[chosen] : offsets[chosen];
  assign total      = (product_q >>> 4) + (fault == EarlyBase ? int'(q) : int'(q_q)) + offset;

  always_ff @(posedge clk) begin
    product_q <= difference * int'(alpha);
    q_q       <= q;
    sel_q     <= sel;
    if (fault != KeepsResult || total > 10) y <= 9'(total);
  end
endmodule
