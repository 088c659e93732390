// Verilog-2001 in an old style: a timescale, non-ANSI ports, #1 delays and careless widths.
`timescale 1ns / 1ps
`include "widths.vh"
module halve (clk, d, q);
  parameter CARRY = 0;
  input clk;
  input [9:0] d;
  output [9:0] q;
  reg [9:0] q;
  always @(posedge clk) q <= #1 ($signed(d) + CARRY) >>> `PLACES;
endmodule
