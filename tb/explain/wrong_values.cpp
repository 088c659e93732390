// The design is given thousands of cases around the failing ones, and hypotheses are fitted to what comes of them. One
// that fits is named only if it also predicts the example that the report quotes. Where a contract may say the same,
// its keys are completed until a fresh run passes. If nothing fits, what the wrong values have in common is told.
#include "tb/explain/wrong_values.hpp"

#include "tb/explain/binding_text.hpp"
#include "tb/explain/experiments.hpp"
#include "tb/explain/fit.hpp"
#include "tb/explain/identify.hpp"
#include "tb/explain/pattern.hpp"
#include "tb/explain/shrink.hpp"

namespace bitexact {
namespace {

constexpr int most_contract_changes = 4;
constexpr std::size_t most_cases_varied = 8, other_examples_tried = 8;

// Several changes of keys may together do what a fault of these kinds does.
bool may_be_a_contract(const HypothesisFit& fit) {
  constexpr std::array kinds{FaultKind::overflow, FaultKind::acc_width, FaultKind::signedness, FaultKind::shift,
                             FaultKind::unknown};
  return fit.is_pair || std::ranges::count(kinds, fit.hypothesis.kind) > 0;
}

class ValueExplainer {
 public:
  ValueExplainer(Exhibit& exhibit, const DiagnosisOptions& options)
      : exhibit_(exhibit),
        design_(exhibit.design),
        contract_(design_.contract),
        options_(options),
        player_(design_, exhibit.model),
        line_(*contract_.formula->find(exhibit.outcome.mismatch.value().result)),
        failing_(failing_cases()) {}

  ValueExplanation run() && {
    const Sample* example = example_of(exhibit_.scenario);
    const auto evidence = Evidence::gather(design_, exhibit_.model, failing_, options_.seed);
    if (example == nullptr || !evidence || evidence->wrong_positions(line_.result).empty())
      return {.before = experiments()};
    if (const auto disorder = disorder_in(*evidence, line_)) return explained(*disorder);

    Symptom symptom(*evidence, *example, line_);
    if (symptom.wrong.empty()) return {.before = experiments()};
    std::vector<HypothesisFit> fits = fitting_hypotheses(symptom);
    drop_chance_fits(symptom, fits);
    keep_those_that_explain(symptom, *example, fits);
    if (!fits.empty()) adopt(fits, *evidence);
    fit_other_contract(fits.empty() ? nullptr : &fits.front());
    if (result_.is_guess) {
      const Pattern pattern = pattern_of(symptom, *example);
      result_.kind = pattern.kind;
      result_.before = sentences({experiments(), pattern.text});
      result_.outlasts_power_up = outlasts_power_up(*evidence);
    }
    const bool sums_right = contract_.multiplies && evidence->is_right(Result::raw);
    const bool outputs_right =
        contract_.has_keys() && line_.result == Result::pre_clip && evidence->is_right(Result::out);
    result_.before =
        sentences({sums_right ? "Sums are right." : "",
                   outputs_right ? "Outputs are right, so this is only in what the port for pre_clip shows." : "",
                   result_.before});
    const std::string scope = symptom.scope_sentence();
    result_.after = sentences({scope, result_.after, caveat_});
    for (ValueExplanation& side : result_.by_stage) side.after = sentences({scope, side.after, caveat_});
    return std::move(result_);
  }

 private:
  // With past(), a case is nothing without those before it.
  [[nodiscard]] std::vector<Case> failing_cases() const {
    const std::vector<Case>& cases = exhibit_.failing_segment().cases;
    if (cases.size() <= most_cases_varied) return cases;
    const auto end = cases.begin() + static_cast<std::ptrdiff_t>(exhibit_.outcome.mismatch.value().index) + 1;
    const std::ptrdiff_t count = contract_.formula->has_history() ? contract_.max_terms() : 1;
    return {end - std::min(count, end - cases.begin()), end};
  }

  [[nodiscard]] std::string experiments() const {
    return sentences(
        {junk_sentence(exhibit_), company_sentence(exhibit_), length_sentence(exhibit_), term_sentence(exhibit_)});
  }

