#include "tb/suspects/suspects.hpp"

#include <set>

#include "tb/dut/wrapper.hpp"
#include "tb/support/text.hpp"
#include "tb/suspects/deciding_unknowns.hpp"
#include "tb/suspects/trials.hpp"

namespace bitexact {
namespace {

constexpr std::size_t most_named_lines = 5, most_undefined_lines = 2;
// With more lines than this between the right signals and the wrong one, the first five say too little.
constexpr std::size_t most_lines_between = 30;
constexpr Distance to_parameter = 5;

// If the outcome differs from one power-up to another, and the scenario also fails with every register and every x at
// zero, that run takes its place: it is the same in any simulator.
FailingRun steadiest_run(Player& player, Scenario scenario, Outcome outcome) {
  bool is_chance = false;
  Scenario near = scenario;
  Outcome other;
  for (const int seed : {power_up_ones, scenario.power_up + 1, scenario.power_up + 2, power_up_zeros}) {
    near.power_up = seed;
    other = player.play(near);
    is_chance |=
        !other.failed() || (other.mismatch && outcome.mismatch && other.mismatch->got != outcome.mismatch->got);
  }
  if (is_chance && other.failed()) {
    scenario = std::move(near);
    outcome = std::move(other);
  }
  scenario.segments.resize(outcome.segment + 1);
  return {.scenario = std::move(scenario), .outcome = std::move(outcome), .is_chance = is_chance};
}

class Locator {
 public:
  Locator(const Design& design, const FlatDesign& flat, const ModelInterface& model)
      : design_(design), flat_(flat), model_(model), dataflow_(flat), sources_(flat) {}

  Whereabouts run(Scenario given, std::uint64_t seed, std::optional<int> stalls) && {
    Player player(design_, model_);
    const Outcome first = play_until_it_fails(player, given);
    if (!first.failed()) return {};
    FailingRun failing = steadiest_run(player, std::move(given), first);
    failing.stalls = stalls;
    const Scenario& scenario = failing.scenario;
    const Outcome& outcome = failing.outcome;
    player.bench.scrutiny = Scrutiny::results;
    const Specimens specimens = choose_specimens(design_, player, scenario, outcome, flat_.terms, seed);

    std::vector<int> starts{flat_.find("bx_status")};
    if (outcome.mismatch) starts = {flat_.find(field_port(*design_.binding.find(outcome.mismatch->result)))};
    const std::vector<Distance> from_output = dataflow_.walk_back(starts, {});
    std::map<Origin, Distance> lines = dataflow_.lines_met(from_output, {});
    std::vector<Origin> between;
    if (outcome.mismatch) {
      const Scenario cases{.power_up = scenario.power_up, .segments = {{.cases = specimens.chosen}}};
      Matches matches = match_signals(design_, flat_, model_, cases, *outcome.mismatch, from_output);
      drop_sources_of_right_values(matches);
      found_.raw = find_raw(design_, flat_, matches, *outcome.mismatch);
      if (matches.wrong_cases > 0) between = narrow_down(matches, starts, from_output, lines);
    }
    const std::vector<Origin> undefined =
        undefined_among(lines, failing.is_chance ? unknowns_in(scenario) : NetlistLines());
    for (const Origin& line : undefined) lines[line] = 0;
    const ParameterUses uses = add_parameters(lines);
    name_lines(find_remedies(design_, flat_, model_, failing, specimens, lines, uses), undefined, between);
    return std::move(found_);
  }

 private:
  // Where the x that decides the outcome arises or, if that cannot be tried, where any may.
  [[nodiscard]] NetlistLines unknowns_in(const Scenario& scenario) const {
    const NetlistLines& all = design_.netlist.unknowns;
    return flat_.is_complete && !all.empty() ? deciding_unknowns(design_, model_, scenario) : all;
  }

  [[nodiscard]] std::vector<bool> right_variables(const Matches& matches) const {
    std::vector<bool> is_right(flat_.variables.size());
    for (const Match& match : matches.right) is_right[match.slice.variable] = true;
    for (const Match& match : matches.wrong) is_right[match.slice.variable] = false;
    return is_right;
  }

