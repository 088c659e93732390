// Calls the package as a bench would, with hand-worked values. +wrong_word must end in its $fatal.
module bitexact_pkg_test;
  import bitexact_pkg::*;

  function automatic void want(value_t got, value_t expected, string what);
    if (got != expected) $fatal(1, "%s: got %0d, expected %0d", what, got, expected);
  endfunction

  logic signed [19:0] sum = -20'sd40;

  initial begin
    want(convert(value_t'(sum), .shift(4)), -2, "-2.5 ties to even");
    want(convert(value_t'(sum), .shift(4), .rounding("half_away")), -3, "-2.5 ties away");
    want(convert(11, .out("uint8"), .shift(1), .zero_point(128)), 134, "5.5 above a zero point");
    want(convert(300), 127, "saturation");
    want(convert(130, .overflow("wrap")), -126, "wrapping");
    want(convert(-9, .zero_point(-3), .relu(1)), -3, "ReLU stops at the zero point");
    want(convert(90, .clamp_max(6)), 6, "the upper clamp");
    want(convert(-90, .clamp_min(-6)), -6, "the lower clamp");
    want(convert(1, .multiplier(1 << 30), .shift(32), .recipe("double")), 1, "0.25 rounded twice");
    want(pre_clip(-(value_t'(1) << 127), .multiplier(3), .shift(1)), -(value_t'(3) << 126), "past 128 bits");
    if ($test$plusargs("wrong_word")) want(convert(1, .rounding("nearest")), 1, "a wrong word");
    $display("all conversions agree");
    $finish;
  end
endmodule
