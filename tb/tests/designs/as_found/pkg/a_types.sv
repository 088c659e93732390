// Must be compiled before b_limits.sv, as a sorted glob does.
package a_types;
  typedef logic signed [7:0] sample_t;
endpackage
