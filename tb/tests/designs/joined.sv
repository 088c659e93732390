// A dot product whose operands come on two streams, each into a deep queue. Nothing can stall its output, so the
// queues fill only while one stream is idle, or when the core is slow.
module joined (
  input  logic        clk,
  input  logic        rst,
  input  logic        en,
  input  int          fault,
  input  logic        x_valid,
  output logic        x_ready,
  input  logic [7:0]  x,
  input  logic        w_valid,
  output logic        w_ready,
  input  logic [7:0]  w,
  output logic        out_valid,
  output logic [19:0] sum
);
  localparam int FullXSurvivesReset = 1, FullWSurvivesReset = 2, BothFullSurviveReset = 3;
  localparam int WaitWhenFullClearsSum = 4, LongFreezeClearsSum = 5;
  // This one is right.
  localparam int SlowCore = 6;

  logic [7:0]  x_queue_q[512], w_queue_q[512];
  logic [9:0]  x_put_q = 0, w_put_q = 0, taken_q = 0;
  logic [11:0] waited_q, frozen_q;
  logic [1:0]  turn_q;
  logic [19:0] product;
  logic        slow, steps, survives, clears;

  assign x_ready  = x_put_q - taken_q != 10'd512;
  assign w_ready  = w_put_q - taken_q != 10'd512;
  assign slow     = fault == SlowCore || fault == BothFullSurviveReset;
  assign steps    = x_put_q != taken_q && w_put_q != taken_q && (!slow || turn_q == 0);
  assign product  = 20'(x_queue_q[taken_q[8:0]]) * 20'(w_queue_q[taken_q[8:0]]);
  assign survives = fault == FullXSurvivesReset && !x_ready || fault == FullWSurvivesReset && !w_ready ||
                    fault == BothFullSurviveReset && !x_ready && !w_ready;
  assign clears   = fault == WaitWhenFullClearsSum && waited_q == 12'd2000 ||
                    fault == LongFreezeClearsSum && frozen_q == 12'd2000 && taken_q[2:0] != 0;

  always_ff @(posedge clk) begin
    frozen_q <= en ? 0 : frozen_q + 1;
    if (clears) sum <= 0;
    if (rst) begin
      {waited_q, frozen_q, turn_q, out_valid} <= 0;
      if (!survives) {x_put_q, w_put_q, taken_q} <= 0;
    end else if (en) begin
      turn_q    <= turn_q + 1;
      waited_q  <= x_valid && !x_ready ? waited_q + 1 : 0;
      out_valid <= steps && taken_q[2:0] == 3'd7;
      if (x_valid && x_ready) begin
        x_queue_q[x_put_q[8:0]] <= x;
        x_put_q <= x_put_q + 1;
      end
      if (w_valid && w_ready) begin
        w_queue_q[w_put_q[8:0]] <= w;
        w_put_q <= w_put_q + 1;
      end
      if (steps) begin
        sum     <= (taken_q[2:0] == 0 ? 20'd0 : sum) + product;
        taken_q <= taken_q + 1;
      end
    end
  end
endmodule
