// The search goes from the simple to the complex, and stops at the first round in which something fits:
//
// 1. another contract, or one fault of one node;
// 2. a fault with an unknown for each lane, shift or entry;
// 3. twins: the same fault on both sides of an operator;
// 4. one fault at only one k;
// 5. a pair: one of the few faults that explain most of the wrong values, with any other;
// 6. the same, with twins in the first place.
//
// The sample that refuted one hypothesis is the first that the next one meets, so nearly all cost one evaluation.
#include "tb/explain/fit.hpp"

#include "tb/explain/place_faults.hpp"
#include "tb/support/regex.hpp"

namespace bitexact {
namespace {

constexpr std::uint64_t most_work = 20'000'000;  // Values of nodes. Counted, not timed, so that a run repeats.
constexpr std::size_t most_fits = 8, most_rivals = 2;
constexpr int most_positions = 16;
constexpr std::size_t screening_samples = 8, scoring_samples = 64, most_first_faults = 4;
constexpr std::ptrdiff_t fewest_witnesses = 3;  // That need each fault of a pair.

std::string capitalised(std::string text) {
  text.front() = static_cast<char>(std::toupper(static_cast<unsigned char>(text.front())));
  return text;
}

NodeFault both_faults(const NodeFault& a, const NodeFault& b) {
  const bool in_order = a.changes.front().node <= b.changes.front().node;
  const NodeFault& first = in_order ? a : b;
  const NodeFault& second = in_order ? b : a;
  NodeFault both{.kind = first.kind != FaultKind::unknown ? first.kind : second.kind,
                 .says = first.says + ", and " + second.says,
                 .changes = a.changes};
  std::ranges::copy(b.changes, std::back_inserter(both.changes));
  return both;
}

// So many of the samples, from all over the list.
Samples spread_of(const Samples& samples, std::size_t count) {
  Samples some;
  count = std::min(count, samples.size());
  for (std::size_t i = 0; i < count; ++i) some.push_back(samples[i * samples.size() / count]);
  return some;
}

class Fitter {
 public:
  explicit Fitter(Symptom& symptom)
      : symptom_(symptom),
        model_(symptom.model),
        formula_(model_.formula),
        list_(model_.fault_list()),
        in_scope_(symptom.wrong),
        last_work_(model_.work + most_work) {
    std::ranges::copy(symptom.right, std::back_inserter(in_scope_));
    if (const Line* raw = formula_.find(Result::raw)) before_sum_ = formula_.cone({raw->node});
  }

  std::vector<HypothesisFit> search() && {
    for (const auto round : {&Fitter::try_single_faults, &Fitter::try_solved_faults, &Fitter::try_twins,
                             &Fitter::try_one_position, &Fitter::try_pairs, &Fitter::try_twins_with_another}) {
      (this->*round)();
      if (!everywhere_.empty()) return std::move(everywhere_);
      if (!scoped_.empty()) break;
    }
    return std::move(scoped_);
  }

 private:
  [[nodiscard]] bool is_done() const { return everywhere_.size() >= most_fits || model_.work > last_work_; }

  [[nodiscard]] NodeId changed_value(const NodeChange& change) const {
    return change.operand ? formula_[change.node].operands[*change.operand] : change.node;
  }

  template <class Predicts>
  bool holds_in_scope(const Predicts& predicts) {
    const auto refuting = std::ranges::find_if_not(in_scope_, [&](const Sample* one) { return predicts(*one); });
    if (refuting == in_scope_.end()) return true;
    // A right sample refutes few, so it stays behind the wrong one at the front.
    std::rotate(in_scope_.begin() + (refuting == in_scope_.begin() ? 0 : 1), refuting, refuting + 1);
    return false;
  }

  void keep(HypothesisFit fit) {
    const auto predicts = [&](const Sample* sample) { return fit.hypothesis.predicts(*sample); };
    if (std::ranges::all_of(symptom_.elsewhere, predicts)) return everywhere_.push_back(std::move(fit));
    fit.hypothesis.keys = Value::table();
    if (scoped_.size() < most_fits) scoped_.push_back(std::move(fit));
  }

  void try_all(Hypotheses hypotheses, std::optional<Failure::Stage> stage) {
    for (Hypothesis& hypothesis : hypotheses) {
      if (!is_done() && holds_in_scope(hypothesis.predicts))
        keep({.hypothesis = std::move(hypothesis), .stage = stage});
    }
  }

  bool holds(NodeChanges changes) {
    return !is_done() && holds_in_scope([&](const Sample& sample) { return model_.predicts(sample, changes); });
  }

  void keep_fault(const NodeFault& fault, bool is_pair = false) {
    const auto predicts = [&model = model_, changes = fault.changes](const Sample& sample) {
      return model.predicts(sample, changes);
    };
    std::set<NodeId> blamed;
    for (const NodeChange& change : fault.changes) blamed.insert(changed_value(change));
    // The port of an earlier line has shown the value that this fault changes.
    const bool is_after_port =
        fault.changes.size() == 1 && !fault.changes[0].operand && list_.is_given(*blamed.begin());
    const std::string says = is_after_port ? "After its port, " + fault.says : capitalised(fault.says);
    keep({.hypothesis = {.kind = fault.kind, .says = says, .predicts = predicts},
          .changes = fault.changes,
          .blamed = blamed,
          .stage = stage_of(fault),
          .is_pair = is_pair});
  }

