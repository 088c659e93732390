// Included first in every file of a model and of Verilator's runtime, and precompiled.
#ifndef BITEXACT_MODEL_PREFIX
#define BITEXACT_MODEL_PREFIX

// What the design prints, and its $stop, $finish and fatal errors, all go to glue.inc.
#define VL_USER_FATAL
#define VL_USER_FINISH
#define VL_USER_STOP
#define VL_USER_WARN
#define VL_PRINTF bitexact_printf
int bitexact_printf(const char* format, ...);

// What follows rests on Verilator's headers, so a version newer than those it was checked against goes without, and
// so does the conservative build.
#include "verilated_config.h"
#if defined(BITEXACT_TUNED) && VERILATOR_VERSION_INTEGER <= 5052000
#define BITEXACT_USES_INTERNALS 1
#else
#define BITEXACT_USES_INTERNALS 0
#endif

#if BITEXACT_USES_INTERNALS
#include <cstddef>

// Wide values and arrays start on a vector's boundary, where that leaves their size as it is. A store across two
// pages costs as much as a hundred others.
constexpr std::size_t bitexact_alignment(std::size_t size, std::size_t least) {
  const std::size_t vector = size % 64 == 0 ? 64 : size % 32 == 0 ? 32 : size % 16 == 0 ? 16 : 1;
  return vector > least ? vector : least;
}
template <std::size_t words>
struct __attribute__((aligned(bitexact_alignment(4 * words, 4)))) VlWide;
template <class Element, std::size_t depth>
struct __attribute__((aligned(bitexact_alignment(sizeof(Element) * depth, alignof(Element))))) VlUnpacked;
#endif

#ifndef BITEXACT_RUNTIME
#include "verilated.h"
#if BITEXACT_USES_INTERNALS
#include "signed.hpp"
#endif

// Verilator leaves a comparison that it widens a C++ bool, which turns signed when it is shifted into bit 31. Every
// build mends this, but it only takes effect where the macro is still called: in the conservative one.
#undef VL_EXTEND_II
#define VL_EXTEND_II(wider, bits, value) static_cast<IData>(value)

// From 5.038 on a variable's first value follows from its name, so all the words of a memory get the same one, and up
// to 5.044 all variables get the same bit 0. Models take their first values from glue.inc instead.
// Those versions also draw the value of each x among the registers', with the _ASSIGN forms.
QData bitexact_first_value(int bits, bool is_unknown);
template <class Words>
void bitexact_first_words(int bits, Words&& words, bool is_unknown) {
  for (int word = 0; word * 32 < bits; ++word)
    words[word] = bitexact_first_value(bits - word * 32 < 32 ? bits - word * 32 : 32, is_unknown);
}
#define VL_SCOPED_RAND_RESET_I(bits, ...) static_cast<IData>(bitexact_first_value(bits, false))
#define VL_SCOPED_RAND_RESET_Q(bits, ...) bitexact_first_value(bits, false)
#define VL_SCOPED_RAND_RESET_W(bits, words, ...) bitexact_first_words(bits, words, false)
#define VL_SCOPED_RAND_RESET_ASSIGN_I(bits, ...) static_cast<IData>(bitexact_first_value(bits, true))
#define VL_SCOPED_RAND_RESET_ASSIGN_Q(bits, ...) bitexact_first_value(bits, true)
#define VL_SCOPED_RAND_RESET_ASSIGN_W(bits, words, ...) bitexact_first_words(bits, words, true)
// From 5.028 to 5.036 an x would get a random value even at a power-up of all zeros or all ones.
#define VL_RAND_RESET_ASSIGN_I(bits) VL_SCOPED_RAND_RESET_ASSIGN_I(bits, 0)
#define VL_RAND_RESET_ASSIGN_Q(bits) VL_SCOPED_RAND_RESET_ASSIGN_Q(bits, 0)
#define VL_RAND_RESET_ASSIGN_W(bits, words) VL_SCOPED_RAND_RESET_ASSIGN_W(bits, words, 0)
#endif

#endif
