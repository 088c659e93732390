#include "tb/stimulus/directed.hpp"

#include <tuple>

#include "tb/stimulus/settings.hpp"
#include "tb/stimulus/target_sum.hpp"
#include "tb/stimulus/terms.hpp"

namespace bitexact {
namespace {

constexpr int attempts = 10;
constexpr int usual_spare_terms = 24;  // Beyond those that a sum needs.

// Solves one lane.
class LaneSolver {
 public:
  LaneSolver(const Contract& contract, const Aim& aim, Random& random)
      : contract_(contract), aim_(aim), random_(random) {}

  Settings settings;
  PerKey<bool> fixed{};
  std::vector<Term> terms;
  Wide sum;

  void solve(const PerKey<int>& modes) {
    for (int attempt = 0; attempt < attempts; ++attempt) {
      chooser_.choose_all(aim_, modes);
      if (aim_.target == Target::end_of_sums) choose_widest_zero_points();
      const bool met = is_on_sum(aim_.target) ? solve_sum(attempt) : lay_out_terms();
      if (met) break;
      if (attempt + 1 == attempts) build(of_any_size(reach(), random_), false);
    }
    if (!is_on_output(aim_.target) && aim_.target != Target::all_corners) {
      chooser_.choose_scale(bit_length(sum) + random_.between(0, 1), true, false);
    }
  }

 private:
  [[nodiscard]] Range allowed(Key key) const {
    return fixed[key] ? Range{settings[key], settings[key]} : contract_[key].range;
  }
  [[nodiscard]] Range centred(Key operand) const {
    const Wide& zero = settings[operand == Key::x ? Key::x_zero : Key::w_zero];
    return contract_[operand].range - Range{zero, zero};
  }

  // The sums that the operands can form under these zero points.
  [[nodiscard]] Range reach() const {
    if (!contract_.multiplies) return contract_[Key::acc].range;
    return allowed(Key::bias) + allowed(Key::terms) * (centred(Key::x) * centred(Key::w));
  }

  void choose_widest_zero_points() {
    std::optional<Wide> best;
    std::pair<Wide, Wide> zeros;
    for (const Wide& x_zero : {allowed(Key::x_zero).min, allowed(Key::x_zero).max}) {
      for (const Wide& w_zero : {allowed(Key::w_zero).min, allowed(Key::w_zero).max}) {
        settings[Key::x_zero] = x_zero, settings[Key::w_zero] = w_zero;
        const Wide end = aim_.negative ? -reach().min : reach().max;
        if (!best || end > *best || (end == *best && random_.one_in(2))) best = end, zeros = {x_zero, w_zero};
      }
    }
    std::tie(settings[Key::x_zero], settings[Key::w_zero]) = zeros;
  }

  bool solve_sum(int attempt) {
    Range sums = reach();
    const int sum_bits = std::max(1, bit_length(sums.largest_magnitude()));
    std::optional<Wide> wanted;
    if (is_on_output(aim_.target)) {
      if (settings[Key::acc_overflow] != static_cast<int>(AccOverflow::never))
        sums = intersection(sums, contract_[Key::acc].range);
      // A limit is met exactly only by a scale below 1, and reached only by one that is not too small.
      const bool on_fraction = is_on_fraction(aim_.target);
      const int fewest = on_fraction ? 1 : std::min(contract_.out->bits, sum_bits);
      chooser_.choose_scale(random_.between(fewest, std::max(fewest, sum_bits - (on_fraction ? 0 : 1))),
                            attempt % 2 == 1, on_fraction && aim_.side == 0);
      const Range out = contract_.out->range();
      wanted = sum_for(aim_, gather_conversion(out.min, out.max, [&](Key key) -> const Wide& { return settings[key]; }),
                       sums, random_);
    } else if (aim_.target == Target::end_of_sums) {
      wanted = sums.nearest(aim_.negative ? sums.min + aim_.step : sums.max - aim_.step);
    } else if (aim_.target == Target::power_of_sum) {
      const Wide power = power_of_two(aim_.detail.value_or(static_cast<int>(random_.below(sum_bits))));
      wanted = (aim_.negative ? -power : power) + aim_.step;
    } else {
      wanted = 0;
    }
    return wanted && sums.contains(*wanted) &&
           (build(*wanted, true) || build(*wanted, false) || attempt + 1 == attempts);
  }

  [[nodiscard]] int any_length(const Wide& fewest = 1) const {
    const Range lengths = allowed(Key::terms);
    const Wide shortest = lengths.nearest(fewest);
    if (random_.one_in(16)) return static_cast<int>(lengths.max);
    return static_cast<int>(random_.between(shortest, lengths.nearest(shortest + usual_spare_terms)));
  }

