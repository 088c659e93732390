// A MAC peripheral on an APB bus, in Verilog-2001. It never inserts a wait state.
//   0x0  write  OPERANDS  adds pwdata[31:16] * pwdata[15:0], both signed, to SUM
//   0x4  read   SUM       32 bits, saturating; reading it clears it
module apb_mac (
  input  wire        pclk,
  input  wire        presetn,
  input  wire        psel,
  input  wire        penable,
  input  wire        pwrite,
  input  wire [3:0]  paddr,
  input  wire [31:0] pwdata,
  output wire [31:0] prdata
);
  reg  signed [31:0] sum;
  wire signed [31:0] product  = $signed(pwdata[31:16]) * $signed(pwdata[15:0]);
  wire        [32:0] total    = {sum[31], sum} + {product[31], product};
  wire               overflow = total[32] != total[31];
  wire               access   = psel && penable;

  assign prdata = paddr == 4'h4 ? sum : 32'd0;

  always @(posedge pclk) begin
    if (!presetn || (access && !pwrite && paddr == 4'h4)) sum <= 32'd0;
    else if (access && pwrite && paddr == 4'h0)
      sum <= overflow ? {total[32], {31{total[31]}}} : total[31:0];
  end
endmodule
