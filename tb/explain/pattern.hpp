// What the wrong samples have in common, for when no hypothesis predicts their values.
#pragma once

#include <span>
#include <string>

#include "tb/explain/evidence.hpp"
#include "tb/explain/failure.hpp"

namespace bitexact {

// The lanes and modes in which a stage is ever wrong.
class Scope {
 public:
  Scope(const Evidence& evidence, bool raw);

  [[nodiscard]] bool is_wrong(const Sample& sample) const { return raw_ ? sample.wrong_raw : sample.wrong_output; }
  [[nodiscard]] bool contains(const Sample& sample) const;
  // Such as "Only column 3 is affected, and only with rounding = half_even." Empty if there is nothing to say.
  [[nodiscard]] std::string sentence() const;

 private:
  [[nodiscard]] std::string lanes_text() const;

  const Evidence& evidence_;
  bool raw_;
  std::vector<bool> lanes_;
  PerKey<std::vector<int>> modes_;  // Empty where every mode is affected.
};

struct Pattern {
  FaultKind kind = FaultKind::unknown;  // Something else only if the pattern by itself says what sort of fault it is.
  std::string text;
};

[[nodiscard]] Pattern pattern_of(const Evidence& evidence, const Scope& scope, bool raw);

// Whether the results are all there and right, but not in the order of their cases. `shift` is how many cases late
// every one of them is, if that is so.
struct Disorder {
  std::optional<int> shift;
};
[[nodiscard]] std::optional<Disorder> disorder_in(const Evidence& evidence);

}  // namespace bitexact
