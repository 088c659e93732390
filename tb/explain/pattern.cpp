// Each sample is reduced to a few facts about the formula's nodes: is it a tie, is it on a limit, is an operand most
// negative. A fact is called the cause if it holds for every wrong sample, and for so few right ones that this cannot
// be chance. Failing that, the errors are described, with the ranges of values outside which none was seen.
#include "tb/explain/pattern.hpp"

#include <cmath>

namespace bitexact {
namespace {

constexpr std::size_t most_notes = 3, fewest_different = 3;
constexpr int most_settings = 64;  // Of an input with so few values, any that are spared are worth telling.
constexpr int widest_range_told = 1024;
constexpr double chance = 1e-4, usual_share = 0.8;

// What is known of one sample.
struct Facts {
  const Sample* sample = nullptr;
  std::vector<Wide> values;      // Of the watched nodes.
  std::vector<bool> has_least;   // For each watched operand, whether it is most negative at some k,
  bool has_all_least = false;    // and whether all are at the same.
  bool is_small_sum = false;     // No larger than two terms can make it.
  bool is_tie = false;           // At the last rounding.
  bool gives_neighbour = false;  // The design's value is that of rounding down or up there.
  bool is_limited = false;       // On or past some limit,
  bool is_clamped = false;       // which is not that of a type.
};

bool is_most_negative_of_a_type(const Wide& value) {
  return value < 0 && trailing_zeros(value) + 1 == bit_length(value);
}

class PatternFinder {
 public:
  PatternFinder(Symptom& symptom, const Sample& example)
      : symptom_(symptom),
        model_(symptom.model),
        formula_(model_.formula),
        list_(model_.fault_list()),
        line_(*model_.lines.front()),
        sum_(list_.first_on_path(line_.node, &Signature::reduces)),
        data_(sum_.value_or(list_.main_path(line_.node).back())) {
    for (const NodeId id : list_.nodes) sort_node(id);
    const std::vector<NodeId> cone = formula_.cone({line_.node});
    std::erase_if(limits_, [&](NodeId id) { return !std::ranges::binary_search(cone, id); });
    wrong_.push_back(facts_of(example));
    for (const Sample* sample : symptom.wrong) wrong_.push_back(facts_of(*sample));
    for (const Sample* sample : symptom.right) right_.push_back(facts_of(*sample));
  }

  Pattern find() {
    if (repeats_result_before())
      return {.text = fmt::format("Where '{}' is wrong, it still has the value of the case before{}.", line_.name,
                                  conditions_text())};
    if (const auto known = known_pattern()) return *known;
    return {.text = fmt::format("No known fault predicts the wrong values. {}{}.", errors_text(), conditions_text())};
  }

 private:
  void sort_node(NodeId id) {
    const Node& node = formula_[id];
    if (node.span.constant()) return;
    const bool is_number = is_a(node, OpKind::input) && formula_.contract.domains[node.input].choices.empty();
    if (node.axes.k) {
      if (is_number && is_most_negative_of_a_type(node.span.range.min)) operands_.push_back(id);
      return;
    }
    const bool is_step = is_a(node, OpKind::line) && id != line_.node && list_.main_path(id).size() > 1;
    if (id == data_ || is_number || is_step || list_.is_given(id)) watched_.push_back(id);
    if (is_a(node, OpKind::clamp) || is_a(node, OpKind::min) || is_a(node, OpKind::max) || is_a(node, OpKind::wrap))
      limits_.push_back(id);
    if (!is_a(node, OpKind::round) && !is_a(node, OpKind::divide)) return;
    const std::vector<NodeId> earlier = formula_.cone(node.operands);
    std::erase_if(roundings_, [&](NodeId other) { return std::ranges::binary_search(earlier, other); });
    roundings_.push_back(id);
  }

  [[nodiscard]] std::vector<NodeChange> rounded_by(Rounding rule) const {
    std::vector<NodeChange> changes;
    for (const NodeId id : roundings_) {
      Node variant = formula_[id];
      variant.rounding = rule;
      changes.push_back({.node = id, .value = [variant](FaultSite& site) { return site.result_of(variant); }});
    }
    return changes;
  }

