// The smallest failing scenario so far, and the work that is left for finding a smaller one.
#pragma once

#include <functional>

#include "tb/sim/player.hpp"

namespace bitexact {

class ShrinkSearch {
 public:
  // Each gives false if it has nothing to do.
  using Change = std::function<bool(Scenario& trial)>;
  using Removal = std::function<bool(Scenario& trial, std::size_t from, std::size_t to)>;

  ShrinkSearch(Player& player, Scenario scenario, Outcome outcome);

  // A reference to one of its segments stays good for as long as no segment is removed.
  [[nodiscard]] const Scenario& best() const { return best_; }
  [[nodiscard]] const Outcome& outcome() const { return outcome_; }
  [[nodiscard]] const Contract& contract() const { return player_.batch.contract(); }

  // Keeps the change if the design still fails in the same way, and says whether it did.
  bool attempt(const Change& change);
  // Tries to remove halves of size() items, then quarters, and so on, from the end.
  void remove_chunks(const std::function<std::size_t()>& size, const Removal& remove);

 private:
  Player& player_;
  Scenario best_;
  Outcome outcome_;
  std::int64_t work_ = 0, longest_trial_ = 0;
  int trials_ = 0;
};

// Gives the cases of the last segment fewer terms and smaller values, if those cases are few.
void simplify_values(ShrinkSearch& search);

// False if that would leave no item.
template <class Items>
bool erase_some(Items& items, std::size_t from, std::size_t to) {
  if (to - from >= items.size()) return false;
  items.erase(items.begin() + from, items.begin() + to);
  return true;
}

}  // namespace bitexact
