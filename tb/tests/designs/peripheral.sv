// A dot product of four bytes behind an APB, an AXI4-Lite, a Wishbone and a command port. One is used at a time.
//   0x10, 0x14  two terms each, as {w, x, w, x}    0x0  write 0x5a to start    0x4  bit 0 is done    0x8  the sum
//   0xc  the terms that are left
module peripheral (
  input  logic        clk, rst,
  input  int          fault,
  input  logic        psel, penable, pwrite,
  input  logic [7:0]  paddr,
  input  logic [31:0] pwdata,
  input  logic [3:0]  pstrb,
  output logic [31:0] prdata,
  output logic        pready, pslverr,
  input  logic        S_AWVALID, S_WVALID, S_BREADY, S_ARVALID, S_RREADY,
  output logic        S_AWREADY, S_WREADY, S_BVALID, S_ARREADY, S_RVALID,
  input  logic [7:0]  S_AWADDR, S_ARADDR,
  input  logic [31:0] S_WDATA,
  output logic [31:0] S_RDATA,
  output logic [1:0]  S_BRESP,
  input  logic        wb_cyc_i, wb_stb_i, wb_we_i,
  input  logic [7:0]  wb_adr_i,
  input  logic [31:0] wb_dat_i,
  output logic [31:0] wb_dat_o,
  output logic        wb_ack_o, wb_err_o,
  input  logic        cmd_valid, rsp_ready,
  input  logic [7:0]  cmd_op,
  input  logic [15:0] cmd_low, cmd_high,
  output logic        cmd_ready, rsp_valid,
  output logic [31:0] rsp_data
);
  typedef enum int {
    UnsignedWeight = 1,
    NeverDone = 2,
    Errs = 3,
    IgnoresSelect = 4,
    // These are faults of the other buses, and leave it right on APB.
    AnswersEarly = 5,
    Withdraws = 6,
    ChangesReply = 7,
    ReadsAddressLate = 8,
    WaitsForReady = 9,
    NeedsAddressFirst = 10,
    GivesUpOnData = 11,
    GivesUpOnReply = 12,
    // These are for any bus.
    ForgetsSum = 13,
    ObjectsToStart = 14,
    // These are right. The first fires only on the junk between transfers.
    ObjectsToOddAddress = 15,
    ShiftsTermsIn = 16
  } fault_e;

  logic [63:0] terms_q;
  logic [31:0] data, word, axi_data_q, age_q;
  logic [7:0]  address, axi_address_q;
  logic [11:0] quiet_q;
  logic [2:0]  left_q;
  logic        write, has_address_q, has_data_q, bvalid_q, slow_q;
  int          sum_q;

  wire apb_access = (psel || fault == IgnoresSelect) && penable;
  wire axi_write  = has_address_q && has_data_q;
  wire wb_request = wb_cyc_i && (wb_stb_i || fault == IgnoresSelect);
  wire command    = cmd_valid && cmd_ready;
  wire is_early   = fault == NeedsAddressFirst && !S_AWVALID && !has_address_q;
  wire errs       = fault == Errs && address == 8'h14;
  wire signed [7:0] x = terms_q[7:0];
  wire signed [8:0] w = {terms_q[15] && fault != UnsignedWeight, terms_q[15:8]};

  always_comb begin
    if (apb_access) {write, address, data} = {pwrite && pready && &pstrb, paddr, pwdata};
    else if (wb_request) {write, address, data} = {wb_we_i && wb_ack_o, wb_adr_i, wb_dat_i};
    else if (command) {write, address, data} = {1'b1, cmd_op, cmd_high, cmd_low};
    else if (axi_write) {write, address, data} = {1'b1, fault == ReadsAddressLate ? S_AWADDR : axi_address_q, axi_data_q};
    else {write, address, data} = {1'b0, S_ARADDR, 32'd0};
  end

  assign word      = address == 8'h04 ? {age_q[30:0], left_q == 0 && fault != NeverDone} :
                     address == 8'h0c ? 32'(left_q) : sum_q;
  assign prdata    = word;
  assign wb_dat_o  = word;
  assign pready    = slow_q;
  assign pslverr   = errs;
  assign wb_ack_o  = (wb_cyc_i && wb_stb_i || fault == AnswersEarly) && slow_q && !errs;
  assign wb_err_o  = wb_request && errs;
  assign S_AWREADY = !has_address_q;
  assign S_WREADY  = !has_data_q;
  assign S_ARREADY = !S_RVALID;
  assign S_BVALID  = fault == AnswersEarly && has_data_q || bvalid_q && (fault != WaitsForReady || S_BREADY);
  assign cmd_ready = !rsp_valid && slow_q && (fault != WaitsForReady || rsp_ready);

  always_ff @(posedge clk) begin
    age_q   <= age_q + 1;
    slow_q  <= age_q % 3 != 0;
    quiet_q <= rst || apb_access || S_AWVALID || S_WVALID || S_ARVALID ? 0 : quiet_q + 1;
    if (fault == ForgetsSum && quiet_q == 4000) sum_q <= 0;
    if (fault == GivesUpOnData && quiet_q == 255) has_address_q <= 1'b0;
    if (fault == GivesUpOnReply && quiet_q == 1000) S_RVALID <= 1'b0;
    if (fault == ObjectsToStart) assert (!write || address != 0);
    if (fault == ObjectsToOddAddress) assert (!paddr[0] && !S_AWADDR[0]);
    if (left_q != 0) begin
      sum_q   <= sum_q + 32'(x) * 32'(w);
      terms_q <= terms_q >> 16;
      left_q  <= left_q - 1;
    end
    if (write && address == 8'h10) terms_q[31:0] <= data;
    if (command && fault == ShiftsTermsIn) terms_q <= {cmd_high, cmd_low, terms_q[63:32]};
    if (write && address == 8'h14) terms_q[63:32] <= data;
    if (write && address == 8'h00 && data == 32'h5a) {sum_q, left_q} <= 35'd4;

    if (S_BREADY || fault == Withdraws) bvalid_q <= 1'b0;
    if (S_RREADY) S_RVALID <= 1'b0;
    if (rsp_ready || fault == Withdraws) rsp_valid <= 1'b0;
    if (fault == ChangesReply) {S_RDATA, rsp_data} <= {2{age_q}};
    if (S_AWVALID && S_AWREADY) {has_address_q, axi_address_q} <= {1'b1, S_AWADDR};
    if (S_WVALID && S_WREADY) {has_data_q, axi_data_q} <= {1'b1, is_early ? ~S_WDATA : S_WDATA};
    if (axi_write) {has_address_q, has_data_q, bvalid_q, S_BRESP} <= {3'b001, errs, 1'b0};
    if (S_ARVALID && S_ARREADY) {S_RVALID, S_RDATA} <= {1'b1, word};
    if (command || fault == AnswersEarly && cmd_low[3:0] == 4'd1) {rsp_valid, rsp_data} <= {1'b1, word};
    if (rst) {has_address_q, has_data_q, bvalid_q, S_RVALID, rsp_valid, left_q, age_q, slow_q} <= '0;
  end
endmodule
