// Sends commands, each of which gets one reply. The reply may come as soon as its command is on offer.
module bitexact_command #(
  parameter ADDRESS_BITS = 1,
  parameter WRITE_BITS   = 1,
  parameter READ_BITS    = 1,
  parameter HAS_READY    = 1   // Of the reply.
) (
  input  wire                    clock, reset, enable, calm,
  input  wire [4:0]              waits,
  output wire [4:0]              met,
  input  wire                    request, writes,
  input  wire [7:0]              step,
  input  wire [ADDRESS_BITS-1:0] address,
  input  wire [WRITE_BITS-1:0]   write_data,
  output wire                    answer,
  output wire [READ_BITS-1:0]    read_data,
  output wire                    valid,
  input  wire                    ready,
  output wire [ADDRESS_BITS-1:0] opcode,
  output wire [WRITE_BITS-1:0]   data,
  input  wire                    reply_valid,
  output wire                    reply_ready,
  input  wire [READ_BITS-1:0]    reply_data
);
  wire [ADDRESS_BITS+WRITE_BITS-1:0] junk;
  wire [1:0]                         reply_met;
  reg                                shown, sent, replied;
  reg  [READ_BITS-1:0]               early_data;

  bitexact_junk #(ADDRESS_BITS + WRITE_BITS) u_junk (clock, reset, enable, junk);
  bitexact_reply #("the reply", READ_BITS, HAS_READY) u_reply (
    .clock(clock), .reset(reset), .enable(enable), .step(step), .due((valid || sent) && !replied), .answer(answer),
    .waits(waits[3:2]), .met(reply_met), .valid(reply_valid), .payload(reply_data), .ready(reply_ready)
  );

  wire is_sent    = sent || valid && ready;
  wire is_replied = replied || reply_valid && reply_ready;

  assign valid          = request && !sent && (shown || !waits[0]);
  assign {opcode, data} = valid || calm ? {address, write_data} : junk;
  assign answer         = is_sent && is_replied;
  assign read_data      = replied ? early_data : reply_data;
  assign met            = {1'b0, reply_met, 1'b0, request && !sent && !valid};

  always @(posedge clock)
    if (reset) begin
      {shown, sent, replied} <= 0;
    end else if (enable) begin
      shown      <= valid && !ready;
      sent       <= is_sent && !answer;
      replied    <= is_replied && !answer;
      early_data <= read_data;
    end
endmodule
