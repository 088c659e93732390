// An AXI4-Lite manager. A write's address comes before, with or after its data, and neither waits for the other's ready.
module bitexact_axi4_lite #(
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
  output wire                    awvalid, wvalid, bready, arvalid, rready,
  output wire [ADDRESS_BITS-1:0] awaddr, araddr,
  output wire [WRITE_BITS-1:0]   wdata,
  input  wire                    awready, wready, bvalid, arready, rvalid,
  input  wire [1:0]              bresp, rresp,
  input  wire [READ_BITS-1:0]    rdata
);
  wire [ADDRESS_BITS+WRITE_BITS-1:0] junk;
  wire [1:0]                         b_met, r_met;
  reg  [2:0]                         shown, taken;  // Of the channels AR, W and AW.

  bitexact_junk #(ADDRESS_BITS + WRITE_BITS) u_junk (clock, reset, enable, junk);
  bitexact_reply #("the write response", 2) u_b (
    .clock(clock), .reset(reset), .enable(enable), .step(step), .due(&taken[1:0]), .answer(answer),
    .waits(waits[3:2]), .met(b_met), .valid(bvalid), .payload(bresp), .ready(bready)
  );
  bitexact_reply #("the read data", READ_BITS + 2) u_r (
    .clock(clock), .reset(reset), .enable(enable), .step(step), .due(taken[2]), .answer(answer),
    .waits(waits[3:2]), .met(r_met), .valid(rvalid), .payload({rresp, rdata}), .ready(rready)
  );

  wire [2:0] wanted  = !request ? 3'b000 : writes ? 3'b011 : 3'b100;
  wire [2:0] valids  = wanted & ~taken & (shown | ~{waits[0], waits[1:0]});
  wire [2:0] readies = {arready, wready, awready};
  wire [1:0] response = writes ? bresp : rresp;

  assign {arvalid, wvalid, awvalid} = valids;
  assign awaddr    = awvalid || calm ? address : junk[ADDRESS_BITS-1:0];
  assign araddr    = arvalid || calm ? address : junk[ADDRESS_BITS-1:0];
  assign wdata     = wvalid || calm ? write_data : junk[ADDRESS_BITS +: WRITE_BITS];
  assign answer    = request && (writes ? bvalid && bready : rvalid && rready);
  assign read_data = rdata;
  assign met       = {1'b0, b_met | r_met, awvalid && !wvalid && !taken[1], wvalid && !awvalid && !taken[0]};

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
