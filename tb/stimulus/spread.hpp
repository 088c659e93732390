// Makes whole cases of one solved lane.
#pragma once

#include "golden/batch.hpp"
#include "tb/formula/lane.hpp"

namespace bitexact {

// Adds the case to the batch and gives it; if the formula has past(), the cases before it come first. Unless it goes to
// `every_lane`, the solved lane goes to every other row and column, so that over a few cases each lane has it, between
// neighbours that differ. Configuration comes from `configured`, if there is one.
Case spread(const Solution& solution, bool every_lane, const Case* configured, Random& random, Batch& batch);

// The same of one solution for each lane along `apart`, in order. They agree on the inputs that lack those axes.
Case spread(std::span<const Solution> solutions, Axes apart, const Case* configured, Random& random, Batch& batch);

// Mends a case in which values that must be in order are not. Configuration stays as it is if it can.
void put_in_order(const Contract& contract, Case& tile);

// Sorts each lane of one case's operand. `stored & mask` is a value.
template <class Stored>
void sort_along_k(std::span<Stored> values, std::size_t lanes, std::int64_t mask) {
  std::vector<Stored> lane(values.size() / lanes);
  for (std::size_t first = 0; first < lanes; ++first) {
    for (std::size_t k = 0; k < lane.size(); ++k) lane[k] = values[k * lanes + first];
    std::ranges::sort(lane, {}, [&](Stored stored) { return stored & mask; });
    for (std::size_t k = 0; k < lane.size(); ++k) values[k * lanes + first] = lane[k];
  }
}

}  // namespace bitexact
