#include "tb/explain/pattern.hpp"

#include <cmath>
#include <set>

namespace bitexact {
namespace {

constexpr std::size_t enough_samples = 8;  // To say "only" of anything.

std::string listed(const char* noun, const std::set<int>& numbers) {
  constexpr std::size_t most_listed = 8;
  std::vector<std::string> words;
  for (const int number : numbers) words.push_back(std::to_string(number));
  if (words.size() > most_listed) {
    words.resize(most_listed);
    words.emplace_back("...");
  }
  return fmt::format("{}{} {}", noun, numbers.size() > 1 ? "s" : "", join(words));
}

class PatternFinder {
 public:
  PatternFinder(const Evidence& evidence, const Scope& scope, bool raw)
      : evidence_(evidence), contract_(evidence.contract), raw_(raw) {
    for (const Sample& sample : evidence.samples) (scope.is_wrong(sample) ? wrong_ : right_).push_back(&sample);
    for (const Result result : {Result::saturated, Result::pre_clip, Result::out}) {
      if (!raw && evidence.observed.has(result) &&
          !only([&](const Sample& sample) { return error(sample, result) == 0; }))
        field_ = result;
    }
  }

  Pattern find() {
    if (const auto known = telling_pattern()) return *known;
    std::vector<std::string> notes;
    const auto note = [&](const std::string& text, auto holds) {
      if (wrong_.size() >= enough_samples && only(holds) && share_of_right(holds) < 0.8) notes.push_back(text);
    };
    note("the sum is negative", [](const Sample& sample) { return sample.sum < 0; });
    note("the sum is positive", [](const Sample& sample) { return sample.sum > 0; });
    for (const Key key : setting_keys) {
      if (is_choice(key) || contract_[key].constant()) continue;
      std::optional<Range> values;
      for (const Sample* sample : wrong_)
        widen(values, Range{sample->tile->at(key, sample->col), sample->tile->at(key, sample->col)});
      if (values->count() * 2 > contract_[key].range.count()) continue;
      note(fmt::format("{} is {}{}", name_of(key), values->constant() ? "" : "in ", values->str()),
           [&](const Sample& sample) { return values->contains(sample.tile->at(key, sample.col)); });
    }
    return {.text = fmt::format("No known fault predicts the wrong values. {}{}.", errors_text(),
                                notes.empty() ? "" : ", and only where " + join(notes, " and "))};
  }

 private:
  template <class Holds>
  [[nodiscard]] bool only(Holds holds) const {
    return std::ranges::all_of(wrong_, [&](const Sample* sample) { return holds(*sample); });
  }

  template <class Holds>
  [[nodiscard]] double share_of_right(Holds holds) const {
    const auto count = std::ranges::count_if(right_, [&](const Sample* sample) { return holds(*sample); });
    return right_.empty() ? 1 : static_cast<double>(count) / static_cast<double>(right_.size());
  }

  // Whether the fault occurs only under a condition, which is too rare for that to be chance.
  template <class Holds>
  [[nodiscard]] bool confined_to(Holds holds) const {
    return only(holds) && std::pow(share_of_right(holds), static_cast<double>(wrong_.size())) < 1e-4;
  }

  [[nodiscard]] Wide wanted(const Sample& sample, Result result) const {
    return evidence_.expected[result][evidence_.position(sample.index, evidence_.lane_of(sample))];
  }
  [[nodiscard]] Wide error(const Sample& sample, Result result) const {
    return sample.observed(result).value() - wanted(sample, result);
  }

  [[nodiscard]] std::optional<Pattern> telling_pattern() const {
    // Variations of one failing case share most of its values, which would make any of those look like the cause.
    std::set<Wide> different;
    for (const Sample* sample : wrong_) different.insert(sample->sum);
    const Wide least = contract_[Key::acc].format.range().min;
    if (least < 0 && confined_to([&](const Sample& sample) { return (raw_ ? sample.sum : sample.acc) == least; })) {
      return Pattern{FaultKind::most_negative, fmt::format("Only the most negative sum, {}, goes wrong.", least)};
    }
    if (different.size() < 3) return std::nullopt;
    if (contract_.multiplies && (raw_ || !evidence_.sees_raw())) {
      const auto x_min = static_cast<Int128>(contract_[Key::x].range.min),
                 w_min = static_cast<Int128>(contract_[Key::w].range.min);
      for (const int which : {3, 1, 2}) {
        const auto has_it = [&](const Sample& sample) {
          const Operands& lane = sample.operands;
          for (int k = 0; k < lane.terms(); ++k) {
            if (((which & 1) == 0 || (x_min < 0 && lane.x[k] == x_min)) &&
                ((which & 2) == 0 || (w_min < 0 && lane.w[k] == w_min)))
              return true;
          }
          return false;
        };
        // A fault of large sums needs many such terms; this one shows in a small sum too.
        const auto in_small_sum = [&](const Sample* sample) {
          return magnitude(sample->sum - sample->operands.bias) <= magnitude(Wide{x_min} * w_min) * 2;
        };
        if (confined_to(has_it) && std::ranges::any_of(wrong_, in_small_sum)) {
          return Pattern{FaultKind::most_negative, fmt::format("Only sums go wrong in which {} most negative.",
                                                               which == 3   ? "both operands of a term are"
                                                               : which == 1 ? "an x is"
                                                                            : "a w is")};
        }
      }
    }
    return raw_ ? std::nullopt : output_pattern();
  }

