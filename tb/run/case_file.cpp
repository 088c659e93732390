#include "tb/run/case_file.hpp"

#include "tb/dut/elaborate.hpp"
#include "tb/support/folded_json.hpp"

namespace bitexact {
namespace {

constexpr const char* format_name = "bitexact case";
constexpr int format_version = 2;
constexpr std::int64_t most_results_in_laps = 1 << 23;

// The signals that can stall, by their names in the file.
std::vector<std::pair<std::string, std::uint32_t>> stall_signals() {
  std::vector<std::pair<std::string, std::uint32_t>> signals{{"enable", stall::enable}};
  for (std::size_t i = 0; i < most_channels; ++i) signals.emplace_back(fmt::format("input {}", i + 1), stall::valid(i));
  for (std::size_t i = 0; i < most_channels; ++i)
    signals.emplace_back(fmt::format("output {}", i + 1), stall::ready(i));
  constexpr std::array<const char*, bus_waits> waits{"request", "data", "reply", "until valid", "filler"};
  for (int i = 0; i < bus_waits; ++i)
    signals.emplace_back(fmt::format("bus {}", waits.at(i)), stall::of(static_cast<BusWait>(i)));
  return signals;
}

std::uint32_t stall_signal(const std::string& name, const Value& at) {
  const auto signals = stall_signals();
  const auto signal = std::ranges::find(signals, name, &decltype(signals)::value_type::first);
  if (signal == signals.end())
    at.refuse(fmt::format("'{}' cannot stall", name),
              R"(name "enable", "input N", "output N" or a wait such as "bus reply")");
  return signal->second;
}

Value signals_value(std::uint32_t mask) {
  Value names = Value::list();
  for (const auto& [name, bit] : stall_signals()) {
    if ((mask & bit) != 0) names.push_back(name);
  }
  return names;
}

std::uint32_t read_signals(const Value& names) {
  std::uint32_t mask = 0;
  for (const Value& name : names.items()) mask |= stall_signal(name.text(), name);
  if ((mask & (stall::enable | stall::bus)) != 0)
    names.refuse("only a channel can pause or wait", "remove the enable and the bus");
  return mask;
}

Value pause_value(const Pause& pause) {
  return Value::table({{"signals", signals_value(pause.signals)},
                       {"cases", pause.cases},
                       {"beats", pause.beats},
                       {"cycles", pause.cycles}});
}

Pause read_pause(const Value& value) {
  value.allow_only({"signals", "cases", "beats", "cycles"});
  return {.signals = read_signals(value.at("signals")),
          .cases = static_cast<std::size_t>(value.at("cases").integer(0, INT32_MAX)),
          .beats = static_cast<std::size_t>(value.at("beats").integer(0, INT32_MAX)),
          .cycles = static_cast<int>(value.at("cycles").integer(1, most_stall_cycles))};
}

Value case_value(const Contract& contract, const Case& tile) {
  Value value = Value::table();
  for (const bool operands : {false, true}) {
    for (const InputId input : contract.inputs()) {
      const Domain& domain = contract.domains[input];
      const Axes axes = contract.axes(input);
      if (axes.k != operands || !domain.fixed.empty() || (domain.constant() && !axes.row && !axes.k)) continue;
      Value items = Value::list();
      for (std::size_t i = 0; i < tile.count(contract, input); ++i) {
        const Wide item = tile.get(contract, input, i);
        items.push_back(contract.words(input).empty() ? Value(item) : Value(contract.value_text(input, item)));
      }
      value.set(contract.name(input), items.items().size() == 1 && !operands ? items.items().front() : items);
    }
  }
  return value;
}

[[noreturn]] void refuse_misfit(const Value& value, const Contract& contract, InputId input) {
  const std::string_view name = contract.name(input);
  value.refuse(fmt::format("a case's '{}' does not fit the design's contract, which has {} = {} in a tile of {} x {}",
                           name, name, to_toml(contract_value(contract, input)), contract.rows, contract.cols),
               "the design file has changed since the case was saved; put the old value back with --set or -P");
}

Case read_case(const Value& value, const Contract& contract) {
  Case tile(contract);
  std::optional<std::size_t> terms;
  for (const Value& entry : value.entries()) {
    const std::optional<InputId> input = contract.input_named(entry.key);
    if (!input) entry.refuse(fmt::format("a case has the unknown key '{}'", entry.key), "remove it");
    if (contract.is_operand(*input)) {
      std::vector<std::int64_t>& operands = tile.operands(*input);
      operands.clear();
      for (const Value& item : entry.items()) operands.push_back(item.integer(INT32_MIN, UINT32_MAX));
      if (!terms && contract.has(*input)) terms = operands.size() / contract.width(contract.axes(*input));
      continue;
    }
    const std::span<const std::string_view> words = contract.words(*input);
    std::vector<Wide> items;
    for (const Value& item : entry.one_or_more())
      items.push_back(words.empty() ? item.integer() : std::ranges::find(words, item.text()) - words.begin());
    if (items.size() == 1 && !contract.axes(*input).row)
      items.resize(contract.values_per_case(*input), Wide(items.front()));
    tile.values[*input] = std::move(items);
  }
  if (terms && value.find("terms") == nullptr) tile.values[terms_input] = {*terms};
  // Fixed operands are not stored, and take the case's length.
  if (tile.values[terms_input].size() != 1 || !contract.terms().contains(tile.values[terms_input][0]))
    refuse_misfit(value, contract, terms_input);
  for (const InputId input : contract.inputs()) {
    const std::vector<Wide>& fixed = contract.domains[input].fixed;
    if (!contract.is_operand(input) || fixed.empty() || value.find(contract.name(input)) != nullptr) continue;
    tile.operands(input).resize(tile.terms() * contract.width(contract.axes(input)));
    for (std::size_t i = 0; i < tile.operands(input).size(); ++i) tile.set(contract, input, i, fixed[i]);
  }
  if (const std::optional<InputId> input = misfit_input(contract, tile)) refuse_misfit(value, contract, *input);
  return tile;
}

Value segment_value(const Contract& contract, const Segment& segment) {
  Value cases = Value::list(), stalls = Value::table();
  for (const Case& tile : segment.cases) cases.push_back(folded(case_value(contract, tile)));
  for (const auto& [name, bit] : stall_signals()) {
    Value cycles = Value::list();
    for (std::size_t cycle = 0; cycle < segment.timing.stalls.size(); ++cycle) {
      if ((segment.timing.stalls[cycle] & bit) != 0) cycles.push_back(cycle);
    }
    if (!cycles.items().empty()) stalls.set(name, cycles);
  }
  const Timing& timing = segment.timing;
  Value value = Value::table({{"stalls", stalls},
                              {"stalls_repeat_after", timing.repeat ? timing.stalls.size() : 0},
                              {"reset_after", timing.reset_after}});
  Value pauses = Value::list();
  for (const Pause& pause : timing.pauses) pauses.push_back(pause_value(pause));
  if (!timing.pauses.empty()) value.set("pauses", pauses);
  if (timing.waits_for_valid != 0) value.set("waits_for_valid", signals_value(timing.waits_for_valid));
  if (timing.laps > 1) value.set("laps", timing.laps);
  value.set("cases", cases);
  return value;
}

Segment read_segment(const Value& value, const Contract& contract) {
  value.allow_only({"stalls", "stalls_repeat_after", "reset_after", "pauses", "waits_for_valid", "laps", "cases"});
  Segment segment;
  for (const Value& tile : value.at("cases").items())
    segment.cases.push_back(
        read_case(tile.is(Value::Kind::text) ? parse_json(tile.text(), tile.place.file) : tile, contract));
  if (segment.cases.empty()) value.refuse("a segment has no cases", "remove it");
  Timing& timing = segment.timing;
  timing.reset_after = static_cast<int>(value.at("reset_after").integer(0, most_stall_cycles));
  timing.stalls.resize(value.at("stalls_repeat_after").integer(0, most_stall_cycles));
  timing.repeat = !timing.stalls.empty();
  if (const Value* pauses = value.find("pauses"))
    std::ranges::transform(pauses->items(), std::back_inserter(timing.pauses), read_pause);
  if (const Value* outputs = value.find("waits_for_valid")) timing.waits_for_valid = read_signals(*outputs);
  if (const Value* laps = value.find("laps"))
    timing.laps = laps->integer(1, 1 + most_results_in_laps / contract.lanes() / std::ssize(segment.cases));
  for (const Value& entry : value.at("stalls").entries()) {
    const std::uint32_t signal = stall_signal(entry.key, entry);
    for (const Value& item : entry.items()) {
      const auto cycle =
          static_cast<std::size_t>(item.integer(0, timing.repeat ? std::ssize(timing.stalls) - 1 : most_stall_cycles));
      timing.stalls.resize(std::max(timing.stalls.size(), cycle + 1));
      timing.stalls[cycle] |= signal;
    }
  }
  if (timing.repeat && std::ranges::count(timing.stalls, 0) == 0)
    value.refuse("these stalls repeat without one free cycle", "leave a cycle out");
  return segment;
}

}  // namespace

Value scenario_value(const Contract& contract, const Scenario& scenario) {
  Value segments = Value::list();
  for (const Segment& segment : scenario.segments) segments.push_back(segment_value(contract, segment));
  Value value = Value::table({{"power_up", scenario.power_up}});
  if (scenario.valid_follows_reset) value.set("valid_follows_reset", true);
  if (scenario.quiet_idle) value.set("quiet_idle", true);
  value.set("segments", segments);
  return value;
}

Scenario read_scenario(const Value& document, const Contract& contract) {
  Scenario scenario{static_cast<int>(document.at("power_up").integer(power_up_ones, INT32_MAX))};
  const Value *version = document.find("version"), *follows = document.find("valid_follows_reset");
  scenario.valid_follows_reset =
      follows != nullptr ? follows->boolean() : version != nullptr && version->integer() == 1;
  if (const Value* quiet = document.find("quiet_idle")) scenario.quiet_idle = quiet->boolean();
  for (const Value& segment : document.at("segments").items())
    scenario.segments.push_back(read_segment(segment, contract));
  if (scenario.segments.empty()) document.refuse("there are no cases in it", "check that it is the right file");
  return scenario;
}

std::string case_file_text(const Design& design, const Scenario& scenario, const fs::path& folder) {
  const fs::path path = fs::weakly_canonical(design.path);
  Value source =
      Value::table({{"path", design.path.string()},
                    {"relative_path", path.lexically_relative(fs::weakly_canonical(fs::absolute(folder))).string()},
                    {"parameters", Value::list_of(design.overrides.parameters)},
                    {"set", Value::list_of(design.overrides.contract)},
                    {"tie", Value::list_of(design.overrides.ties)}});
  if (path.parent_path() == built_in_engine().parent_path()) source.set("built_in", path.filename().string());
  if (design.binding.bus && !design.overrides.bus_has_own_waits) source.set("stalls_pace_bus", true);
  Value document = Value::table({{"format", format_name}, {"version", format_version}, {"design", source}});
  const Value played = scenario_value(design.contract, scenario);
  for (const Value& entry : played.entries()) document.set(entry.key, entry);
  return case_file_text(document);
}

std::string case_file_text(const Value& document) { return unfolded_json(document, "cases", 1) + "\n"; }

CaseFile read_case_file(const fs::path& path) {
  CaseFile file{.document = read_folded_json(path, "cases")};
  const Value& document = file.document;
  const Value* format = document.is(Value::Kind::table) ? document.find("format") : nullptr;
  if (format == nullptr || format->text() != format_name)
    document.refuse("this is not a saved case", "give the case.json of a failed run");
  if (!Range{1, format_version}.contains(document.at("version").integer())) {
    document.refuse(fmt::format("this case has format version {}, and this program reads versions 1 to {}",
                                document.at("version").integer(), format_version),
                    "use a newer bitexact");
  }
  const Value& source = document.at("design");
  std::error_code ignored;
  file.design = fs::weakly_canonical(fs::absolute(path), ignored).parent_path() / source.at("relative_path").text();
  if (!fs::is_regular_file(file.design, ignored)) file.design = source.at("path").text();
  if (const Value* name = source.find("built_in")) file.design = built_in_engine().parent_path() / name->text();
  file.overrides.bus_has_own_waits = source.find("stalls_pace_bus") == nullptr;
  for (const auto& [key, list] : {std::pair("parameters", &file.overrides.parameters),
                                  std::pair("set", &file.overrides.contract), std::pair("tie", &file.overrides.ties)}) {
    for (const Value& item : source.at(key).items()) list->push_back(item.text());
  }
  return file;
}

}  // namespace bitexact
