// The golden conversions for SystemVerilog and UVM benches. Link libbitexact_dpi.
// Arguments have the names, words and defaults of a design file's [contract]; a wrong one ends in $fatal.
//
//   expected = 8'(bitexact_pkg::convert(bitexact_pkg::value_t'(sum), .out("int8"), .shift(4)));
package bitexact_pkg;
  // Holds any sum times any multiplier. A cast to it extends a signed value by its sign.
  typedef bit signed [255:0] value_t;

  localparam value_t Lowest = {1'b1, 255'b0};
  localparam value_t Highest = ~Lowest;

  // Each returns an error message, or "".
  import "DPI-C" function string bitexact_dpi_pre_clip(
    input value_t acc, input value_t multiplier, input int shift, input string recipe,
    input string rounding, input value_t zero_point, output value_t result);
  import "DPI-C" function string bitexact_dpi_limit(
    input value_t value, input string out, input value_t zero_point, input bit relu,
    input value_t clamp_min, input value_t clamp_max, input string overflow, output value_t result);

  // acc * multiplier / 2**shift, rounded, plus the zero point: the value before any limit.
  function automatic value_t pre_clip(
    value_t acc, value_t multiplier = 1, int shift = 0, string recipe = "exact",
    string rounding = "half_even", value_t zero_point = 0
  );
    value_t result;
    string error = bitexact_dpi_pre_clip(acc, multiplier, shift, recipe, rounding, zero_point, result);
    if (error != "") $fatal(1, "bitexact: %s", error);
    return result;
  endfunction

  // The whole conversion to the type `out`. It saturated if it differs from pre_clip().
  function automatic value_t convert(
    value_t acc, string out = "int8", value_t multiplier = 1, int shift = 0, string recipe = "exact",
    string rounding = "half_even", value_t zero_point = 0, bit relu = 0,
    value_t clamp_min = Lowest, value_t clamp_max = Highest, string overflow = "saturate"
  );
    value_t result;
    value_t value = pre_clip(acc, multiplier, shift, recipe, rounding, zero_point);
    string error = bitexact_dpi_limit(value, out, zero_point, relu, clamp_min, clamp_max, overflow, result);
    if (error != "") $fatal(1, "bitexact: %s", error);
    return result;
  endfunction
endpackage
