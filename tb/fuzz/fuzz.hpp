// libFuzzer's entry point. A reader may refuse its input with InputError; any other way to end is a finding.
#pragma once

#include <cstdint>
#include <stdexcept>
#include <string_view>

#include "tb/support/error.hpp"

namespace bitexact {

// Each fuzzer defines this.
void read_fuzzed(std::string_view text);

inline void insist(bool holds, const char* what) {
  if (!holds) throw std::logic_error(what);
}

}  // namespace bitexact

// NOLINTNEXTLINE(misc-definitions-in-headers): each fuzzer is one file.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try {
    bitexact::read_fuzzed({reinterpret_cast<const char*>(data), size});
  } catch (const bitexact::InputError& error) {
    bitexact::insist(*error.what() != '\0', "a refusal gives its cause");
  }
  return 0;
}
