// An AXI4-Lite manager. A write's address comes before, with or after its data, and neither waits for the other's ready.
module bitexact_axi4_lite #(
  parameter ADDRESS_BITS = 1,
  parameter WRITE_BITS   = 1,
  parameter READ_BITS    = 1
) (
  input  wire                    clock, reset, enable,
  input  wire                    request, writes,
  input  wire [7:0]              step,
  input  wire [ADDRESS_BITS-1:0] address,
  input  wire [WRITE_BITS-1:0]   write_data,
  output wire                    answer,
  output wire [READ_BITS-1:0]    read_data,
  output wire                    awvalid, wvalid, bready, arvalid, rready,
  output wire [ADDRESS_BITS-1:0] awaddr, araddr,
  output wire [WRITE_BITS-1:0]   wdata,
  input  wire                    awready, wready, bvalid, arready, rvalid,
  input  wire [1:0]              bresp, rresp,
  input  wire [READ_BITS-1:0]    rdata
);
  wire [2:0]                         waits;
  wire                               shy;
  wire [ADDRESS_BITS+WRITE_BITS-1:0] junk;
  reg  [2:0]                         shown, taken;  // Of the channels AR, W and AW.

  bitexact_waits u_waits (clock, reset, enable, answer, waits, shy);
  bitexact_junk #(ADDRESS_BITS + WRITE_BITS) u_junk (clock, reset, enable, junk);
  bitexact_reply #("the write response", 2) u_b (
    clock, reset, enable, step, &taken[1:0], waits[2], shy, bvalid, bresp, bready
  );
  bitexact_reply #("the read data", READ_BITS + 2) u_r (
    clock, reset, enable, step, taken[2], waits[2], shy, rvalid, {rresp, rdata}, rready
  );

  wire [2:0] wanted  = !request ? 3'b000 : writes ? 3'b011 : 3'b100;
  wire [2:0] valids  = wanted & ~taken & (shown | ~{waits[0], waits[1:0]});
  wire [2:0] readies = {arready, wready, awready};
  wire [1:0] response = writes ? bresp : rresp;

  assign {arvalid, wvalid, awvalid} = valids;
  assign awaddr    = awvalid ? address : junk[ADDRESS_BITS-1:0];
  assign araddr    = arvalid ? address : junk[ADDRESS_BITS-1:0];
  assign wdata     = wvalid ? write_data : junk[ADDRESS_BITS +: WRITE_BITS];
  assign answer    = request && (writes ? bvalid && bready : rvalid && rready);
  assign read_data = rdata;

  always @(posedge clock)
    if (reset) begin
      {shown, taken} <= 0;
    end else if (enable) begin
      shown <= valids & ~readies;
      taken <= answer ? 3'b000 : taken | valids & readies;
      if (answer && response !== 2'b00)
        `BITEXACT_FAULT(("At step %0d, the transfer at address 0x%0h got the response %0d, which is not OKAY.", step,
                         address, response))
    end
endmodule
