#include "tb/explain/experiments.hpp"

#include <set>

#include "tb/suspects/deciding_unknowns.hpp"

namespace bitexact {
namespace {

constexpr int unknowns_tried = 8, slowest_pace = 16, lengths_tried = 8, positions_tried = 64;
constexpr std::size_t most_places = 4;

std::string places_of_unknowns(const Design& design, const ModelInterface& model, const Scenario& scenario) {
  if (design.netlist.unknowns.empty()) return {};
  const auto deciding = deciding_unknowns(design, model, scenario);
  const auto& lines = deciding.empty() ? design.netlist.unknowns : deciding;
  std::vector<std::string> places;
  for (const auto& [file, line] : lines) {
    if (places.size() < most_places) places.push_back(fmt::format("{}:{}", shown(file), line));
  }
  if (lines.size() > places.size()) places.push_back(counted(lines.size() - places.size(), "more line"));
  return fmt::format("It {} at {}.", deciding.empty() ? "may arise" : "arises", join(places));
}

// The exhibit's power-up, and then these cases at full rate.
Scenario in_place_of(const Exhibit& exhibit, std::vector<Case> cases) {
  Scenario scenario = exhibit.scenario;
  scenario.segments = {{.cases = std::move(cases)}};
  return scenario;
}

bool fails_alone(const Exhibit& exhibit, const Case& tile) {
  return Player(exhibit.design, exhibit.model).play(in_place_of(exhibit, {tile})).failed();
}

// Terms can be added and moved only if each means the same.
bool has_loose_terms(const Exhibit& exhibit) {
  const Contract& contract = exhibit.design.contract;
  return contract.max_terms() > 1 && !contract.formula->terms_differ() && fails_alone(exhibit, exhibit.failing_case());
}

// Each term goes to a k that is so much higher, and the last ones to the front.
Case with_terms_moved(const Contract& contract, Case tile, int places) {
  for (const InputId input : contract.inputs()) {
    if (!contract.is_operand(input)) continue;
    std::vector<std::int64_t>& values = tile.operands(input);
    std::ranges::rotate(values,
                        values.end() - places * static_cast<std::ptrdiff_t>(contract.width(contract.axes(input))));
  }
  return tile;
}

// Those that are not padding.
std::set<int> live_terms(const Contract& contract, const Case& tile) {
  Case blank = tile;
  blank.set_terms(contract, 0);
  blank.set_terms(contract, tile.terms());
  std::set<int> live;
  for (const InputId input : contract.inputs()) {
    for (std::size_t i = 0; contract.is_operand(input) && i < tile.operands(input).size(); ++i) {
      if (tile.operands(input)[i] != blank.operands(input)[i])
        live.insert(static_cast<int>(i / contract.width(contract.axes(input))));
    }
  }
  return live;
}

}  // namespace

std::string unknowns_sentence(const Design& design, const ModelInterface& model, const Scenario& scenario) {
  if (model.hooks == nullptr) return {};
  Player player(design, model);
  std::set<std::pair<bool, Wide>> outcomes;
  model.hooks->seeds_unknowns = true;
  for (int seed = power_up_ones; seed < unknowns_tried && outcomes.size() < 2; ++seed) {
    model.hooks->unknowns_seed = seed;
    const Outcome outcome = player.play(scenario);
    outcomes.emplace(outcome.failed(), outcome.mismatch ? outcome.mismatch->got : 0);
  }
  model.hooks->seeds_unknowns = false;
  if (outcomes.size() < 2) return {};
  return sentences(
      {"The outcome depends on the value that an x takes, such as a select outside its range or a division by "
       "0 gives.",
       places_of_unknowns(design, model, scenario)});
}

std::string pace_sentence(const Exhibit& exhibit, const Scenario& unshrunk) {
  const std::uint32_t valids = possible_stalls(exhibit.design.binding) & stall::inputs;
  if (valids == 0 || !exhibit.failing_segment().timing.is_full_rate()) return {};
  Player player(exhibit.design, exhibit.model);
  const auto passes_at = [&](Scenario trial, int period) {
    for (Segment& segment : trial.segments) {
      segment.timing.remove_stalls();
      segment.timing.stalls.assign(period, valids);
      segment.timing.repeat = true;
      segment.timing.stalls.front() = 0;
    }
    return !player.play(trial).failed();
  };
  for (int period = 2; period <= slowest_pace; period += 1 + period / 4) {
    if (passes_at(exhibit.scenario, period) && passes_at(unshrunk, period))
      return fmt::format("It needs beats back to back: offered only once in {} cycles, these cases pass.", period);
  }
  return {};
}

std::string junk_sentence(const Exhibit& exhibit) {
  Scenario quiet = exhibit.scenario;
  if (std::exchange(quiet.quiet_idle, true) || Player(exhibit.design, exhibit.model).play(quiet).failed()) return {};
  return "It needs the junk on idle inputs: if they carry their next beat instead, these cases pass.";
}

std::string company_sentence(const Exhibit& exhibit) {
  if (exhibit.design.contract.formula->has_history()) return {};
  const Case& tile = exhibit.failing_case();
  if (!fails_alone(exhibit, tile)) return "The case passes on its own, so something carries over from other cases.";
  constexpr std::size_t copies = 4;
  Player player(exhibit.design, exhibit.model);
  const Outcome outcome = player.play(in_place_of(exhibit, std::vector(copies, tile)));
  if (!outcome.mismatch || outcome.mismatch->index > 0) return {};
  const Column& got = player.observed[outcome.mismatch->result];
  const Column& wanted = player.checker.expected()[outcome.mismatch->result];
  for (std::size_t i = got.size() / copies; i < got.size(); ++i) {
    if (got[i] != wanted[i]) return {};
  }
  return fmt::format("It needs to be the first case after {}: driven again, the same case is right.",
                     exhibit.design.binding.reset ? "a reset" : "power-up");
}

std::string length_sentence(const Exhibit& exhibit) {
  const Contract& contract = exhibit.design.contract;
  const int terms = exhibit.failing_case().terms();
  const int most_added = std::min(lengths_tried, contract.max_terms() - terms);
  if (most_added == 0 || !has_loose_terms(exhibit)) return {};
  for (int added = 1; added <= most_added; ++added) {
    Case longer = exhibit.failing_case();
    longer.set_terms(contract, terms + added);
    if (fails_alone(exhibit, longer) || fails_alone(exhibit, with_terms_moved(contract, longer, added))) return {};
  }
  return fmt::format("It needs a length of {}: with up to {} more that are zero, the case passes.",
                     counted(terms, "term"), most_added);
}

std::string term_sentence(const Exhibit& exhibit) {
  const Contract& contract = exhibit.design.contract;
  const Case& tile = exhibit.failing_case();
  const int terms = tile.terms();
  if (terms == 1 || !has_loose_terms(exhibit)) return {};
  const std::set<int> live = live_terms(contract, tile);
  if (live.size() != 1) return {};
  const int tried = std::min(terms, positions_tried);
  std::set<int> failing;
  for (int places = 0; places < tried; ++places) {
    if (fails_alone(exhibit, with_terms_moved(contract, tile, places)))
      failing.insert((*live.begin() + places) % terms);
  }
  if (std::ssize(failing) == tried || failing.size() > most_places) return {};
  std::vector<std::string> words;
  for (const int k : failing) words.push_back(std::to_string(k));
  return fmt::format("One term is enough, and of {} places for it, it goes wrong only at k = {}.", tried,
                     join(words, " and "));
}

}  // namespace bitexact
