// What the wrong samples have in common, for when no hypothesis predicts their values.
#pragma once

#include "tb/explain/failure.hpp"
#include "tb/explain/symptom.hpp"

namespace bitexact {

struct Pattern {
  FaultKind kind = FaultKind::unknown;  // Something else only if the pattern by itself says what sort of fault it is.
  std::string text;
};

// Whatever it says is true of the example too.
[[nodiscard]] Pattern pattern_of(Symptom& symptom, const Sample& example);

// Whether the results are all there and right, but not in the order of their cases. `shift` is how many cases late
// every one of them is, if that is so.
struct Disorder {
  std::optional<int> shift;
};
[[nodiscard]] std::optional<Disorder> disorder_in(const Evidence& evidence, const Line& line);

}  // namespace bitexact