  // A design that uses a stale value shows what it powered up with in its first case, though no reset would mend it.
  bool outlasts_power_up(const Evidence& evidence) {
    const std::vector<std::size_t> wrong = evidence.wrong_positions(line_.result);
    for (const int seed : {power_up_ones, exhibit_.scenario.power_up}) {
      player_.bench.power_up(seed);
      if (player_.play(Segment{.cases = evidence.cases}, false).fault) return false;
      const auto same = std::ranges::count_if(wrong, [&](std::size_t position) {
        return player_.observed[line_.result][position] == evidence.observed[line_.result][position];
      });
      if (10 * same < 9 * std::ssize(wrong)) return false;
    }
    return true;
  }

  static ValueExplanation explained(const Disorder& disorder) {
    if (!disorder.shift) {
      return {.kind = FaultKind::handshake,
              .before = "The results are right, but they come out in another order than their cases went in.",
              .is_guess = false};
    }
    return {.kind = FaultKind::latency,
            .stage = Failure::Stage::protocol,
            .before = fmt::format("The results are right, but each comes {} too {}.",
                                  counted(std::abs(*disorder.shift), "case"), *disorder.shift > 0 ? "late" : "early"),
            .is_guess = false};
  }

  // The first wrong value of a scenario, if it is of the line in question.
  const Sample* example_of(const Scenario& scenario) {
    outcome_ = player_.play(scenario);
    if (!outcome_.mismatch || outcome_.mismatch->result != line_.result) return nullptr;
    const std::vector<Case>& cases = scenario.segments[outcome_.segment].cases;
    examples_.push_back(Evidence::of_one_value(design_, cases, player_, *outcome_.mismatch));
    return &examples_.back()->samples.front();
  }

  // Many faults predict a result that never changes, or a flag: neither tells which of them the design has.
  void drop_chance_fits(const Symptom& symptom, std::vector<HypothesisFit>& fits) const {
    const auto is_same = [&](const Sample* one) { return one->got(line_) == symptom.wrong.front()->got(line_); };
    const bool is_stuck = std::ranges::all_of(symptom.wrong, is_same) && std::ranges::all_of(symptom.right, is_same);
    if (is_stuck && fits.size() > 1 && fits.front().hypothesis.kind == FaultKind::unknown) fits.clear();
    if (!contract_.has_keys() || line_.result != Result::saturated || !symptom.evidence.is_right(Result::out)) return;
    const NodeId out = contract_.formula->find(Result::out)->node;
    std::erase_if(fits, [&](const HypothesisFit& fit) {
      const FaultKind kind = fit.hypothesis.kind;
      return kind != FaultKind::overflow && kind != FaultKind::clamp && !fit.changes.empty() &&
             fit.changes.front().node > out;
    });
  }

  // Leaves the fits that predict the example, unless there are none.
  static bool narrow_to(const Symptom& symptom, const Sample* example, std::vector<HypothesisFit>& fits) {
    if (example == nullptr || !symptom.is_in_scope(*example)) return false;
    const auto fails = [&](const HypothesisFit& fit) { return !fit.hypothesis.predicts(*example); };
    if (std::ranges::all_of(fits, fails)) return false;
    std::erase_if(fits, fails);
    return true;
  }

  bool exhibit_instead(const Symptom& symptom, const Scenario& scenario, std::vector<HypothesisFit>& fits) {
    if (!narrow_to(symptom, example_of(scenario), fits)) return false;
    exhibit_.scenario = scenario;
    exhibit_.outcome = outcome_;
    return true;
  }

  // A fault may predict thousands of values and not the example, which has another past. Then either a case that it
  // does predict becomes the example, or the fault is not named.
  void keep_those_that_explain(const Symptom& symptom, const Sample& example, std::vector<HypothesisFit>& fits) {
    if (fits.empty() || narrow_to(symptom, &example, fits)) return;
    Scenario trial = exhibit_.scenario;
    trial.power_up = power_up_zeros;
    if (options_.shrink && exhibit_instead(symptom, trial, fits)) {
      caveat_ = "From another power-up the same case gives another wrong value.";
      return;
    }
    for (std::size_t i = 0; i < std::min(symptom.wrong.size(), other_examples_tried) && options_.shrink; ++i) {
      const Sample& sample = *symptom.wrong[i];
      const Case* first = sample.tile - std::min(sample.index, i % 2);  // Every other one after the case before it.
      trial.segments = {{.cases = {first, sample.tile + 1}}};
      if (!exhibit_instead(symptom, trial, fits)) continue;
      exhibit_instead(symptom, shrink(player_, trial, exhibit_.outcome), fits);
      caveat_ = "The case that failed first does not fit this, so there may be a second fault.";
      return;
    }
    fits.clear();
  }

