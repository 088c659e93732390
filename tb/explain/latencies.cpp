#include "tb/explain/latencies.hpp"

#include "tb/explain/binding_text.hpp"
#include "tb/explain/evidence.hpp"
#include "tb/explain/probes.hpp"

namespace bitexact {
namespace {

constexpr int longest_latency_tried = 64;

void set_latencies(Design& design, const Latencies& latencies) {
  for (std::size_t i = 0; i < latencies.size(); ++i) {
    std::optional<int>& latency = design.binding.outputs[i].latency;
    if (latency == latencies[i]) continue;
    latency = latencies[i];
    set_keys(design, "output", i, Value::table({{"latency", latency.value()}}));
  }
}

// Sampled at the right time, a case gives the same whatever comes before and after it, and different cases differ.
bool is_steady(const Design& design, const ModelInterface& model, Segment segment) {
  Player player(design, model);
  std::array<std::vector<std::vector<Wide>>, 2> runs;
  for (auto& results : runs) {
    if (player.play(Scenario{.power_up = power_up_zeros, .segments = {segment}}).fault) return false;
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

// A lane that is late shows an older value, so it is wrong where its value changes.
bool follows_most_changes(const Column& got, const Column& wanted, std::size_t lanes) {
  std::vector<int> margins(lanes);
  for (std::size_t i = lanes; i < wanted.size(); ++i) {
    if (wanted[i] != wanted[i - lanes]) margins[i % lanes] += got[i] == wanted[i] ? 1 : -1;
  }
  return std::ranges::min(margins) > 0;
}

}  // namespace

std::vector<Latencies> other_latencies(const Design& design) {
  constexpr int all_outputs = -1;
  Latencies declared;
  for (const Channel& output : design.binding.outputs) declared.push_back(output.latency);
  const std::optional<int> longest = std::ranges::max(declared);
  std::vector<Latencies> list;
  if (!longest || !design.binding.clock) return list;
  for (int moved = all_outputs; moved < std::ssize(declared); ++moved) {
    for (int step = -std::min(*longest, 4 * longest_latency_tried); step <= longest_latency_tried; ++step) {
      Latencies latencies = declared;
      for (int i = 0; i < std::ssize(latencies); ++i) {
        if (latencies[i] && (moved == all_outputs || moved == i)) *latencies[i] += step;
      }
      const bool possible =
          std::ranges::all_of(latencies, [](std::optional<int> latency) { return latency.value_or(0) >= 0; });
      if (possible && latencies != declared && std::ranges::count(list, latencies) == 0) list.push_back(latencies);
    }
  }
  return list;
}

std::optional<Latencies> passing_latencies(const Design& design, const ModelInterface& model, std::uint64_t seed,
                                           std::optional<int> stalls) {
  const std::vector<Latencies> candidates = other_latencies(design);
  if (candidates.empty()) return std::nullopt;
  const Scenario probe{.power_up = power_up_zeros, .segments = {random_segment(design, seed)}};
  // If these pass as declared, the failure has another cause, and a design that holds its result would pass later too.
  if (!Player(design, model).play(probe).failed()) return std::nullopt;
  Design moved = design;
  for (const Latencies& latencies : candidates) {
    set_latencies(moved, latencies);
    if (!Player(moved, model).play(probe).failed() && !first_failure(moved, model, seed, stalls)) return latencies;
  }
  return std::nullopt;
}

Design at_steady_latencies(const Design& design, const ModelInterface& model, std::uint64_t seed) {
  const Segment probe = random_segment(design, seed);
  if (is_steady(design, model, probe)) return design;
  // From the shortest on, since a design that holds its result is steady at any later time too.
  Design moved = design;
  for (const Latencies& latencies : other_latencies(design)) {
    set_latencies(moved, latencies);
    if (is_steady(moved, model, probe)) return moved;
  }
  return design;
}

bool results_are_on_time(const Design& design, const ModelInterface& model, std::uint64_t seed) {
  const auto evidence = Evidence::gather(design, model, {}, seed);
  return evidence && std::ranges::all_of(evidence->observed.all(), [&](Result result) {
           const Column& got = evidence->observed[result];
           return follows_most_changes(got, evidence->expected[result], got.size() / evidence->cases.size());
         });
}

}  // namespace bitexact
