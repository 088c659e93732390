// A scaler whose one-hot mode goes through a queue with no reset, and then into a unique case. The case matches
// nothing on idle junk and on entries that were never written, and no result depends on either.
module decoder (
  input  logic       clk,
  input  logic       rst,
  input  int         fault,
  input  logic       in_valid,
  input  shortint    acc,
  input  logic [2:0] mode,
  output logic       out_valid,
  output shortint    out
);
  typedef enum int {
    FloorHasNoItem = 1,
    RareOverlap = 2,
    AssertsOnData = 3,
    JunkLeaks = 4,
    // The rest are right.
    AssertsOnJunk = 5
  } fault_e;

  logic [2:0] modes_q[64], code;
  logic [5:0] head_q, tail_q;
  shortint    acc_q;
  logic       up, odd_q;

  assign out_valid = head_q != tail_q;
  assign out       = $unsigned(acc_q >>> 4) + 16'(up) + 16'(fault == JunkLeaks && odd_q);

  always_comb begin
    code = modes_q[head_q];
    if (fault == FloorHasNoItem) code[0] = 0;
    if (fault == RareOverlap && code[1] && acc_q == 16'h7fff) code[2] = 1;
    up = 0;
    unique case (1'b1)
      code[0]: up = 0;
      code[1]: up = acc_q[3:0] != 0;
      code[2]: up = acc_q[3];
    endcase
  end

  always_ff @(posedge clk) begin
    odd_q <= !$onehot(mode) || odd_q && !out_valid;
    if (in_valid) begin
      modes_q[tail_q] <= mode;
      acc_q           <= acc;
      tail_q          <= tail_q + 1;
    end
    if (out_valid) head_q <= head_q + 1;
    if (rst) {head_q, tail_q, odd_q} <= 0;

    if (fault == AssertsOnJunk && !rst) assert ($onehot(mode)) else $error("the mode is not one-hot");
    if (fault == AssertsOnData && !rst) assert (!in_valid || acc != 0) else $error("nothing to scale");
  end
endmodule
