// Makes the values of a failing scenario as plain as they will go. With keys, each has a plain value of its own, and
// the sum is worked on as a whole. Any other formula has its inputs brought towards 0.
#include "tb/explain/shrink_search.hpp"

namespace bitexact {
namespace {

constexpr std::size_t most_cases_simplified = 6;

// Tries smaller distances until one is kept: a power of two, or the low bits alone.
void approach(const Wide& distance, const std::function<bool(const Wide& smaller)>& keeps) {
  for (int bits = 1; bits < bit_length(distance); bits += 1 + bits / 6) {
    for (const Wide& smaller : {power_of_two(bits - 1), magnitude(distance) & (power_of_two(bits) - 1)}) {
      if (keeps(smaller * distance.sign())) return;
    }
  }
}

class ValueShrinker {
 public:
  explicit ValueShrinker(ShrinkSearch& search)
      : search_(search), contract_(search.contract()), cases_(search.best().segments.back().cases.size()) {}

  void run() {
    if (!contract_.is_standard()) {
      simplify_inputs();
    } else if (cases_ <= most_cases_simplified) {
      for (std::size_t index = 0; index < cases_; ++index) simplify(index);
    }
  }

 private:
  [[nodiscard]] const Case& best_case(std::size_t index) const { return search_.best().segments.back().cases[index]; }

  [[nodiscard]] bool is_allowed(const Case& tile) const {
    for (int col = 0; col < contract_.cols; ++col) {
      if (tile.at(Key::clamp_min, col) > tile.at(Key::clamp_max, col)) return false;
    }
    return !misfit_input(contract_, tile);
  }

  template <class Change>
  bool change_case(Scenario& trial, std::size_t index, Change change) const {
    Case& tile = trial.segments.back().cases[index];
    change(tile);
    return tile != best_case(index) && is_allowed(tile);
  }

  template <class Change>
  bool attempt_on(std::size_t index, Change change) {
    return search_.attempt([&](Scenario& trial) { return change_case(trial, index, change); });
  }

  void simplify(std::size_t index) {
    const std::optional<Mismatch>& mismatch = search_.outcome().mismatch;
    const int row = mismatch ? mismatch->row : 0;
    const int col = mismatch ? mismatch->col : 0;
    const Case blank(contract_);
    if (contract_.multiplies) simplify_operands(index, row, col);
    for (const Key key : std::span(all_keys).subspan(static_cast<int>(Key::acc))) {
      if (key == Key::terms || blank.values[key].empty()) continue;
      const Wide plain = key == Key::multiplier ? contract_[key].range.nearest(1) : blank.values[key][0];
      if (attempt_on(index, [&](Case& tile) { tile.fill(key, plain); })) continue;
      const std::size_t own_column = contract_[key].per_column ? col : 0;
      const std::size_t kept = key == Key::acc ? row * contract_.cols + col : own_column;
      attempt_on(index, [&](Case& tile) {
        tile.values[key] = blank.values[key];
        tile.values[key][kept] = best_case(index).values[key][kept];
      });
      if (is_choice(key)) continue;
      approach(best_case(index).values[key][kept] - plain, [&](const Wide& smaller) {
        return attempt_on(index, [&](Case& tile) { tile.values[key][kept] = plain + smaller; });
      });
    }
    // Neither of these changes the scaled value, and both leave smaller numbers.
    for (int places = 16; places > 0 && contract_.out; places /= 2) {
      for (const Key key : {Key::multiplier, contract_.multiplies ? Key::bias : Key::acc}) {
        attempt_on(index, [&](Case& tile) {
          for (Wide& value : tile.values[key]) value = value >> places;
          for (Wide& value : tile.values[Key::shift]) value -= places;
        });
      }
    }
  }

  void simplify_inputs() {
    if (cases_ > most_cases_simplified + (contract_.formula->has_history() ? contract_.max_terms() : 0)) return;
    for (std::size_t index = 0; index < cases_; ++index) remove_terms(index);
    for (const InputId input : contract_.inputs()) {
      const Domain& domain = contract_.domains[input];
      if (input == terms_input || domain.constant() || !domain.fixed.empty()) continue;
      // Configuration changes in all the cases together, or they would no longer share it.
      const std::size_t together = domain.held ? cases_ : 1;
      for (std::size_t first = 0; first < cases_; first += together) simplify_input(input, first, together);
    }
  }

