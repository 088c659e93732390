#include "tb/explain/identify.hpp"

#include "tb/explain/binding_text.hpp"
#include "tb/run/plan.hpp"

namespace bitexact {
namespace {

constexpr int longest_latency_tried = 64;
constexpr std::size_t samples_scored = 160;  // Of the wrong ones, and of the right ones.

Hypotheses other_contracts(const Evidence& evidence, bool sums, bool conversions) {
  Hypotheses list = conversions && evidence.contract.out ? other_conversion_contracts(evidence) : Hypotheses();
  if (sums && evidence.contract.multiplies) std::ranges::move(other_sum_contracts(evidence), std::back_inserter(list));
  std::erase_if(list, [](const Hypothesis& hypothesis) { return hypothesis.keys.entries().empty(); });
  return list;
}

// The change that mends the most samples, less those that it breaks, and that the ports allow.
std::optional<std::pair<Hypothesis, Design>> best_change(const Evidence& evidence) {
  const bool raw = evidence.tally.raw.mismatches > 0;
  Hypotheses candidates = other_contracts(evidence, raw || !evidence.sees_raw(), !raw);
  for (const Hypothesis& candidate : candidates) {
    if (!std::ranges::all_of(evidence.samples, std::cref(candidate.predicts))) continue;
    if (auto changed = with_keys(evidence.design, candidate.keys)) return std::pair(candidate, std::move(*changed));
  }
  std::vector<const Sample*> wrong, right;
  for (const Sample& sample : evidence.samples)
    ((raw ? sample.wrong_raw : sample.wrong_output) ? wrong : right).push_back(&sample);
  // Each scored sample stands for as many lanes as it was drawn from.
  const auto mismatches = static_cast<double>(raw ? evidence.tally.raw.mismatches : evidence.tally.out.mismatches);
  wrong.resize(std::min(wrong.size(), samples_scored));
  right.resize(std::min(right.size(), samples_scored));
  const double gain = mismatches / static_cast<double>(wrong.size());
  const double loss = (static_cast<double>(evidence.cases.size()) * evidence.contract.lanes() - mismatches) /
                      static_cast<double>(std::max<std::size_t>(right.size(), 1));
  std::optional<std::pair<Hypothesis, Design>> best;
  double best_score = 0;
  for (Hypothesis& candidate : candidates) {
    double score = mismatches;
    for (std::size_t i = 0; i < samples_scored && score > best_score; ++i) {
      if (i < right.size() && !candidate.predicts(*right[i])) score -= loss;
      if (i < wrong.size() && !candidate.predicts(*wrong[i])) score -= gain;
    }
    if (score < best_score + gain / 2) continue;
    if (auto changed = with_keys(evidence.design, candidate.keys)) {
      best.emplace(std::move(candidate), std::move(*changed));
      best_score = score;
    }
  }
  return best;
}

// Sampled at the right time, a case gives the same whatever comes before and after it, and different cases differ.
bool is_steady(const Design& design, const ModelInterface& model, Segment segment) {
  Player player(design, model);
  std::array<std::vector<std::vector<Wide>>, 2> runs;
  for (auto& results : runs) {
    if (player.play({0, {segment}}).fault) return false;
    results.resize(segment.cases.size());
    for (const Result result : all_results) {
      for (std::size_t i = 0; player.observed.has(result) && i < player.observed[result].size(); ++i)
        results[i / design.contract.lanes()].push_back(player.observed[result][i]);
    }
    std::ranges::reverse(segment.cases);
  }
  std::ranges::reverse(runs[1]);
  return runs[0] == runs[1] && std::ranges::count(runs[0], runs[0].front()) < std::ssize(runs[0]);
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
  for (const Value& entry : keys.entries()) identity.keys.set(entry.key, entry);
  return identity;
}

}  // namespace

std::vector<Latencies> other_latencies(const Design& design) {
  Latencies declared;
  for (const Channel& output : design.binding.outputs) declared.push_back(output.latency);
  std::vector<Latencies> list;
  const int longest = std::ranges::max(declared).value_or(-1);
  for (int moved = -1; moved < std::ssize(declared) && longest >= 0 && design.binding.clock; ++moved) {
    for (int step = -std::min(longest, 4 * longest_latency_tried); step <= longest_latency_tried; ++step) {
      Latencies latencies = declared;
      for (int i = 0; i < std::ssize(latencies); ++i) {
        if (latencies[i] && (moved < 0 || moved == i)) *latencies[i] += step;
      }
      const bool possible =
          std::ranges::all_of(latencies, [](std::optional<int> latency) { return latency.value_or(0) >= 0; });
      if (possible && latencies != declared && std::ranges::count(list, latencies) == 0) list.push_back(latencies);
    }
  }
  return list;
}

Segment random_segment(const Design& design, std::uint64_t seed) {
  constexpr std::size_t count = 24;
  Batch batch(design.contract, host_for(design));
  Random random(seed);
  const std::size_t history = design.contract.formula->has_history() ? design.contract.max_terms() : 0;
  stimulus_for(design, seed)->draw(batch, {.count = count + history, .one_configuration = true}, random);
  Segment segment;
  for (std::size_t index = 0; index < batch.size(); ++index) segment.cases.push_back(batch[index]);
  return segment;
}

std::optional<Design> with_keys(const Design& design, const Value& keys) {
  std::vector<std::string> settings;
  for (const Value& entry : keys.entries()) settings.push_back(entry.key + "=" + to_toml(entry));
  try {
    return with_contract(design, settings);
  } catch (const InputError&) {
    return std::nullopt;
  }
}

Design with_latencies(Design design, const Latencies& latencies) {
  for (std::size_t i = 0; i < latencies.size(); ++i) {
    if (std::exchange(design.binding.outputs[i].latency, latencies[i]) != latencies[i])
      set_keys(design, "output", i, Value::table({{"latency", latencies[i].value()}}));
  }
  return design;
}

Identity fit_contract(const Design& design, const ModelInterface& model, std::vector<Case> suspects, std::uint64_t seed,
                      int most_changes, std::optional<int> stalls) {
  Identity identity{design};
  for (int round = 0; round < 2 * most_changes; ++round) {
    if (suspects.empty()) {
      auto failure = first_failure(identity.design, model, seed + 1000 + round, stalls);
      identity.passes = !failure;
      if (!failure || std::ssize(identity.kinds) == most_changes) break;
      suspects = std::move(failure->cases);
    }
    auto evidence = Evidence::gather(identity.design, model, std::exchange(suspects, {}), seed + round);
    auto change = evidence && evidence->tally.mismatches() > 0 ? best_change(*evidence) : std::nullopt;
    if (!change) break;
    for (const Value& entry : change->first.keys.entries()) identity.keys.set(entry.key, entry);
    identity.kinds.push_back(change->first.kind);
    identity.sentences.push_back(change->first.says);
    identity.design = std::move(change->second);
  }
  return identity;
}

std::optional<Latencies> passing_latencies(const Design& design, const ModelInterface& model, std::uint64_t seed,
                                           std::optional<int> stalls) {
  const std::vector<Latencies> candidates = other_latencies(design);
  if (candidates.empty()) return std::nullopt;
  const Scenario probe{0, {random_segment(design, seed)}};
  // If these pass as declared, the failure has another cause, and a design that holds its result would pass later too.
  if (!Player(design, model).play(probe).failed()) return std::nullopt;
  Design moved = design;
  for (const Latencies& latencies : candidates) {
    moved = with_latencies(std::move(moved), latencies);
    if (!Player(moved, model).play(probe).failed() && !first_failure(moved, model, seed, stalls)) return latencies;
  }
  return std::nullopt;
}

Identity identify(const Design& design, const ModelInterface& model, std::uint64_t seed) {
  constexpr int most_changes = 12;
  const Segment probe = random_segment(design, seed);
  Design moved = design;
  // From the shortest on, since a design that holds its result is steady at any later time too.
  std::vector<Latencies> candidates = other_latencies(design);
  if (!is_steady(design, model, probe)) {
    const auto steady = std::ranges::find_if(candidates, [&](const Latencies& latencies) {
      return is_steady(moved = with_latencies(std::move(moved), latencies), model, probe);
    });
    if (steady == candidates.end()) moved = design;
  }
  Identity identity = fit_contract(moved, model, {}, seed, most_changes);
  if (identity.passes) return with_true_sums(std::move(identity), model, seed);
  // Some change always mends a few samples, but a contract that leaves most of them wrong is near to nothing.
  const auto evidence = Evidence::gather(identity.design, model, {}, seed);
  const bool is_near = evidence && 2 * evidence->tally.mismatches() < evidence->cases.size() * design.contract.lanes();
  return is_near ? identity : Identity{.design = moved};
}

std::vector<Value> indistinguishable(const Design& design, const ModelInterface& model, std::uint64_t seed) {
  const auto evidence = Evidence::gather(design, model, {}, seed);
  std::vector<Value> others;
  if (!evidence) return others;
  for (const Hypothesis& candidate : other_contracts(
           *evidence, true, evidence->observed.has(Result::out) || evidence->observed.has(Result::pre_clip))) {
    const bool known =
        std::ranges::any_of(others, [&](const Value& keys) { return to_toml(keys) == to_toml(candidate.keys); });
    if (known || !std::ranges::all_of(evidence->samples, std::cref(candidate.predicts))) continue;
    // The same bits on a port may mean another value under the other contract, so the design is run under it too.
    const auto other = with_keys(design, candidate.keys);
    const auto trial = other ? Evidence::gather(*other, model, {}, seed) : nullptr;
    if (trial && trial->tally.mismatches() == 0) others.push_back(candidate.keys);
  }
  return others;
}

}  // namespace bitexact