  // With `noise`, most terms are random and the bias takes up what it can. Without, every term works towards the sum.
  bool build(const Wide& wanted, bool noise) {
    sum = wanted;
    if (!contract_.multiplies) return true;
    TermBuilder builder(centred(Key::x), centred(Key::w), random_);
    const Range window = Range{wanted, wanted} - allowed(Key::bias);
    const Wide least_work = window.nearest(0), largest = magnitude<Wide>(builder.extreme(least_work < 0).product());
    const Wide needed = largest == 0 ? 1 : ceil_div(magnitude(least_work), largest);
    const int count = noise ? any_length(needed) : static_cast<int>(allowed(Key::terms).nearest(needed + 4));
    terms = builder.adding_to(window, count, noise ? count : 0);
    if (settings[Key::acc_overflow] != static_cast<int>(AccOverflow::saturate))
      std::rotate(terms.begin(), terms.begin() + random_.between(0, count - 1), terms.end());
    finish(wanted - sum_of(terms));
    return sum == wanted;
  }

  void finish(const Wide& bias) {
    settings[Key::terms] = terms.size();
    chooser_.set(Key::bias, bias);
    sum = settings[Key::bias] + sum_of(terms);
  }

  [[nodiscard]] Int128 corner(Key operand, int which) const {
    const Range values = centred(operand);
    const std::array<Wide, corners_of_operand> corners{values.min, values.max, values.min + 1, values.max - 1, -1,
                                                       0,          1};
    return static_cast<Int128>(values.nearest(corners.at(which)));
  }

  bool lay_out_terms() {
    if (!contract_.multiplies) return build(corner_of(reach(), random_), false);
    TermBuilder builder(centred(Key::x), centred(Key::w), random_);
    const bool longest = aim_.target == Target::there_and_back && (contract_.max_terms() <= 256 || random_.one_in(4));
    const int count = longest ? static_cast<int>(allowed(Key::terms).max)
                              : any_length(aim_.target == Target::extreme_neighbours ? 2 : 1);
    const Int128 small = Int128{1} << random_.below(4);
    terms.resize(count);
    for (Term& term : terms) term = aim_.target == Target::small_terms ? builder.any(small) : builder.zero();
    const int at = random_.between(0, count - 1);
    if (aim_.target == Target::corner_pair) {
      const int pair =
          aim_.detail.value_or(static_cast<int>(random_.below(std::uint64_t{corners_of_operand} * corners_of_operand)));
      terms[at] = {corner(Key::x, pair / corners_of_operand), corner(Key::w, pair % corners_of_operand)};
    } else if (aim_.target == Target::extreme_neighbours) {
      const int run = std::min(count, 2 << random_.below(3));
      std::fill_n(terms.begin() + at / run * run - std::max(0, at / run * run + run - count), run,
                  builder.extreme(aim_.negative));
    } else if (aim_.target == Target::there_and_back) {
      for (int k = 0; k < count; ++k) terms[k] = builder.extreme(aim_.negative == (k < count / 2));
    } else if (aim_.target == Target::all_corners) {
      const Range x = centred(Key::x), w = centred(Key::w);
      for (int k = 0; k < count; ++k)
        terms[k] = k >= 8
                       ? terms[random_.below(8)]
                       : Term{static_cast<Int128>(corner_of(x, random_)), static_cast<Int128>(corner_of(w, random_))};
    }
    finish(aim_.target == Target::all_corners || random_.one_in(4) ? corner_of(allowed(Key::bias), random_)
                                                                   : random_.between(-2, 2));
    return true;
  }

  const Contract& contract_;
  const Aim& aim_;
  Random& random_;
  SettingsChooser chooser_{contract_, settings, fixed, random_};
};

// The solved lane goes to every other row and column, so that over a few cases each lane has it, between
// neighbours that differ.
class Spreader {
 public:
  Spreader(const Contract& contract, const LaneSolver& lane, bool every_lane, int solved_col, Random& random)
      : contract_(contract),
        lane_(lane),
        random_(random),
        every_row_(every_lane || contract.rows == 1 || random.one_in(4)),
        every_col_(every_lane || contract.cols == 1 || random.one_in(4)),
        solved_row_(static_cast<int>(random.below(2))),
        solved_col_(solved_col) {}

