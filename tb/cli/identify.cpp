// bitexact identify
#include "tb/explain/identify.hpp"

#include <map>

#include "tb/cli/common.hpp"
#include "tb/draft/open_keys.hpp"
#include "tb/explain/binding_search.hpp"
#include "tb/explain/binding_text.hpp"
#include "tb/explain/confirm.hpp"
#include "tb/explain/pacing_rules.hpp"
#include "tb/report/reports.hpp"
#include "tb/sim/workers.hpp"
#include "tb/support/struct_value.hpp"

namespace bitexact {
namespace {

// What --json prints. The tables have the keys of a design file.
struct Identification {
  Value contract;
  bool passes = false;
  Value changed;                         // The keys of the contract that differ from those given,
  std::vector<std::string> assumed;      // and those that were TODO.
  std::string binding;                   // Its lines that change.
  Value latency = Value::table();        // By the output's name.
  Value pacing;                          // By the input's name.
  std::vector<Value> indistinguishable;  // Other keys that fit all the evidence too.
  BITEXACT_MEMBERS(contract, passes, changed, assumed, binding, latency, pacing, indistinguishable)
};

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

// Only for a design that passes. If it dies meanwhile, there is nothing to list.
std::vector<Value> rival_contracts(const FoundBinding& found, std::uint64_t seed) {
  if (!found.passes) return {};
  return run_isolated([&] { return indistinguishable(found.design, load_model(found.design, found.library), seed); })
      .result;
}

Identification identification_of(const Design& given, const FoundBinding& found,
                                 const std::vector<std::string>& assumed, std::uint64_t seed) {
  Identification result{.contract = contract_table(found.design),
                        .passes = found.passes,
                        .changed = found.keys,
                        .assumed = assumed,
                        .binding = binding_text(given, found.design),
                        .pacing = changed_pacing(given, found.design),
                        .indistinguishable = rival_contracts(found, seed)};
  for (const Channel& output : found.design.binding.outputs) {
    if (output.latency) result.latency.set(output.name, *output.latency);
  }
  return result;
}

void print_table(const std::string& heading, const Value& table) {
  fmt::print("{}\n", heading);
  for (const Value& entry : table.entries()) fmt::print("{} = {}\n", entry.key, to_toml(entry));
}

// With -P and --tie written in.
Value rtl_table(const Design& design) {
  Value rtl = design.document.at("rtl");
  for (const auto& [key, texts] :
       {std::pair("parameters", design.overrides.parameters), {"tie", design.overrides.ties}}) {
    for (const std::string& text : texts) {
      const Value value = parse_assignment(key, text);
      Value table = rtl.find(key) != nullptr ? rtl.at(key) : Value::table();
      table.set(value.key, value);
      rtl.set(key, table);
    }
  }
  return rtl;
}

void print_contract(const Identification& found) {
  fmt::print("[contract]\n");
  for (const Value& entry : found.contract.entries()) {
    const bool was_todo = std::ranges::count(found.assumed, entry.key) > 0;
    const char* note = found.changed.find(entry.key) != nullptr ? "  # changed" : was_todo ? "  # assumed" : "";
    fmt::print("{} = {}{}\n", entry.key, to_toml(entry), note);
  }
}

void print_whole_file(const Identification& found, const Design& design) {
  print_table("[rtl]", rtl_table(design));
  fmt::print("\n");
  print_contract(found);
  if (const Value* bus = design.document.find("bus")) print_table("\n[bus]", *bus);
  for (const char* name : {"step", "input", "output", "memory"}) {
    for (std::size_t index = 0; index < own_tables(design, name); ++index)
      print_table(fmt::format("\n[[{}]]", name), design.document.at(name).one_or_more()[index]);
  }
}

void print_identification(const Identification& found, const Design& design, bool whole_file) {
  const std::string& binding = found.binding;
  if (found.passes) {
    fmt::print("# '{}' passes under this contract{}.\n", design.netlist.top,
               binding.empty() ? "" : " and the binding below");
  } else {
    fmt::print(
        "# No contract was found under which '{}' passes; this is the nearest. `bitexact check` says what goes "
        "wrong.\n",
        design.netlist.top);
  }
  if (whole_file) {
    print_whole_file(found, design);
  } else {
    print_contract(found);
    if (!binding.empty()) fmt::print("\n# These lines of the binding change:\n{}\n", binding);
  }
  for (const Value& input : found.pacing.entries()) {
    fmt::print("\n# {} needs {}. If its sender does not keep to that, the design is wrong.\n",
               join(split(input.key), " "), to_toml(input));
  }
  const std::vector<std::string> lines = alternative_lines(found.indistinguishable);
  if (!lines.empty()) fmt::print("\n# The evidence cannot tell it from:\n#   {}\n", join(lines, "\n#   "));
}

class Identify : public Subcommand {
 public:
  void declare(Options& options) override {
    options.text("design", "DESIGN.toml", path_, "A design file or a draft whose ports are right", true);
    declare_overrides(options, overrides_);
    declare_seed_and_jobs(options, run_);
    options.text("--out", "DIR", out_, "Also write what was found to result.json there");
    options.flag("--whole", whole_file_, "Print a whole design file, to be saved beside this one");
    options.flag("--json", json_, "Print JSON");
  }

  int run() override {
    std::optional<ResultsFolder> folder;
    if (!out_.empty()) remove_results(folder.emplace(out_));
    // What is identified is the text and the build that decide `check`'s verdict.
    run_.cases = 0;
    run_.stop_at_first = true;
    const OpenDesign given = load_open_design(path_, overrides_);
    need_standard_contract(given.design, "`identify`");
    const Confirmed decisive = confirmed_check(given.design, run_);
    for (const std::string& note : decisive.record.notes) fmt::print(stderr, "note: {}\n", note);
    const FoundBinding found = search_binding(*decisive.design, decisive.library,
                                              {.seed = run_.seed, .jobs = run_.jobs, .contract_is_open = true});
    if (found.death) {
      fmt::print(stderr, "{} `bitexact check` saves the case.\n", found.death->text);
      return exit_wrong_design;
    }
    const Identification result = identification_of(*decisive.design, found, given.assumed, run_.seed);
    const std::string json = to_json(to_value(result)) + "\n";
    if (folder) folder->write("result.json", json);
    if (json_) {
      fmt::print("{}", json);
    } else {
      print_identification(result, found.design, whole_file_);
    }
    return found.passes ? exit_pass : exit_wrong_design;
  }

 private:
  std::string path_, out_;
  Overrides overrides_;
  RunOptions run_;
  bool json_ = false, whole_file_ = false;
};

}  // namespace

std::unique_ptr<Subcommand> identify_command() { return std::make_unique<Identify>(); }

}  // namespace bitexact