  void simplify_input(InputId input, std::size_t first_case, std::size_t cases) {
    constexpr std::size_t most_values_shrunk = 16;
    const auto set = [&](Scenario& trial, std::size_t from, std::size_t to, const Wide& value) {
      bool has_changed = false;
      for (std::size_t index = first_case; index < first_case + cases; ++index) {
        Case& tile = trial.segments.back().cases[index];
        for (std::size_t i = from; i < std::min(to, tile.count(contract_, input)); ++i)
          tile.set(contract_, input, i, value);
        if (tile == best_case(index)) continue;
        if (!is_allowed(tile)) return false;
        has_changed = true;
      }
      return has_changed;
    };
    const Wide plain = contract_.domains[input].range.nearest(0);
    const std::size_t count = best_case(first_case).count(contract_, input);
    search_.remove_chunks([&] { return count; }, [&](Scenario& trial, std::size_t from,
                                                     std::size_t to) { return set(trial, from, to, plain); });
    for (std::size_t i = 0, shrunk = 0; i < count && shrunk < most_values_shrunk; ++i) {
      const Wide distance = best_case(first_case).get(contract_, input, i) - plain;
      shrunk += distance != 0 ? 1 : 0;
      approach(distance, [&](const Wide& smaller) {
        return search_.attempt([&](Scenario& trial) { return set(trial, i, i + 1, plain + smaller); });
      });
    }
  }

  void remove_terms(std::size_t index) {
    if (contract_.terms().constant()) return;
    const auto remove = [&](Case& tile, std::size_t from, std::size_t to) {
      const std::size_t left = tile.terms() - (to - from);
      for (const InputId input : contract_.inputs()) {
        if (!contract_.is_operand(input)) continue;
        const std::size_t lanes = contract_.width(contract_.axes(input));
        if (contract_.domains[input].fixed.empty()) erase_some(tile.operands(input), from * lanes, to * lanes);
      }
      tile.set_terms(contract_, static_cast<int>(left));
    };
    search_.remove_chunks([&] { return static_cast<std::size_t>(best_case(index).terms()); },
                          [&](Scenario& trial, std::size_t from, std::size_t to) {
                            return change_case(trial, index, [&](Case& tile) { remove(tile, from, to); });
                          });
  }

  void simplify_operands(std::size_t index, int row, int col) {
    const std::size_t rows = contract_.rows;
    const std::size_t cols = contract_.cols;
    const auto clear = [&](Case& tile, std::size_t from, std::size_t to, auto is_cleared) {
      Case zeros = tile;
      zeros.set_terms(contract_, 0);
      zeros.set_terms(contract_, tile.terms());
      for (std::size_t i = from * rows; i < to * rows; ++i)
        tile.x[i] = is_cleared(Key::x, i % rows) ? zeros.x[i] : tile.x[i];
      for (std::size_t i = from * cols; i < to * cols; ++i)
        tile.w[i] = is_cleared(Key::w, i % cols) ? zeros.w[i] : tile.w[i];
    };
    const auto terms = [&] { return static_cast<std::size_t>(best_case(index).terms()); };
    // If it is the sum that matters and not how it came about, the bias alone can give it.
    if (const auto& mismatch = search_.outcome().mismatch; mismatch && mismatch->result != Result::raw) {
      attempt_on(index, [&](Case& tile) {
        tile.at(Key::bias, col) = raw_sum(contract_, best_case(index), row, col);
        tile.set_terms(contract_, 0);
        tile.set_terms(contract_, static_cast<int>(contract_[Key::terms].range.min));
      });
    }
    attempt_on(index, [&](Case& tile) {
      clear(tile, 0, terms(),
            [&](Key key, std::size_t lane) { return std::cmp_not_equal(lane, key == Key::x ? row : col); });
    });
    remove_terms(index);
    search_.remove_chunks(terms, [&](Scenario& trial, std::size_t from, std::size_t to) {
      return change_case(trial, index,
                         [&](Case& tile) { clear(tile, from, to, [](Key, std::size_t) { return true; }); });
    });
    constexpr int most_operands_shrunk = 8;
    for (std::size_t k = 0, shrunk = 0; k < terms() && shrunk < most_operands_shrunk; ++k) {
      if (product(contract_, best_case(index), row, col, static_cast<int>(k)) == 0) continue;
      ++shrunk;
      shrink_operand(index, &Case::x, k * rows + row, best_case(index).at(Key::x_zero, col));
      shrink_operand(index, &Case::w, k * cols + col, best_case(index).at(Key::w_zero, col));
    }
  }

  void shrink_operand(std::size_t index, std::vector<std::int64_t> Case::*operands, std::size_t at,
                      const Wide& zero_point) {
    const auto zero = static_cast<std::int64_t>(zero_point);
    const std::int64_t distance = (best_case(index).*operands)[at] - zero;
    for (std::int64_t size = 1; size < magnitude(distance); size *= 2) {
      if (attempt_on(index, [&](Case& tile) { (tile.*operands)[at] = zero + (distance < 0 ? -size : size); })) return;
    }
  }

  ShrinkSearch& search_;
  const Contract& contract_;
  const std::size_t cases_;
};

}  // namespace

void simplify_values(ShrinkSearch& search) { ValueShrinker(search).run(); }

}  // namespace bitexact