  void try_fault(const NodeFault& fault, bool is_pair = false) {
    if (holds(fault.changes)) keep_fault(fault, is_pair);
  }

  // What befalls the finished sum may as well befall the conversion's copy of it.
  [[nodiscard]] std::optional<Failure::Stage> stage_of(const NodeFault& fault) const {
    if (before_sum_.empty() || fault.changes.empty()) return std::nullopt;
    const NodeChange& first = fault.changes.front();
    const bool is_of_whole_sum = first.node == formula_[before_sum_.back()].operands[0] && !first.operand;
    if (is_of_whole_sum && fault.changes.size() == 1 && fault.kind != FaultKind::stale_accumulator) return std::nullopt;
    return std::ranges::binary_search(before_sum_, first.node) ? Failure::Stage::raw : Failure::Stage::output;
  }

  // `a != b` is the negation of a comparison that has the same text, so all that is said of that one reads as its
  // opposite.
  void drop_misnamed_faults() {
    std::set<NodeId> negated;
    for (const NodeId id : list_.nodes) {
      for (const NodeId operand : formula_[id].operands) {
        const Node& inner = formula_[operand];
        if ((is_a(inner, OpKind::equal) || is_a(inner, OpKind::less)) && !is_a(formula_[id], OpKind::line) &&
            inner.text == formula_[id].text)
          negated.insert(operand);
      }
    }
    std::erase_if(list_.all,
                  [&](const NodeFault& fault) { return negated.contains(changed_value(fault.changes.front())); });
  }

  void try_single_faults() {
    const Evidence& evidence = symptom_.evidence;
    const Line& line = *model_.lines.front();
    if (evidence.contract.is_standard()) {
      if (evidence.contract.multiplies && (line.is_raw_stage || !evidence.sees_raw()))
        try_all(other_sum_contracts(evidence), Failure::Stage::raw);
      if (!line.is_raw_stage) try_all(other_conversion_contracts(evidence), Failure::Stage::output);
    }
    const NodeFault narrow_port{.kind = list_.width_kind(line.node),
                                .says = fmt::format("the port of '{}' is too narrow for its values", line.name)};
    // Every fault that does nothing would fit as well.
    if (holds(narrow_port.changes)) return keep_fault(narrow_port);
    list_faults(list_);
    add_place_faults(symptom_, list_);
    drop_misnamed_faults();
    for (const NodeFault& fault : list_.all) try_fault(fault);
  }

  void try_solved_faults() {
    if (auto crossed = crossed_lanes(symptom_.evidence, *model_.lines.front())) try_all({std::move(*crossed)}, {});
    if (!everywhere_.empty() || is_done()) return;
    FaultList solved = model_.fault_list();
    add_solved_faults(symptom_, solved);
    for (const NodeFault& fault : solved.all) try_fault(fault);
  }

  // Two faults are the same if their sentences differ only in the names.
  void try_twins_at(NodeId a, NodeId b) {
    if (a == b || formula_[a].op != formula_[b].op) return;
    static const Regex name("'[^']*'");
    std::multimap<std::string, const NodeFault*> of_a;
    for (const NodeFault& fault : list_.all) {
      if (fault.changes.front().node == a) of_a.emplace(name.replace(fault.says, ""), &fault);
    }
    for (const NodeFault& fault : list_.all) {
      if (fault.changes.front().node != b) continue;
      const auto [from, to] = of_a.equal_range(name.replace(fault.says, ""));
      for (auto twin = from; twin != to; ++twin) {
        twins_.push_back(both_faults(*twin->second, fault));
        try_fault(twins_.back(), /*is_pair=*/true);
      }
    }
    for (std::size_t i = 0; i < formula_[a].operands.size() && !is_a(formula_[a], OpKind::line) && !is_done(); ++i)
      try_twins_at(formula_[a].operands[i], formula_[b].operands[i]);
  }

  void try_twins() {
    for (const NodeId id : list_.nodes) {
      const std::vector<NodeId>& operands = formula_[id].operands;
      if (operands.size() == 2 && !is_done()) try_twins_at(operands[0], operands[1]);
    }
  }

  // One multiplier of several has the fault.
  void try_one_position() {
    const Contract& contract = list_.contract;
    const bool by_beat = contract.terms_per_beat > 1 && contract.terms_per_beat < contract.max_terms();
    const int period = by_beat ? contract.terms_per_beat : contract.max_terms();
    for (int at = 0; at < std::min(period, most_positions) && period > 1; ++at) {
      for (const NodeFault& fault : list_.all) {
        const NodeChange& change = fault.changes.front();
        if (fault.changes.size() > 1 || !formula_[changed_value(change)].axes.k) continue;
        NodeFault confined{.kind = fault.kind, .changes = fault.changes};
        confined.changes.front().value = [value = change.value, at, period](FaultSite& site) {
          return static_cast<int>(site.k) % period == at ? value(site) : site.right();
        };
        if (!holds(confined.changes)) continue;
        confined.says = by_beat ? fmt::format("in lane {} of each beat alone, {}", at, fault.says)
                                : fmt::format("at k = {} alone, {}", at, fault.says);
        keep_fault(confined);
      }
    }
  }

