// An APB requester. Transfers come back to back or apart. Between them the shared signals move as they would for another
// completer: penable too, with psel low.
module bitexact_apb #(
  parameter ADDRESS_BITS = 1,
  parameter WRITE_BITS   = 1,
  parameter READ_BITS    = 1,
  parameter STROBES      = 1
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
  output wire                    psel, penable, pwrite,
  output wire [ADDRESS_BITS-1:0] paddr,
  output wire [WRITE_BITS-1:0]   pwdata,
  output wire [STROBES-1:0]      pstrb,
  input  wire                    pready, pslverr,
  input  wire [READ_BITS-1:0]    prdata
);
  wire [ADDRESS_BITS+WRITE_BITS:0] junk;
  reg                              access, foreign_access;
  reg  [WRITE_BITS-1:0]            unread;  // What pwdata carries all through a read.

  bitexact_junk #(ADDRESS_BITS + WRITE_BITS + 1) u_junk (clock, reset, enable, junk);

  assign psel      = request && (access || !waits[0] && !foreign_access);
  assign penable   = !reset && (access || foreign_access);
  assign pstrb     = {STROBES{pwrite}};
  assign answer    = psel && access && pready;
  assign read_data = prdata;
  assign met       = {foreign_access, 3'b000, request && !psel};
  assign {pwrite, paddr, pwdata} = psel || calm ? {writes, address, writes || calm ? write_data : unread} : junk;

  always @(posedge clock)
    if (reset) begin
      {access, foreign_access, unread} <= 0;
    end else if (enable) begin
      access         <= psel && !answer;
      foreign_access <= !psel && !foreign_access && waits[4];
      if (!psel || answer) unread <= junk[WRITE_BITS-1:0];
      if (answer && pslverr !== 1'b0)
        `BITEXACT_FAULT(("At step %0d, the transfer at address 0x%0h was answered with pslverr.", step, address))
    end
endmodule
