// Sends commands, each of which gets one reply. The reply may come as soon as its command is on offer.
module bitexact_command #(
  parameter ADDRESS_BITS = 1,
  parameter WRITE_BITS   = 1,
  parameter READ_BITS    = 1,
  parameter HAS_READY    = 1   // Of the reply.
) (
  input  wire                    clock, reset, enable,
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
  wire [2:0]                         waits;
  wire                               shy;
  wire [ADDRESS_BITS+WRITE_BITS-1:0] junk;
  reg                                shown, sent, replied;
  reg  [READ_BITS-1:0]               early_data;

  bitexact_waits u_waits (clock, reset, enable, answer, waits, shy);
  bitexact_junk #(ADDRESS_BITS + WRITE_BITS) u_junk (clock, reset, enable, junk);
  bitexact_reply #("the reply", READ_BITS, HAS_READY) u_reply (
    clock, reset, enable, step, (valid || sent) && !replied, waits[2], shy, reply_valid, reply_data, reply_ready
  );

  wire is_sent    = sent || valid && ready;
  wire is_replied = replied || reply_valid && reply_ready;

  assign valid          = request && !sent && (shown || !waits[0]);
  assign {opcode, data} = valid ? {address, write_data} : junk;
  assign answer         = is_sent && is_replied;
  assign read_data      = replied ? early_data : reply_data;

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