  [[nodiscard]] std::optional<Pattern> output_pattern() const {
    if (field_ == Result::saturated)
      return Pattern{FaultKind::overflow, "The outputs are right, and only the flag 'saturated' is wrong."};
    if (!contract_[Key::shift].constant() && confined_to([](const Sample& sample) { return sample.how.shift == 0; })) {
      return Pattern{FaultKind::shift, "Only a shift of 0 goes wrong."};
    }
    const auto rest = [](const Sample& sample) {
      return sample.how.shift > 0 ? floor_mod(sample.acc * sample.how.multiplier, power_of_two(sample.how.shift)) : 0;
    };
    const auto other_neighbour = [&](const Sample& sample) {
      const Wide below =
          round_shift(sample.acc * sample.how.multiplier, sample.how.shift, Rounding::floor) + sample.how.zero_point;
      const auto gives = [&](const Wide& pre_clip) {
        return evidence_.shows(sample, {pre_clip, limit(pre_clip, sample.how)});
      };
      return rest(sample) != 0 && (gives(below) || gives(below + 1));
    };
    const auto at_limit = [&](const Sample& sample) {
      const Wide pre_clip = wanted(sample, Result::pre_clip);
      return pre_clip <= lower_limit(sample.how) || pre_clip >= upper_limit(sample.how);
    };
    const bool sums_known = evidence_.sees_raw() || !contract_.multiplies;
    const auto is_tie = [&](const Sample& sample) {
      return sample.how.shift > 0 && rest(sample) == power_of_two(sample.how.shift - 1);
    };
    if (only(other_neighbour) && confined_to(is_tie))
      return Pattern{FaultKind::rounding, "Only exact ties go wrong: they go to the other neighbour."};
    if (confined_to(at_limit) && sums_known) {
      const auto at_clamp = [](const Sample& sample) {
        const int symmetric = sample.how.overflow == Overflow::saturate_symmetric ? 1 : 0;
        return lower_limit(sample.how) > sample.how.out_min + symmetric || upper_limit(sample.how) < sample.how.out_max;
      };
      return Pattern{only(at_clamp) ? FaultKind::clamp : FaultKind::overflow,
                     "Only values on or past a limit go wrong."};
    }
    // A built-in multiplier that is a little off would look the same.
    const bool scale_known = !contract_[Key::multiplier].constant() || contract_[Key::multiplier].range.min == 1;
    if (only(other_neighbour) && sums_known && scale_known && wrong_.size() >= enough_samples) {
      return Pattern{FaultKind::rounding,
                     "Only inexact results go wrong: they go to the other neighbour, by no rule that is known."};
    }
    return std::nullopt;
  }

  [[nodiscard]] std::string errors_text() const {
    const int width = evidence_.design.binding.find(field_)->width;
    std::optional<Range> errors, values;
    Wide flipped;
    for (const Sample* sample : wrong_) {
      const Wide& got = sample->observed(field_).value();
      widen(errors, Range{error(*sample, field_), error(*sample, field_)});
      widen(values, Range{got, got});
      flipped = flipped | floor_mod(got ^ wanted(*sample, field_), power_of_two(width));
    }
    if (values->constant() && wrong_.size() >= enough_samples)
      return fmt::format("Where '{}' is wrong it is always {}", name_of(field_), values->min);
    if (flipped != 0 && bit_length(flipped) == trailing_zeros(flipped) + 1)
      return fmt::format("Only bit {} of '{}' is ever wrong", trailing_zeros(flipped), name_of(field_));
    const std::string bits =
        flipped != 0 && trailing_zeros(flipped) > 0 ? fmt::format(", in bits {} and up", trailing_zeros(flipped)) : "";
    return fmt::format("'{}' is off by {}{}", name_of(field_),
                       errors->constant() ? errors->min.str() : fmt::format("{} to {}", errors->min, errors->max),
                       bits);
  }

