// A queue that takes four bytes at once and gives them one at a time. Its faults need a result that is partly sent, or
// a long rest.
module packets (
  input  logic        clk,
  input  logic        rst,
  input  int          fault,
  input  logic        in_valid,
  output logic        in_ready,
  input  logic [31:0] word,
  output logic        out_valid,
  input  logic        out_ready,
  output logic        out_last,
  output logic [7:0]  part
);
  localparam int RestartsAfterFirstBeat = 1, RestartsAtLastBeat = 2, HalfSentSurvivesReset = 3, WokenByReady = 4;

  logic [31:0] queue_q[256];
  logic [8:0]  put_q = 0, sent_q = 0;
  logic [11:0] waited_q, idle_q;
  logic [1:0]  beat_q = 0;
  logic        asleep_q, restarts;

  assign in_ready  = put_q - sent_q != 9'd256;
  assign out_valid = put_q != sent_q && (!asleep_q || out_ready);
  assign out_last  = beat_q == 2'd3;
  assign part      = queue_q[sent_q[7:0]][8*beat_q+:8];
  assign restarts  = fault == RestartsAfterFirstBeat && beat_q == 2'd1 || fault == RestartsAtLastBeat && out_last;

  always_ff @(posedge clk) begin
    if (rst) begin
      {waited_q, idle_q, asleep_q} <= 0;
      if (fault != HalfSentSurvivesReset || in_ready || beat_q != 2'd2) {put_q, sent_q, beat_q} <= 0;
    end else begin
      waited_q <= out_valid && !out_ready ? waited_q + 1 : 0;
      idle_q   <= put_q == sent_q ? idle_q + 1 : 0;
      if (fault == WokenByReady && idle_q == 12'd3000) asleep_q <= 1;
      if (restarts && waited_q == 12'd2000) beat_q <= 0;
      if (in_valid && in_ready) begin
        queue_q[put_q[7:0]] <= word;
        put_q <= put_q + 1;
      end
      if (out_valid && out_ready) begin
        asleep_q <= 0;
        beat_q   <= beat_q + 1;
        if (out_last) sent_q <= sent_q + 1;
      end
    end
  end
endmodule