  // The faults that mend the most wrong samples, less the right ones that they break. Of those that predict the same
  // samples, only the first.
  std::vector<const NodeFault*> likely_first_faults(const std::vector<NodeFault>& all) {
    std::vector<bool> mends_any(all.size());
    for (const Sample* sample : spread_of(symptom_.wrong, screening_samples)) {
      for (std::size_t i = 0; i < all.size() && !is_done(); ++i)
        mends_any[i] = mends_any[i] || model_.predicts(*sample, all[i].changes);
    }
    Samples scored = spread_of(symptom_.wrong, scoring_samples);
    const std::ptrdiff_t wrong = std::ssize(scored);
    std::ranges::copy(spread_of(symptom_.right, scoring_samples), std::back_inserter(scored));
    std::set<std::vector<bool>> seen;
    std::multimap<std::ptrdiff_t, const NodeFault*, std::greater<>> ranked;
    for (std::size_t i = 0; i < all.size() && !is_done(); ++i) {
      if (!mends_any[i]) continue;
      std::vector<bool> predicted;
      for (const Sample* sample : scored) predicted.push_back(model_.predicts(*sample, all[i].changes));
      const std::ptrdiff_t score = std::count(predicted.begin(), predicted.begin() + wrong, true) -
                                   std::count(predicted.begin() + wrong, predicted.end(), false);
      if (score > 0 && seen.insert(predicted).second) ranked.emplace(score, &all[i]);
    }
    std::vector<const NodeFault*> faults;
    for (const auto& [score, fault] : ranked) {
      if (faults.size() < most_first_faults) faults.push_back(fault);
    }
    return faults;
  }

  bool falls_short(const NodeFault& fault) {
    return std::ranges::count_if(in_scope_, [&](const Sample* sample) {
             return !model_.predicts(*sample, fault.changes);
           }) >= fewest_witnesses;
  }

  void try_pairs() { try_pairs_with(list_.all); }

  // In Verilog one unsigned operand makes both unsigned, and their product may then overflow.
  void try_twins_with_another() { try_pairs_with(twins_); }

  void try_pairs_with(const std::vector<NodeFault>& firsts) {
    for (const NodeFault* first : likely_first_faults(firsts)) {
      if (!everywhere_.empty() || is_done()) return;
      if (!falls_short(*first)) continue;
      std::ranges::stable_partition(in_scope_,
                                    [&](const Sample* one) { return !model_.predicts(*one, first->changes); });
      std::vector<NodeChange> changes = first->changes;
      for (const NodeFault& second : list_.all) {
        changes.resize(first->changes.size());
        std::ranges::copy(second.changes, std::back_inserter(changes));
        if (holds(changes) && falls_short(second)) keep_fault(both_faults(*first, second), /*is_pair=*/true);
      }
    }
  }

  Symptom& symptom_;
  LaneModel& model_;
  const Formula& formula_;
  FaultList list_;
  std::vector<NodeFault> twins_;
  Samples in_scope_;
  const std::uint64_t last_work_;
  std::vector<NodeId> before_sum_;  // The line `raw` is the last.
  // Those that hold in every lane and mode, and those that hold only where values are wrong.
  std::vector<HypothesisFit> everywhere_, scoped_;
};

// Whether a fault of nodes says no more than another fit. Beside a contract, only another sort of fault is news.
bool rewords(const HypothesisFit& fault, const HypothesisFit& other) {
  const FaultKind kind = fault.hypothesis.kind;
  const FaultKind other_kind = other.hypothesis.kind;
  if (fault.hypothesis.says == other.hypothesis.says) return true;
  if (!other.changes.empty()) return kind == other_kind && fault.blamed == other.blamed;
  const auto sort_of = [](FaultKind one) { return one == FaultKind::recipe ? FaultKind::rounding : one; };
  return kind == FaultKind::unknown || sort_of(kind) == sort_of(other_kind);
}

}  // namespace

std::vector<HypothesisFit> fitting_hypotheses(Symptom& symptom) { return Fitter(symptom).search(); }

std::vector<std::string> rivals_of_first(const std::vector<HypothesisFit>& fits) {
  std::vector<const HypothesisFit*> named{&fits.front()};
  std::vector<std::string> sentences;
  for (const HypothesisFit& fit : fits) {
    if (sentences.size() == most_rivals || fit.changes.empty()) continue;  // `identify` lists other contracts.
    if (std::ranges::any_of(named, [&](const HypothesisFit* other) { return rewords(fit, *other); })) continue;
    named.push_back(&fit);
    sentences.push_back(fit.hypothesis.says);
  }
  return sentences;
}

}  // namespace bitexact