  // A signal from which the right value of a node is made is not a wrong one of that node, though the design may go on
  // with it: an accumulator that is read a beat too early.
  void drop_sources_of_right_values(Matches& matches) const {
    const std::vector<bool> is_right = right_variables(matches);
    std::map<NodeId, std::vector<Distance>> from_right;
    std::erase_if(matches.wrong, [&](const Match& wrong) {
      const auto [entry, is_new] = from_right.try_emplace(wrong.landmark.node);
      if (is_new) {
        std::vector<int> starts;
        for (const Match& right : matches.right) {
          if (right.landmark.node == wrong.landmark.node && right.landmark.form == Landmark::Form::value &&
              is_right[right.slice.variable])
            starts.push_back(right.slice.variable);
        }
        entry->second = dataflow_.walk_back(starts, {});
      }
      return entry->second[wrong.slice.variable] != unreached;
    });
  }

  // The earliest in the formula, and of its copies the furthest from the output.
  static const Match* first_wrong_of(const Matches& matches, const std::vector<Distance>& from_output) {
    const auto first = std::ranges::min_element(matches.wrong, {}, [&](const Match& match) {
      return std::tuple(match.landmark.node, -from_output[match.slice.variable], -match.slice.bits);
    });
    return first == matches.wrong.end() ? nullptr : &*first;
  }

  // The latest in the formula that lies before the wrong signal, and of its copies the nearest to that.
  static const Match* last_right_of(const Matches& matches, const std::vector<bool>& is_right,
                                    const std::vector<Distance>& distances, const std::vector<Distance>& from_output) {
    const Match* right = nullptr;
    for (const Match& match : matches.right) {
      const int variable = match.slice.variable;
      // The wrong port itself may have the value of an earlier node.
      if (!is_right[variable] || distances[variable] >= behind_right || from_output[variable] == 0) continue;
      const auto same_value = [&](const Match& other) {
        return other.landmark.node == match.landmark.node && other.landmark.form == match.landmark.form;
      };
      if (right == nullptr || !same_value(*right) || distances[variable] < distances[right->slice.variable])
        right = &match;
    }
    return right;
  }

  // Gives the lines between the right signals and the first wrong one, and puts them first among `lines`.
  std::vector<Origin> narrow_down(const Matches& matches, const std::vector<int>& output,
                                  const std::vector<Distance>& from_output, std::map<Origin, Distance>& lines) {
    const Match* wrong = first_wrong_of(matches, from_output);
    const std::vector<bool> is_right = right_variables(matches);
    const std::vector<Distance> distances =
        dataflow_.walk_back(wrong != nullptr ? std::vector{wrong->slice.variable} : output, is_right);
    std::map<Origin, Distance> near = dataflow_.lines_met(distances, is_right);
    for (auto& [line, distance] : lines) distance = near.contains(line) ? near.at(line) : distance + behind_right;

    const Match* right = last_right_of(matches, is_right, distances, from_output);
    // A value that lies some bits up may be what a wrong shift has made.
    describe(matches, right != nullptr && right->places == 0 ? right : nullptr, wrong);

    std::erase_if(near, [](const auto& entry) { return entry.second >= behind_right; });
    if ((right == nullptr && wrong == nullptr) || near.size() > most_lines_between) return {};
    add_parameters(near);
    std::vector<Origin> between;
    for (const auto& [line, distance] : near) between.push_back(line);
    std::ranges::stable_sort(between, {}, [&](const Origin& line) { return near.at(line); });
    return between;
  }

  // Adds the declarations of the parameters that the lines name.
  ParameterUses add_parameters(std::map<Origin, Distance>& lines) {
    ParameterUses uses;
    for (const auto& [line, distance] : std::map(lines)) {
      for (const Origin& parameter : sources_.parameters_on(line)) {
        uses[parameter].insert(line);
        Distance& least = lines.try_emplace(parameter, unreached).first->second;
        least = std::min(least, distance + to_parameter);
      }
    }
    return uses;
  }

  // Those that always select bits outside a variable and those of the unknowns.
  [[nodiscard]] std::vector<Origin> undefined_among(const std::map<Origin, Distance>& lines,
                                                    const NetlistLines& unknowns) const {
    std::set<Origin> found;
    for (const Process& process : flat_.processes) {
      for_each_term(process.body, [&](const Term& term) {
        if (!term.is(Op::select) || !term.base().is(Op::variable) || !term.operands[1].is(Op::constant)) return;
        if (term.operands[1].constant * term.stride + term.bits > static_cast<Uint128>(term.operands[0].bits))
          found.insert(term.origin.whole_line());
      });
    }
    for (const auto& line : unknowns) found.insert(origin_of(design_, flat_, line));
    std::vector<Origin> near;
    std::ranges::copy_if(found, std::back_inserter(near), [&](const Origin& line) { return lines.contains(line); });
    std::ranges::stable_sort(near, {}, [&](const Origin& line) { return lines.at(line); });
    near.resize(std::min(near.size(), most_undefined_lines));
    return near;
  }