  void spread(Case& tile, const Case* configured) {
    Settings other = lane_.settings;
    PerKey<bool> shared{};
    for (const Key key : column_keys) shared[key] = !contract_[key].per_column || contract_[key].constant();
    if (!every_col_) choose_neighbour(other, shared);
    for (const Key key : column_keys) {
      std::vector<Wide>& values = tile.values[key];
      for (int col = 0; col < std::ssize(values); ++col)
        values[col] = shared[key] || has_col(col) ? lane_.settings[key] : other[key];
      if (configured != nullptr && contract_[key].held) values = configured->values[key];
    }
    order_clamps(tile);
    if (contract_.multiplies) {
      spread_operand(Key::x, &Term::x, Key::x_zero, contract_.rows, tile.x);
      spread_operand(Key::w, &Term::w, Key::w_zero, contract_.cols, tile.w);
      return;
    }
    for (int i = 0; i < contract_.lanes(); ++i) {
      const bool solved = has_row(i / contract_.cols) && has_col(i % contract_.cols);
      tile.values[Key::acc][i] =
          solved ? lane_.sum
                 : contract_[Key::acc].range.nearest(lane_.sum * random_.pick({-1, 1}) + random_.pick({-2, -1, 1, 2}));
    }
  }

 private:
  [[nodiscard]] bool has_row(int row) const { return every_row_ || row % 2 == solved_row_; }
  [[nodiscard]] bool has_col(int col) const { return every_col_ || col % 2 == solved_col_ % 2; }

  void choose_neighbour(Settings& other, const PerKey<bool>& shared) {
    SettingsChooser chooser(contract_, other, shared, random_);
    PerKey<int> any_modes{};
    any_modes.fill(-1);
    chooser.choose_all({}, any_modes);
    chooser.choose_scale(bit_length(lane_.sum), true, false);
    chooser.set(Key::bias, of_any_size(contract_[Key::bias].range, random_));
  }

  // A clamp that is configuration may come from a case whose other clamp was different.
  void order_clamps(Case& tile) const {
    for (int col = 0; col < contract_.cols; ++col) {
      if (tile.at(Key::clamp_min, col) <= tile.at(Key::clamp_max, col)) continue;
      if (contract_[Key::clamp_min].held) {
        tile.at(Key::clamp_max, col) = contract_[Key::clamp_max].range.max;
      } else {
        tile.at(Key::clamp_min, col) = contract_[Key::clamp_min].range.min;
      }
    }
  }

  void spread_operand(Key key, Int128 Term::*operand, Key zero_key, int lanes, std::vector<std::int64_t>& values) {
    const auto zero = static_cast<Int128>(lane_.settings[zero_key]);
    const auto min = static_cast<std::int64_t>(contract_[key].range.min),
               max = static_cast<std::int64_t>(contract_[key].range.max);
    values.clear();
    values.reserve(lane_.terms.size() * lanes);
    for (const Term& term : lane_.terms) {
      const auto solved = static_cast<std::int64_t>(term.*operand + zero);
      for (int i = 0; i < lanes; ++i)
        values.push_back((key == Key::x ? has_row(i) : has_col(i)) ? solved : random_.between(min, max));
    }
  }

  const Contract& contract_;
  const LaneSolver& lane_;
  Random& random_;
  bool every_row_, every_col_;
  int solved_row_, solved_col_;
};

}  // namespace

CaseSolver::CaseSolver(const Contract& contract)
    : contract_(contract), modes_(mode_combinations(contract)), blank_(contract) {}

Case CaseSolver::solve(const Aim& aim, const Case* configured, Random& random) const {
  const int col = static_cast<int>(random.below(contract_.cols));
  LaneSolver lane(contract_, aim, random);
  for (const Key key : column_keys) {
    const bool held = configured != nullptr && contract_[key].held;
    lane.settings[key] = (held ? *configured : blank_).at(key, col);
    lane.fixed[key] = held || contract_[key].constant();
  }
  if (aim.forced && !lane.fixed[aim.forced->first]) {
    lane.settings[aim.forced->first] = aim.forced->second;
    lane.fixed[aim.forced->first] = true;
  }
  lane.solve(aim.modes >= 0 ? modes_[aim.modes] : random.pick(modes_));
  Case tile = blank_;
  Spreader(contract_, lane, aim.every_lane, col, random).spread(tile, configured);
  return tile;
}

void CaseSolver::solve_all(std::span<const Aim> aims, bool one_configuration, Random& random, Batch& batch) const {
  std::optional<Case> last;
  for (const Aim& aim : aims) {
    // The solver is freest when it may choose the configuration too.
    const bool keeps = last && (one_configuration || (!aim.forced && !aim.every_lane && !random.one_in(3)));
    last = solve(aim, keeps ? &*last : nullptr, random);
    batch.push_back(*last);
  }
}

}  // namespace bitexact
