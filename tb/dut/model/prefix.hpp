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

// What follows rests on Verilator's headers, so a version newer than those it was checked against goes without.
#include "verilated_config.h"
#define BITEXACT_KNOWN_VERILATOR (VERILATOR_VERSION_INTEGER <= 5052000)

#if BITEXACT_KNOWN_VERILATOR
#include <cstddef>

// Wide values and arrays start on a vector's boundary, where that leaves their size as it is. A store across two
// pages costs as much as a hundred others.
constexpr std::size_t bitexact_alignment(std::size_t size, std::size_t least) {
  const std::size_t vector = size % 32 == 0 ? 32 : size % 16 == 0 ? 16 : 1;
  return vector > least ? vector : least;
}
template <std::size_t words>
struct __attribute__((aligned(bitexact_alignment(4 * words, 4)))) VlWide;
template <class Element, std::size_t depth>
struct __attribute__((aligned(bitexact_alignment(sizeof(Element) * depth, alignof(Element))))) VlUnpacked;
#endif

#ifndef BITEXACT_RUNTIME
#include "verilated.h"
#if BITEXACT_KNOWN_VERILATOR
#include "signed.hpp"
#endif
#endif

#endif
