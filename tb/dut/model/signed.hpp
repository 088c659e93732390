// Verilator's signed operations on one word, in a form that compilers turn into single instructions. Its own extend a
// sign with a mask, a negation and an OR, which in a MAC array is a fifth of all the work. signed_test.sh holds the two
// equal.
#pragma once

namespace bitexact {

inline int32_t signed32(int bits, IData value) { return static_cast<int32_t>(value << (32 - bits)) >> (32 - bits); }
inline int64_t signed64(int bits, QData value) { return static_cast<int64_t>(value << (64 - bits)) >> (64 - bits); }

inline IData shift32(int result_bits, int bits, int count_bits, IData value, IData count) {
  if (result_bits < bits) return VL_SHIFTRS_III(result_bits, bits, count_bits, value, count);
  return static_cast<IData>(signed32(bits, value) >> (count < 31 ? count : 31)) & VL_MASK_I(result_bits);
}

inline QData shift64(int result_bits, int bits, int count_bits, QData value, IData count) {
  if (result_bits < bits) return VL_SHIFTRS_QQI(result_bits, bits, count_bits, value, count);
  return static_cast<QData>(signed64(bits, value) >> (count < 63 ? count : 63)) & VL_MASK_Q(result_bits);
}

inline IData greater(int bits, QData a, QData b) { return signed64(bits, a) > signed64(bits, b); }
inline IData at_least(int bits, QData a, QData b) { return signed64(bits, a) >= signed64(bits, b); }
inline IData less(int bits, QData a, QData b) { return greater(bits, b, a); }
inline IData at_most(int bits, QData a, QData b) { return at_least(bits, b, a); }

}  // namespace bitexact

// An array has thousands of these, and a macro compiles much faster than a call that has to be inlined.
#define BITEXACT_SIGNED32(bits, ...) \
  static_cast<IData>(static_cast<int32_t>(static_cast<IData>(__VA_ARGS__) << (32 - (bits))) >> (32 - (bits)))
#define BITEXACT_SIGNED64(bits, ...) \
  static_cast<QData>(static_cast<int64_t>(static_cast<QData>(__VA_ARGS__) << (64 - (bits))) >> (64 - (bits)))
#define VL_EXTENDS_II(wider, bits, ...) BITEXACT_SIGNED32(bits, __VA_ARGS__)
#define VL_EXTENDS_QI(wider, bits, ...) BITEXACT_SIGNED64(bits, __VA_ARGS__)
#define VL_EXTENDS_QQ(wider, bits, ...) BITEXACT_SIGNED64(bits, __VA_ARGS__)
#define VL_MULS_III(bits, a, b) (BITEXACT_SIGNED32(bits, a) * BITEXACT_SIGNED32(bits, b))
#define VL_MULS_QQQ(bits, a, b) (BITEXACT_SIGNED64(bits, a) * BITEXACT_SIGNED64(bits, b))

#define VL_SHIFTRS_III(...) bitexact::shift32(__VA_ARGS__)
#define VL_SHIFTRS_QQI(...) bitexact::shift64(__VA_ARGS__)
#define VL_GTS_III(...) bitexact::greater(__VA_ARGS__)
#define VL_GTS_IQQ(...) bitexact::greater(__VA_ARGS__)
#define VL_GTES_III(...) bitexact::at_least(__VA_ARGS__)
#define VL_GTES_IQQ(...) bitexact::at_least(__VA_ARGS__)
#define VL_LTS_III(...) bitexact::less(__VA_ARGS__)
#define VL_LTS_IQQ(...) bitexact::less(__VA_ARGS__)
#define VL_LTES_III(...) bitexact::at_most(__VA_ARGS__)
#define VL_LTES_IQQ(...) bitexact::at_most(__VA_ARGS__)