  // Not so in the arm of a choice that is not taken.
  bool is_used(const Sample& sample, NodeId id) {
    const auto results_with = [&](int value) {
      const std::vector<NodeChange> changes{{.node = id, .value = [value](FaultSite&) { return Wide{value}; }}};
      return model_.values(sample, changes);
    };
    return results_with(0) != results_with(1);
  }

  Facts facts_of(const Sample& sample) {
    Facts facts{.sample = &sample};
    const auto value = [&](NodeId id) -> const Wide& { return model_.right(sample, id).front(); };
    for (const NodeId id : watched_) facts.values.push_back(value(id));
    note_operands(sample, facts);
    if (sum_)
      facts.is_small_sum =
          magnitude(value(*sum_)) <= formula_[formula_[*sum_].operands[0]].span.range.largest_magnitude() * 2;
    if (!roundings_.empty()) {
      facts.is_tie = model_.values(sample, rounded_by(Rounding::half_up)) !=
                     model_.values(sample, rounded_by(Rounding::half_down));
      facts.gives_neighbour =
          model_.predicts(sample, rounded_by(Rounding::floor)) || model_.predicts(sample, rounded_by(Rounding::ceil));
    }
    for (const NodeId id : limits_) {
      const Node& node = formula_[id];
      // Such a limit is on a shift, say, and not on the data.
      if (list_.role(id, FaultKind::unknown) != FaultKind::unknown) continue;
      bool acts = is_a(node, OpKind::wrap) && value(id) != value(node.operands[0]);
      for (std::size_t i = 0; i < node.operands.size(); ++i)
        acts |= i != list_.main_operand(id) && value(node.operands[i]) == value(id);
      acts = acts && is_used(sample, id);
      facts.is_limited |= acts;
      facts.is_clamped |= acts && !is_a(node, OpKind::wrap) && !node.text.starts_with("saturate");
    }
    return facts;
  }

  void note_operands(const Sample& sample, Facts& facts) {
    facts.has_least.resize(operands_.size());
    for (int k = 0; k < sample.tile->terms() && !operands_.empty(); ++k) {
      bool all_are = true;
      for (std::size_t i = 0; i < operands_.size(); ++i) {
        const bool is_least = model_.right(sample, operands_[i])[k] == formula_[operands_[i]].span.range.min;
        facts.has_least[i] = facts.has_least[i] || is_least;
        all_are &= is_least;
      }
      facts.has_all_least |= all_are;
    }
  }

  template <class Holds>
  [[nodiscard]] bool all_wrong(Holds holds) const {
    return std::ranges::all_of(wrong_, holds);
  }

  template <class Holds>
  [[nodiscard]] double share_of_right(Holds holds) const {
    const auto count = static_cast<double>(std::ranges::count_if(right_, holds));
    return right_.empty() ? 1 : count / static_cast<double>(right_.size());
  }

  // Whether the fault occurs only under a condition, which is too rare for that to be chance.
  template <class Holds>
  [[nodiscard]] bool confined_to(Holds holds) const {
    return all_wrong(holds) && std::pow(share_of_right(holds), static_cast<double>(wrong_.size())) < chance;
  }

  [[nodiscard]] std::optional<Pattern> known_pattern() const {
    // Variations of one failing case share most of its values, which would make any of those look like the cause.
    std::set<Wide> different;
    for (std::size_t i = 0; i < watched_.size(); ++i) {
      if (watched_[i] != data_) continue;
      const Wide& least = formula_[data_].span.range.min;
      if (is_most_negative_of_a_type(least) && confined_to([&](const Facts& one) { return one.values[i] == least; }))
        return Pattern{.kind = FaultKind::most_negative,
                       .text = fmt::format("Only the most negative {}, {}, goes wrong.", list_.name(data_), least)};
      for (const Facts& facts : wrong_) different.insert(facts.values[i]);
    }
    if (different.size() < fewest_different) return std::nullopt;
    if (auto pattern = operand_pattern()) return pattern;
    if (line_.result == Result::saturated && symptom_.evidence.is_right(Result::out))
      return Pattern{.kind = FaultKind::overflow,
                     .text = "The outputs are right, and only the flag 'saturated' is wrong."};
    for (std::size_t i = 0; i < watched_.size(); ++i) {
      const bool is_shift = list_.role(watched_[i], FaultKind::unknown) == FaultKind::shift;
      if (is_shift && confined_to([&](const Facts& one) { return one.values[i] == 0; }))
        return Pattern{.kind = FaultKind::shift,
                       .text = fmt::format("It goes wrong only where {} is 0.", list_.name(watched_[i]))};
    }
    return conversion_pattern();
  }

