// bitexact identify
#include "tb/explain/identify.hpp"

#include <map>

#include "tb/cli/common.hpp"
#include "tb/dut/elaborate.hpp"
#include "tb/explain/confirm.hpp"
#include "tb/explain/pacing_rules.hpp"
#include "tb/report/reports.hpp"
#include "tb/sim/workers.hpp"

namespace bitexact {
namespace {

// The keys that the design file gave, and those that say what the arithmetic is.
Value contract_table(const Design& design) {
  const Contract& contract = design.contract;
  Value table = Value::table();
  if (contract.rows > 1) table.set("rows", contract.rows);
  if (contract.cols > 1) table.set("cols", contract.cols);
  Contract defaults;
  if (contract.out) defaults.set_out(*contract.out);
  for (const Key key : all_keys) {
    const bool of_sum = key == Key::terms || key == Key::acc_overflow;
    const bool of_conversion = key == Key::shift || key == Key::zero_point || key == Key::recipe ||
                               key == Key::overflow ||
                               (key == Key::rounding && contract[Key::recipe].allows(static_cast<int>(Recipe::exact)));
    const bool given =
        design.document.at("contract").find(name_of(key)) != nullptr || contract[key].range != defaults[key].range;
    if (!given && !(of_sum && contract.multiplies) && !(of_conversion && contract.out)) continue;
    Value value = contract_value(contract, key);
    if (is_choice(key) && key != Key::relu && !contract[key].constant()) {
      value = Value::table();
      for (const int choice : contract[key].choices)
        value.set(words_of(key)[choice], design.binding.find(key)->codes.at(choice));
    }
    table.set(name_of(key), value);
  }
  if (contract.out) table.set("out", type_value(*contract.out));
  return table;
}

// Alternatives that differ in one key only are given on one line.
std::vector<std::string> alternative_lines(const std::vector<Value>& alternatives) {
  std::map<std::pair<std::string, std::string>, std::vector<std::string>> groups;
  for (const Value& keys : alternatives) {
    std::string rest;
    for (const Value& entry : std::span(keys.entries()).subspan(1))
      rest += fmt::format(", with {} = {}", entry.key, to_toml(entry));
    groups[{keys.entries().front().key, rest}].push_back(to_toml(keys.entries().front()));
  }
  std::vector<std::string> lines;
  for (const auto& [group, values] : groups)
    lines.push_back(fmt::format("{} = {}{}", group.first, join(values, " or "), group.second));
  return lines;
}

Value findings(const Design& design, const ModelInterface& model, std::uint64_t seed) {
  const Identity identity = identify_with_pacing(design, model, seed);
  Value latencies = Value::table();
  for (const Channel& output : identity.design.binding.outputs) {
    if (output.latency) latencies.set(output.name, *output.latency);
  }
  return Value::table(
      {{"contract", contract_table(identity.design)},
       {"passes", identity.passes},
       {"changed", identity.keys},
       {"latency", latencies},
       {"pacing", changed_pacing(design, identity.design)},
       {"indistinguishable",
        Value::list(identity.passes ? indistinguishable(identity.design, model, seed) : std::vector<Value>())}});
}

void print(const Value& found, const Design& design) {
  const bool passes = found.at("passes").boolean();
  const char* proviso = found.at("pacing").entries().empty() ? "" : ", but only with the pacing below";
  fmt::print("# {}\n[contract]\n", passes
                                       ? fmt::format("'{}' passes under this contract{}.", design.netlist.top, proviso)
                                       : fmt::format("No contract was found under which '{}' passes; this is the "
                                                     "nearest. `bitexact check` says what goes wrong.",
                                                     design.netlist.top));
  for (const Value& entry : found.at("contract").entries()) {
    fmt::print("{} = {}{}\n", entry.key, to_toml(entry),
               found.at("changed").find(entry.key) != nullptr ? "  # changed" : "");
  }
  for (const Channel& output : design.binding.outputs) {
    if (!output.latency || !design.binding.clock) continue;
    const Wide latency = found.at("latency").at(output.name).integer();
    fmt::print("\n# {}: latency = {}{}\n", join(split(output.name), " "), latency,
               latency == *output.latency ? "" : fmt::format(" (changed from {})", *output.latency));
  }
  for (const Value& input : found.at("pacing").entries()) {
    fmt::print("\n# {} needs these rules. If its sender does not keep them, the design is wrong.\n",
               join(split(input.key), " "));
    for (const Value& rule : input.entries()) fmt::print("#   {} = {}\n", rule.key, to_toml(rule));
  }
  const std::vector<std::string> lines = alternative_lines(found.at("indistinguishable").items());
  if (!lines.empty()) fmt::print("\n# The evidence cannot tell it from:\n#   {}\n", join(lines, "\n#   "));
}

class Identify : public Subcommand {
 public:
  void declare(Options& options) override {
    options.text("design", "DESIGN.toml", path_, "A design file whose ports and types are right", true);
    declare_overrides(options, overrides_);
    declare_seed_and_jobs(options, run_);
    options.text("--out", "DIR", out_, "Also write what was found to result.json there");
    options.flag("--json", json_, "Print JSON");
  }

  int run() override {
    std::optional<ResultsFolder> folder;
    if (!out_.empty()) remove_results(folder.emplace(out_));
    // What is identified is the text and the build that decide `check`'s verdict.
    run_.cases = 0;
    run_.stop_at_first = true;
    const Design given = load_design(path_, overrides_);
    need_standard_contract(given, "`identify`");
    const Confirmed decisive = confirmed_check(given, run_);
    for (const std::string& note : decisive.record.notes) fmt::print(stderr, "note: {}\n", note);
    const Design& design = *decisive.design;
    const ModelLibrary& library = decisive.library;
    const Isolated found = run_isolated([&] { return findings(design, load_model(design, library), run_.seed); });
    if (found.death) {
      fmt::print(stderr, "{} `bitexact check` saves the case.\n", found.death->text);
      return exit_wrong_design;
    }
    const std::string json = to_json(found.result) + "\n";
    if (folder) folder->write("result.json", json);
    json_ ? fmt::print("{}", json) : print(found.result, design);
    return found.result.at("passes").boolean() ? exit_pass : exit_wrong_design;
  }

 private:
  std::string path_, out_;
  Overrides overrides_;
  RunOptions run_;
  bool json_ = false;
};

}  // namespace

std::unique_ptr<Subcommand> identify_command() { return std::make_unique<Identify>(); }

}  // namespace bitexact
