#include "tb/explain/identify.hpp"

#include "golden/width.hpp"
#include "tb/explain/binding_text.hpp"
#include "tb/explain/latencies.hpp"
#include "tb/explain/probes.hpp"

namespace bitexact {
namespace {

constexpr std::size_t samples_scored = 160;  // Of the wrong ones, and of the right ones.

struct Stages {
  bool sums = false, conversions = false;
};

// Those that keys can say.
Hypotheses other_contracts(const Evidence& evidence, Stages of) {
  Hypotheses list = of.conversions && evidence.contract.out ? other_conversion_contracts(evidence) : Hypotheses();
  if (of.sums && evidence.contract.multiplies)
    std::ranges::move(other_sum_contracts(evidence), std::back_inserter(list));
  std::erase_if(list, [](const Hypothesis& hypothesis) { return hypothesis.keys.entries().empty(); });
  return list;
}

bool predicts_all(const Hypothesis& hypothesis, const Evidence& evidence) {
  return std::ranges::all_of(evidence.samples, std::cref(hypothesis.predicts));
}

struct ContractChange {
  Hypothesis hypothesis;
  Design design;  // With it made.
};

// The first change that mends every sample, of those that the ports allow. If there is none, the one that mends the
// most, less those that it breaks. Wrong sums come first, since the outputs are judged on them.
std::optional<ContractChange> best_change(const Evidence& evidence) {
  const bool raw = evidence.tally.raw.mismatches > 0;
  Hypotheses candidates = other_contracts(evidence, {.sums = raw || !evidence.sees_raw(), .conversions = !raw});
  for (const Hypothesis& candidate : candidates) {
    if (!predicts_all(candidate, evidence)) continue;
    if (auto changed = with_keys(evidence.design, candidate.keys))
      return ContractChange{.hypothesis = candidate, .design = std::move(*changed)};
  }
  std::vector<const Sample*> wrong, right;
  for (const Sample& sample : evidence.samples) {
    const bool is_wrong = raw ? sample.wrong_raw : sample.wrong_output;
    (is_wrong ? wrong : right).push_back(&sample);
  }
  // Each scored sample stands for as many lanes as it was drawn from.
  const auto mismatches = static_cast<double>(raw ? evidence.tally.raw.mismatches : evidence.tally.out.mismatches);
  wrong.resize(std::min(wrong.size(), samples_scored));
  right.resize(std::min(right.size(), samples_scored));
  const double gain = mismatches / static_cast<double>(wrong.size());
  const double loss = (static_cast<double>(evidence.cases.size()) * evidence.contract.lanes() - mismatches) /
                      static_cast<double>(std::max<std::size_t>(right.size(), 1));
  std::optional<ContractChange> best;
  double best_score = 0;
  for (Hypothesis& candidate : candidates) {
    double score = mismatches;
    for (std::size_t i = 0; i < samples_scored && score > best_score; ++i) {
      if (i < right.size() && !candidate.predicts(*right[i])) score -= loss;
      if (i < wrong.size() && !candidate.predicts(*wrong[i])) score -= gain;
    }
    if (score < best_score + gain / 2) continue;
    if (auto changed = with_keys(evidence.design, candidate.keys)) {
      best = ContractChange{.hypothesis = std::move(candidate), .design = std::move(*changed)};
      best_score = score;
    }
  }
  return best;
}

// A sum that seems to wrap may only have the other sign. The same bits then come out, and that says more.
Identity with_true_sums(Identity identity, const ModelInterface& model, std::uint64_t seed) {
  if (identity.keys.find("acc_overflow") == nullptr) return identity;
  const Format stated = identity.design.contract[Key::acc].format;
  const Format other{stated.bits, !stated.is_signed};
  const Value keys = Value::table({{"acc", other.name()}, {"acc_overflow", "never"}});
  std::optional<Design> changed = with_keys(identity.design, keys);
  if (!changed || first_failure(*changed, model, seed)) return identity;
  identity.design = std::move(*changed);
  merge_keys(identity.keys, keys);
  return identity;
}

bool expects_one_output(const Evidence& evidence) {
  if (!evidence.observed.has(Result::out)) return false;
  const Column& outputs = evidence.expected[Result::out];
  for (std::size_t i = 1; i < outputs.size(); ++i) {
    if (outputs[i] != outputs[0]) return false;
  }
  return true;
}

// Whether `other`, which these keys make of the contract, asks the same in every case: only its accumulator differs,
// and that has lost no bit that a sum can reach. A running sum lies between the bias and some whole sum.
bool is_same_but_for_spare_bits(const Contract& contract, const Contract& other, const Value& keys) {
  const auto is_of_accumulator = [](const Value& entry) { return entry.key == "acc" || entry.key == "acc_overflow"; };
  if (!std::ranges::all_of(keys.entries(), is_of_accumulator)) return false;
  const Domain& stated = contract[Key::acc];
  const Domain& acc = other[Key::acc];
  return acc.format.is_signed == stated.format.is_signed && stated.range.contains(acc.range) &&
         acc.range.contains(contract[Key::bias].range) && acc.range.contains(sum_width(contract).sums);
}

}  // namespace

std::optional<Design> with_keys(const Design& design, const Value& keys) {
  std::vector<std::string> settings;
  for (const Value& entry : keys.entries()) settings.push_back(entry.key + "=" + to_toml(entry));
  try {
    return with_contract(design, settings);
  } catch (const InputError&) {
    return std::nullopt;
  }
}

Identity fit_contract(const Design& design, const ModelInterface& model, std::vector<Case> failing, std::uint64_t seed,
                      int most_changes, std::optional<int> stalls) {
  Identity identity{.design = design};
  for (int round = 0; round < 2 * most_changes; ++round) {
    if (failing.empty()) {
      auto failure = first_failure(identity.design, model, seed + 1000 + round, stalls);
      identity.passes = !failure;
      if (!failure || std::ssize(identity.kinds) == most_changes) break;
      failing = std::move(failure->cases);
    }
    auto evidence = Evidence::gather(identity.design, model, std::exchange(failing, {}), seed + round);
    auto change = evidence && evidence->tally.mismatches() > 0 ? best_change(*evidence) : std::nullopt;
    if (!change) break;
    merge_keys(identity.keys, change->hypothesis.keys);
    identity.kinds.push_back(change->hypothesis.kind);
    identity.sentences.push_back(change->hypothesis.says);
    identity.design = std::move(change->design);
  }
  return identity;
}

Identity identify(const Design& design, const ModelInterface& model, std::uint64_t seed) {
  constexpr int most_changes = 12;
  const Design moved = at_steady_latencies(design, model, seed);
  Identity identity = fit_contract(moved, model, {}, seed, most_changes);
  if (identity.passes && identity.kinds.empty()) return identity;
  const auto evidence = Evidence::gather(identity.design, model, {}, seed);
  // Limits that leave one value would fit a design that is stuck, or that is read while it idles.
  if (evidence && expects_one_output(*evidence)) return {.design = moved};
  if (identity.passes) return with_true_sums(std::move(identity), model, seed);
  // Some change always mends a few samples, but a contract that leaves most of them wrong is near to nothing.
  const bool is_near = evidence && 2 * evidence->tally.mismatches() < evidence->cases.size() * design.contract.lanes();
  return is_near ? identity : Identity{.design = moved};
}

std::vector<Value> indistinguishable(const Design& design, const ModelInterface& model, std::uint64_t seed) {
  const auto evidence = Evidence::gather(design, model, {}, seed);
  std::vector<Value> others;
  if (!evidence) return others;
  const bool converts = evidence->observed.has(Result::out) || evidence->observed.has(Result::pre_clip);
  for (const Hypothesis& candidate : other_contracts(*evidence, {.sums = true, .conversions = converts})) {
    const bool known =
        std::ranges::any_of(others, [&](const Value& keys) { return to_toml(keys) == to_toml(candidate.keys); });
    if (known || !predicts_all(candidate, *evidence)) continue;
    const auto other = with_keys(design, candidate.keys);
    if (!other) continue;
    // The same bits on a port may mean another value under the other contract, so the design is run under it too.
    if (!is_same_but_for_spare_bits(design.contract, other->contract, candidate.keys)) {
      const auto trial = Evidence::gather(*other, model, {}, seed);
      if (!trial || trial->tally.mismatches() > 0) continue;
    }
    others.push_back(candidate.keys);
  }
  return others;
}

}  // namespace bitexact