  const Evidence& evidence_;
  const Contract& contract_;
  bool raw_;
  Result field_ = Result::raw;  // The one that is described.
  std::vector<const Sample*> wrong_, right_;
};

}  // namespace

Scope::Scope(const Evidence& evidence, bool raw) : evidence_(evidence), raw_(raw), lanes_(evidence.contract.lanes()) {
  const Contract& contract = evidence.contract;
  for (std::size_t lane = 0; lane < evidence.tally.lane_mismatches.size(); ++lane)
    lanes_[lane] = evidence.tally.lane_mismatches[lane] > 0;
  for (const Key key : choice_keys) {
    std::set<int> modes;
    std::size_t count = 0;
    for (const Sample& sample : evidence.samples) {
      if (is_wrong(sample)) {
        modes.insert(static_cast<int>(sample.tile->at(key, sample.col)));
        ++count;
      }
    }
    if (modes.size() < contract[key].choices.size() && count >= enough_samples)
      modes_[key].assign(modes.begin(), modes.end());
  }
}

bool Scope::contains(const Sample& sample) const {
  return lanes_[evidence_.lane_of(sample)] && std::ranges::all_of(choice_keys, [&](Key key) {
           return modes_[key].empty() ||
                  std::ranges::count(modes_[key], static_cast<int>(sample.tile->at(key, sample.col))) > 0;
         });
}

std::string Scope::lanes_text() const {
  const Contract& contract = evidence_.contract;
  const auto affected = static_cast<std::size_t>(std::ranges::count(lanes_, true));
  if (affected == lanes_.size() || evidence_.tally.mismatches() < enough_samples * affected) return {};
  std::set<int> rows, cols;
  for (int lane = 0; lane < contract.lanes(); ++lane) {
    if (lanes_[lane]) {
      rows.insert(lane / contract.cols);
      cols.insert(lane % contract.cols);
    }
  }
  if (rows.size() * cols.size() != affected) return fmt::format("in {} of the {} lanes", affected, lanes_.size());
  std::vector<std::string> parts;
  if (std::ssize(rows) < contract.rows) parts.push_back(listed("row", rows));
  if (std::ssize(cols) < contract.cols) parts.push_back(listed("column", cols));
  return "in " + join(parts, " of ");
}

std::string Scope::sentence() const {
  std::vector<std::string> parts;
  if (std::string lanes = lanes_text(); !lanes.empty()) parts.push_back(std::move(lanes));
  for (const Key key : choice_keys) {
    std::vector<std::string_view> words;
    for (const int mode : modes_[key]) words.push_back(words_of(key)[mode]);
    if (!words.empty()) parts.push_back(fmt::format("with {} = {}", name_of(key), join(words, " or ")));
  }
  if (!parts.empty()) return fmt::format("It was seen only {}.", join(parts, " and "));
  return lanes_.size() > 1 && std::ranges::count(lanes_, false) == 0 ? "Every lane is affected." : "";
}

Pattern pattern_of(const Evidence& evidence, const Scope& scope, bool raw) {
  return PatternFinder(evidence, scope, raw).find();
}

std::optional<Disorder> disorder_in(const Evidence& evidence) {
  const Result result = evidence.tally.raw.mismatches > 0    ? Result::raw
                        : evidence.observed.has(Result::out) ? Result::out
                                                             : Result::pre_clip;
  if (!evidence.observed.has(result)) return std::nullopt;
  const auto digests = [&](const Results& results) {
    std::vector<std::uint64_t> values(evidence.cases.size());
    with_host(results[result].host(), [&]<class T>() {
      const std::vector<T>& column = results[result].as<T>();
      for (std::size_t i = 0; i < column.size(); ++i) {
        std::uint64_t& value = values[i / evidence.contract.lanes()];
        value = value * 0x9e3779b97f4a7c15 + static_cast<std::uint64_t>(column[i]);
      }
    });
    return values;
  };
  std::vector<std::uint64_t> got = digests(evidence.observed), wanted = digests(evidence.expected);
  constexpr int farthest = 4;
  if (got == wanted || got.size() < 8 * std::size_t{farthest}) return std::nullopt;
  for (int shift = -farthest; shift <= farthest; ++shift) {
    if (shift != 0 && std::equal(got.begin() + farthest, got.end() - farthest, wanted.begin() + farthest - shift))
      return Disorder{shift};
  }
  std::ranges::sort(got);
  std::ranges::sort(wanted);
  return got == wanted && evidence.tally.mismatches() >= enough_samples ? std::optional(Disorder{}) : std::nullopt;
}

}  // namespace bitexact