  [[nodiscard]] std::optional<Pattern> operand_pattern() const {
    // A fault of large sums needs many such terms; this one shows in a small sum too.
    if (operands_.empty() || std::ranges::none_of(wrong_, &Facts::is_small_sum)) return std::nullopt;
    if (operands_.size() > 1 && confined_to(&Facts::has_all_least))
      return Pattern{.kind = FaultKind::most_negative,
                     .text = "Only sums go wrong in which every operand of a term is most negative."};
    for (std::size_t i = 0; i < operands_.size(); ++i) {
      if (!confined_to([&](const Facts& one) -> bool { return one.has_least[i]; })) continue;
      return Pattern{
          .kind = FaultKind::most_negative,
          .text = fmt::format("Only sums go wrong in which some {} is most negative.", list_.name(operands_[i]))};
    }
    return std::nullopt;
  }

  [[nodiscard]] std::optional<Pattern> conversion_pattern() const {
    if (all_wrong(&Facts::gives_neighbour) && confined_to(&Facts::is_tie))
      return Pattern{.kind = FaultKind::rounding, .text = "Only exact ties go wrong: they go to the other neighbour."};
    // A wrong sum that is not observed could look like either of the others.
    if (sum_) return std::nullopt;
    if (confined_to(&Facts::is_limited))
      return Pattern{.kind = all_wrong(&Facts::is_clamped) ? FaultKind::clamp : FaultKind::overflow,
                     .text = "Only values on or past a limit go wrong."};
    // So could a built-in factor that is a little off.
    const auto has_built_in_factor = [&](NodeId id) {
      return is_a(formula_[id], OpKind::multiply) && std::ranges::any_of(formula_[id].operands, [&](NodeId factor) {
               return formula_[factor].span.constant();
             });
    };
    if (!all_wrong(&Facts::gives_neighbour) || std::ranges::any_of(list_.nodes, has_built_in_factor) ||
        wrong_.size() < enough_samples)
      return std::nullopt;
    return Pattern{.kind = FaultKind::rounding,
                   .text = "Only inexact results go wrong: they go to the other neighbour, by no rule that is known."};
  }

  // By the share of the right samples that meet them too.
  using Conditions = std::multimap<double, std::string>;

  // The range that a value keeps to in the wrong samples or, if that is too wide to mean much, its sign.
  void add_condition(const std::string& name, const Range& possible, const std::function<Wide(const Facts&)>& value_of,
                     Conditions& ranked) const {
    std::optional<Range> seen;
    for (const Facts& facts : wrong_) widen(seen, only(value_of(facts)));
    Range range = seen.value();
    std::string text = (range.constant() ? "" : "in ") + range.str();
    const bool is_broad = range.count() * 2 > possible.count() && possible.count() > most_settings;
    if (is_broad || (range.count() > widest_range_told && !range.contains(0))) {
      if (range.contains(0)) return;
      text = range.min > 0 ? "positive" : "negative";
      range =
          range.min > 0 ? Range{1, std::max(range.max, possible.max)} : Range{std::min(range.min, possible.min), -1};
    }
    const double share = share_of_right([&](const Facts& facts) { return range.contains(value_of(facts)); });
    if (share < usual_share) ranked.emplace(share, fmt::format("{} is {}", name, text));
  }