  std::string signal_text(const Match& match) {
    const std::optional<SourceLine> place = sources_.at(dataflow_.made_at(match.slice.variable));
    const std::string name =
        sources_.is_generated(flat_.variables[match.slice.variable]) ? "a value" : name_of(flat_, match.slice);
    return place ? fmt::format("{} ({}:{})", name, fs::path(place->file).filename().string(), place->line) : name;
  }

  // Signals that match no value of the formula may lie between the two, so neither is called the last or the first.
  void describe(const Matches& matches, const Match* right, const Match* wrong) {
    const Formula& formula = *design_.contract.formula;
    std::vector<std::string> sentences;
    if (right != nullptr) {
      sentences.push_back(fmt::format("Still right: {} holds {}.", signal_text(*right), right->landmark.text(formula)));
    }
    if (wrong != nullptr)
      sentences.push_back(
          fmt::format("Already wrong: {}, in place of {}.", signal_text(*wrong), wrong->landmark.text(formula)));
    if (sentences.empty()) return;
    sentences.push_back(
        fmt::format("Traced on {}, {} of them wrong.", counted(matches.cases, "case"), matches.wrong_cases));
    found_.signals = join(sentences, " ");
    for (const Match* match : {right, wrong}) {
      if (match == nullptr) continue;
      const bool is_whole = match->slice.bits == flat_.variables[match->slice.variable].lane_bits;
      found_.shown.push_back({.name = traced_name_of(flat_, match->slice),
                              .is_signed = match->is_signed && is_whole,
                              .is_right = match == right});
    }
  }

  void add_suspect(const SourceLine& line, const std::string& remedy = {}) {
    const auto is_same = [&](const SuspectLine& one) {
      return one.source.file == line.file && one.source.line == line.line;
    };
    if (found_.suspects.size() < most_named_lines && std::ranges::none_of(found_.suspects, is_same))
      found_.suspects.push_back({.source = line, .remedy = remedy});
  }

  void name_line(const Origin& origin, const std::string& remedy = {}) {
    const std::optional<SourceLine> line = sources_.at(origin);
    if (!line) return;
    add_suspect(*line, remedy);
    for (const SourceLine& declaration : sources_.vhdl_declarations_on(*line)) add_suspect(declaration);
  }

  // A number or a width may come from a parameter, and a sign or a width from a declaration.
  void name_causes(const Change& change) {
    using Kind = Change::Kind;
    if (change.kind == Kind::number || change.kind == Kind::width) {
      for (const Origin& parameter : sources_.parameters_on(change.origin)) name_line(parameter);
    }
    if (change.kind == Kind::number || change.kind == Kind::operation) return;
    for (const Origin& declaration : change.declarations) name_line(declaration);
  }

  void name_lines(const std::vector<Remedy>& remedies, const std::vector<Origin>& undefined,
                  const std::vector<Origin>& between) {
    const bool is_mended = !remedies.empty() && remedies.front().is_whole;
    if (!is_mended && undefined.empty() && between.empty()) return;
    for (const Remedy& remedy : remedies) {
      if (remedy.is_whole) name_line(remedy.change.origin, remedy.change.says);
    }
    for (const Remedy& remedy : remedies) {
      if (remedy.is_whole) name_causes(remedy.change);
    }
    for (const Origin& line : undefined) name_line(line);
    if (!is_mended && !undefined.empty()) {
      // It may be the variable that is too narrow.
      name_causes({.kind = Change::Kind::width,
                   .origin = undefined.front(),
                   .declarations = dataflow_.declarations_on(undefined.front())});
    }
    if (!is_mended && !remedies.empty()) name_line(remedies.front().change.origin);
    for (const Origin& line : between) name_line(line);
  }

  const Design& design_;
  const FlatDesign& flat_;
  const ModelInterface& model_;
  const Dataflow dataflow_;
  SourceLines sources_;
  Whereabouts found_;
};

}  // namespace

Whereabouts locate_fault(const Design& design, const FlatDesign& flat, const ModelInterface& model, Scenario scenario,
                         std::uint64_t seed, std::optional<int> stalls) {
  return Locator(design, flat, model).run(std::move(scenario), seed, stalls);
}

}  // namespace bitexact
