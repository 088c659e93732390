// Uses a_types.
package b_limits;
  localparam a_types::sample_t Highest = 127;
endpackage