  // Those that hold for every wrong sample and for few right ones, the rarest first.
  [[nodiscard]] std::vector<std::string> conditions() const {
    if (wrong_.size() < enough_samples) return {};
    Conditions ranked;
    for (std::size_t i = 0; i < watched_.size(); ++i) {
      const auto value = [i](const Facts& facts) { return facts.values[i]; };
      add_condition(list_.name(watched_[i]), formula_[watched_[i]].span.range, value, ranked);
    }
    const auto terms = [](const Facts& facts) { return Wide{facts.sample->tile->terms()}; };
    if (sum_) add_condition("the number of terms", formula_.contract.terms(), terms, ranked);
    std::vector<std::string> notes;
    for (const auto& [share, text] : ranked) {
      if (notes.size() < most_notes) notes.push_back(text);
    }
    return notes;
  }

  [[nodiscard]] std::string conditions_text() const {
    const std::string notes = join(conditions(), " and ");
    return notes.empty() ? "" : ", and that was seen only where " + notes;
  }

  // An output that is stuck does so too, but has only one value.
  [[nodiscard]] bool repeats_result_before() const {
    std::set<Wide> values;
    for (const Facts& facts : wrong_) {
      const Sample& at = *facts.sample;
      if (at.index == 0) continue;
      if (at.got(line_) != at.evidence->value(at.evidence->observed, line_, at.index - 1, at.row, at.col)) return false;
      values.insert(at.got(line_));
    }
    return values.size() >= fewest_different;
  }

  [[nodiscard]] std::string errors_text() const {
    const int width = symptom_.evidence.design.binding.find(line_.result)->width;
    std::optional<Range> errors, values;
    std::size_t count = 0;
    Wide flipped;
    for (const Facts& facts : wrong_) {
      const Wide got = facts.sample->got(line_);
      const Wide wanted = facts.sample->wanted(line_);
      if (got == wanted) continue;
      ++count;
      widen(errors, only(got - wanted));
      widen(values, only(got));
      flipped = flipped | floor_mod(got ^ wanted, power_of_two(width));
    }
    if (values.value().constant() && count >= enough_samples)
      return fmt::format("Where '{}' is wrong it is always {}", line_.name, values->min);
    if (flipped != 0 && bit_length(flipped) == trailing_zeros(flipped) + 1)
      return fmt::format("Only bit {} of '{}' is ever wrong", trailing_zeros(flipped), line_.name);
    const std::string bits =
        flipped != 0 && trailing_zeros(flipped) > 0 ? fmt::format(", in bits {} and up", trailing_zeros(flipped)) : "";
    const Range& off = errors.value();
    return fmt::format("'{}' is off by {}{}", line_.name,
                       off.constant() ? off.min.str() : fmt::format("{} to {}", off.min, off.max), bits);
  }

  Symptom& symptom_;
  LaneModel& model_;
  const Formula& formula_;
  const FaultList list_;
  const Line& line_;
  const std::optional<NodeId> sum_;  // One that the design does not show, or that is the wrong line itself.
  const NodeId data_;                // What the line is made from.
  std::vector<NodeId> watched_, operands_, limits_, roundings_;
  std::vector<Facts> wrong_, right_;
};

}  // namespace

Pattern pattern_of(Symptom& symptom, const Sample& example) { return PatternFinder(symptom, example).find(); }

std::optional<Disorder> disorder_in(const Evidence& evidence, const Line& line) {
  const auto by_case = [width = evidence.contract.width(line.axes)](std::size_t position) { return position / width; };
  std::vector<std::uint64_t> got = digests(evidence.observed[line.result], evidence.cases.size(), by_case);
  std::vector<std::uint64_t> wanted = digests(evidence.expected[line.result], evidence.cases.size(), by_case);
  constexpr int farthest = 4;
  if (evidence.wrong_positions(line.result).size() < enough_samples || got.size() < 8 * std::size_t{farthest})
    return std::nullopt;
  for (int shift = -farthest; shift <= farthest; ++shift) {
    if (shift != 0 && std::equal(got.begin() + farthest, got.end() - farthest, wanted.begin() + farthest - shift))
      return Disorder{.shift = shift};
  }
  std::ranges::sort(got);
  std::ranges::sort(wanted);
  return got == wanted ? std::optional(Disorder{}) : std::nullopt;
}

}  // namespace bitexact
