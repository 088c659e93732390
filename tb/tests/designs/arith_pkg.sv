// Rounding and range helpers for the test designs, written with carries as hardware would be.
package arith_pkg;
  typedef logic signed [127:0] wide_t;
  typedef enum int {
    Floor, Ceil, Trunc, Odd, HalfUp, HalfDown, HalfAway, HalfZero, HalfEven
  } rounding_e;

  function automatic wide_t round(int mode, wide_t value, int places);
    wide_t ones, carry;
    if (places <= 0) return value <<< -places;
    ones = (wide_t'(1) <<< places) - 1;
    case (mode)
      Floor:    carry = 0;
      Ceil:     carry = ones;
      Trunc:    carry = value < 0 ? ones : 0;
      Odd:      carry = value[places] ? 0 : ones;
      HalfUp:   carry = (ones >>> 1) + 1;
      HalfDown: carry = ones >>> 1;
      HalfAway: carry = (ones >>> 1) + (value < 0 ? 0 : 1);
      HalfZero: carry = (ones >>> 1) + (value < 0 ? 1 : 0);
      default:  carry = (ones >>> 1) + (value[places] ? 1 : 0);
    endcase
    return (value + carry) >>> places;
  endfunction

  // The low `bits` bits of a value, read as signed or unsigned.
  function automatic wide_t wrap(wide_t value, int bits, logic is_signed = 1);
    wide_t top = value << (128 - bits);
    if (is_signed) return top >>> (128 - bits);
    return top >> (128 - bits);
  endfunction

  function automatic wide_t highest(int bits, logic is_signed = 1);
    return (wide_t'(1) <<< (bits - int'(is_signed))) - 1;
  endfunction

  function automatic wide_t lowest(int bits, logic is_signed = 1);
    return is_signed ? ~highest(bits) : 0;
  endfunction

  function automatic wide_t saturate(wide_t value, int bits, logic is_signed = 1);
    if (value > highest(bits, is_signed)) return highest(bits, is_signed);
    return value < lowest(bits, is_signed) ? lowest(bits, is_signed) : value;
  endfunction
endpackage
