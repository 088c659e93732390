// Halves and clips. It is right only if a define, a parameter and a Verilator argument all arrive.
module as_found
  import b_limits::*;
#(
  parameter int  Carry  = 0,
  parameter type word_t = logic [9:0]
) (
  input  logic             clk,
  input  word_t            d,
  output a_types::sample_t q
);
  logic signed [9:0] half;
  halve #(.CARRY(Carry)) u_halve (.clk, .d, .q(half));
`ifdef CLIP
  assign #1 q = half > Highest ? Highest : half < `LOWEST ? `LOWEST : half;
`else
  assign q = half;
`endif
endmodule
