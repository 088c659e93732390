// A classic Wishbone master. Transfers come back to back or apart, and cyc may be high while stb is low.
module bitexact_wishbone #(
  parameter ADDRESS_BITS = 1,
  parameter WRITE_BITS   = 1,
  parameter READ_BITS    = 1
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
  output wire                    cyc, stb, we,
  output wire [ADDRESS_BITS-1:0] adr,
  output wire [WRITE_BITS-1:0]   dat_i,
  input  wire                    ack, err, rty,
  input  wire [READ_BITS-1:0]    dat_o
);
  wire [ADDRESS_BITS+WRITE_BITS:0] junk;
  reg                              shown, lingers, backs_off;
  reg                              ack_fell;  // A slave without wait states may tie ack high.

  bitexact_junk #(ADDRESS_BITS + WRITE_BITS + 1) u_junk (clock, reset, enable, junk);

  assign stb       = request && !backs_off && (shown || !waits[0]);
  assign cyc       = stb || !reset && lingers && !backs_off;
  assign answer    = stb && ack;
  assign read_data = dat_o;
  assign met       = {cyc && !stb, 3'b000, request && !stb};
  assign {we, adr, dat_i} = stb || calm ? {writes, address, write_data} : junk;

  always @(posedge clock)
    if (reset) begin
      {shown, lingers, backs_off, ack_fell} <= 0;
    end else if (enable) begin
      shown     <= stb && !ack && !rty;
      lingers   <= waits[4];
      backs_off <= stb && rty;
      ack_fell  <= ack_fell || !ack;
      if (!stb && (ack !== 1'b0 && ack_fell || err !== 1'b0 || rty !== 1'b0))
        `BITEXACT_FAULT(("At step %0d, ack, err or rty is high while stb is low.", step))
      else if (stb && err !== 1'b0)
        `BITEXACT_FAULT(("At step %0d, the transfer at address 0x%0h was answered with err.", step, address))
      else if (stb && ack && rty)
        `BITEXACT_FAULT(("At step %0d, the transfer at address 0x%0h got both ack and rty.", step, address))
    end
endmodule