  void adopt(const std::vector<HypothesisFit>& fits, const Evidence& evidence) {
    result_ = explained(fits);
    if (!contract_.multiplies || evidence.sees_raw()) return;
    const auto is_of_first_stage = [&](const HypothesisFit& fit) { return fit.stage == fits.front().stage; };
    if (std::ranges::all_of(fits, is_of_first_stage)) {
      result_.stage = fits.front().stage;
      return;
    }
    for (const Failure::Stage stage : {Failure::Stage::raw, Failure::Stage::output}) {
      std::vector<HypothesisFit> on_side = fits;
      std::erase_if(on_side, [&](const HypothesisFit& fit) { return fit.stage.value_or(stage) != stage; });
      if (on_side.empty()) continue;
      ValueExplanation side = explained(on_side);
      side.stage = stage;
      result_.by_stage.push_back(std::move(side));
    }
  }

  [[nodiscard]] ValueExplanation explained(const std::vector<HypothesisFit>& fits) const {
    const HypothesisFit& best = fits.front();
    const Hypothesis& hypothesis = best.hypothesis;
    const bool is_of_conversion = !hypothesis.keys.entries().empty() && best.stage == Failure::Stage::output;
    ValueExplanation found{.kind = hypothesis.kind,
                           .before = hypothesis.says + (is_of_conversion ? contrast(hypothesis.kind) : "") + ".",
                           .is_guess = false};
    for (const std::string& rival : rivals_of_first(fits))
      found.after = sentences({found.after, fmt::format("This fits as well: {}.", rival)});
    return found;
  }

  // What the contract says instead, where that is one word.
  [[nodiscard]] std::string contrast(FaultKind kind) const {
    Key named = Key::overflow;
    if (kind == FaultKind::rounding || kind == FaultKind::recipe) {
      if (!contract_[kind == FaultKind::rounding ? Key::rounding : Key::recipe].constant()) return {};
      named = contract_[Key::recipe].allows(static_cast<int>(Recipe::exact)) ? Key::rounding : Key::recipe;
    } else if (kind != FaultKind::overflow) {
      return {};
    }
    if (!contract_[named].constant()) return {};
    return fmt::format("; the contract says {}", words_of(named)[contract_[named].choices[0]]);
  }

  // A contract that fits the evidence may still need a further change for fresh cases, such as a wider sum. And several
  // changes together may do what no one hypothesis does.
  void fit_other_contract(const HypothesisFit* best) {
    Value keys = best != nullptr ? best->hypothesis.keys : Value::table();
    const bool has_keys = !keys.entries().empty();
    if (!contract_.is_standard() || (best != nullptr && !has_keys && !may_be_a_contract(*best))) return;
    const auto changed = has_keys ? with_keys(design_, keys) : design_;
    if (!changed) return;
    const Identity identity = fit_contract(*changed, exhibit_.model, has_keys ? std::vector<Case>() : failing_,
                                           options_.seed, most_contract_changes - (has_keys ? 1 : 0), options_.stalls);
    if (!identity.passes) return;
    merge_keys(keys, identity.keys);
    if (best == nullptr && (identity.kinds.empty() || fails_under(identity.design))) return;
    result_.behaves_as = keys;
    if (best != nullptr) return;
    result_.kind = identity.kinds.front();
    result_.before = join(identity.sentences, ". ") + ".";
    result_.is_guess = false;
  }

  // Of the exhibit, if the other contract has its cases.
  [[nodiscard]] bool fails_under(const Design& other) const {
    for (const Segment& segment : exhibit_.scenario.segments) {
      if (std::ranges::any_of(segment.cases,
                              [&](const Case& tile) { return misfit_input(other.contract, tile).has_value(); }))
        return false;
    }
    return Player(other, exhibit_.model).play(exhibit_.scenario).failed();
  }

  Exhibit& exhibit_;
  const Design& design_;
  const Contract& contract_;
  const DiagnosisOptions& options_;
  Player player_;
  Outcome outcome_;  // Of the last example.
  const Line& line_;
  const std::vector<Case> failing_;
  std::vector<std::unique_ptr<Evidence>> examples_;
  ValueExplanation result_;
  std::string caveat_;
};

}  // namespace

ValueExplanation explain_wrong_value(Exhibit& exhibit, const DiagnosisOptions& options) {
  return ValueExplainer(exhibit, options).run();
}

}  // namespace bitexact
