// What reports say of a contract.
#pragma once

#include "golden/host.hpp"

namespace bitexact {

// "16 x 16, int8 x int8, 64 terms, int32 sums, int8 out"
[[nodiscard]] std::string describe(const Contract& contract);

// What a contract with keys declares. A written formula has its widths in its lines.
struct Declared {
  std::optional<Format> accumulator;  // Of a design that adds products.
  Range sums;                         // The true ones.
  std::optional<Range> out;
  std::string_view sum_integer;  // In which the reference adds the products.
};
[[nodiscard]] Declared declared_by(const Contract& contract, Host host);

}  // namespace bitexact
