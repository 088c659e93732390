// Windows of the inputs' ranges within which random values mostly show in the results.
#pragma once

#include "tb/formula/corners.hpp"

namespace bitexact {

// A part of each input's range, by InputId.
using Windows = std::vector<Range>;

// Uniform values mostly end on a limit, which hides everything before it. So one lane is solved to lie within the
// limits, and each input's window is then opened as far around its value as the limits allow. Inputs that are harmless
// one by one may not be so together, so each set is tried on random values, and if those end on a limit the
// better of it and another is kept. Gives `count` sets, or none if the formula has no limits.
[[nodiscard]] std::vector<Windows> unlimited_windows(const Corners& corners, std::size_t count, Random& random);

// The node that is taken from an input before it is used, as a zero point is.
[[nodiscard]] std::optional<NodeId> zero_point_of(const Corners& corners, InputId input);

}  // namespace bitexact
