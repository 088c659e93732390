// Random cases, drawn straight into a batch.
#pragma once

#include "golden/batch.hpp"
#include "tb/stimulus/windows.hpp"

namespace bitexact {

enum class Spread {
  // Most cases are drawn from windows in which their results are not limited, since a limit hides the values behind it.
  // The others have values of any size, or uniform ones.
  matched,
  uniform,
};

struct Draw {
  std::size_t count = 0;
  Spread spread = Spread::matched;
  bool one_configuration = false;  // If not, each lasts for a random number of cases.
  std::optional<Range> terms{};    // Narrows the lengths that the contract allows.
  std::span<const int> lengths{};  // Or gives that of each case.
};

// Replaces the batch's cases.
void draw_random_cases(Batch& batch, const Draw& draw, std::span<const Windows> windows, Random& random);

// As put_in_order() of a case.
void put_in_order(Batch& batch);

}  // namespace bitexact
