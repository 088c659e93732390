// Chooses the settings of a directed case.
#pragma once

#include "tb/stimulus/aim.hpp"
#include "tb/support/random.hpp"

namespace bitexact {

// One column's value of each column key.
using Settings = PerKey<Wide>;

// An end of the range, a neighbour of one, or a value next to 0 or to a power of two.
[[nodiscard]] Wide corner_of(const Range& range, Random& random);

class SettingsChooser {
 public:
  // Keys in `fixed` keep the value that they have in `settings`.
  SettingsChooser(const Contract& contract, Settings& settings, const PerKey<bool>& fixed, Random& random)
      : contract_(contract), settings_(settings), fixed_(fixed), random_(random) {}

  // Every key but terms and bias. A value of -1 in `modes` is random.
  void choose_all(const Aim& aim, const PerKey<int>& modes);
  // A multiplier and a shift under which sums of about this many bits fill the output. If not `strictly`, the shift
  // may be any. `round` asks for a multiplier with few bits set, since only those give exact ties.
  void choose_scale(int sum_bits, bool strictly, bool round);
  // Does nothing to a fixed key.
  void set(Key key, const Wide& value);

 private:
  void choose_clamps(bool mostly_open);
  [[nodiscard]] Wide multiplier_of(int bits, bool round);
  [[nodiscard]] const Range& range(Key key) const { return contract_[key].range; }

  const Contract& contract_;
  Settings& settings_;
  const PerKey<bool>& fixed_;
  Random& random_;
};

}  // namespace bitexact
