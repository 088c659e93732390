#include "tb/design/design.hpp"

#include "tb/design/binding_rules.hpp"
#include "tb/design/channel_table.hpp"
#include "tb/design/expansion.hpp"
#include "tb/design/vhdl.hpp"
#include "tb/support/paths.hpp"

namespace bitexact {
namespace {

void refuse_draft(const Value& value) {
  if (value.is(Value::Kind::text) && value.text() == "TODO") {
    value.refuse("this is still a draft", "replace each \"TODO\" with what the design does, or remove its line");
  }
  if (!value.is(Value::Kind::table) && !value.is(Value::Kind::list)) return;
  for (const Value& child : value.is(Value::Kind::table) ? value.entries() : value.items()) refuse_draft(child);
}

// An input that is set to a number, a range or a type keeps its axes.
Value with_input(Value inputs, Value value) {
  const Value& old = inputs.at(value.key);
  const std::string name = value.key;
  if (old.is(Value::Kind::table) && old.find("axes") != nullptr && !value.is(Value::Kind::table)) {
    Value changed = Value::table({{"range", value}});
    changed.place = value.place;
    for (const char* kept : {"axes", "sorted"}) {
      if (old.find(kept) != nullptr) changed.set(kept, old.at(kept));
    }
    value = changed;
  }
  inputs.set(name, value);
  return inputs;
}

// `in_file` keeps what --set must not lose: a type's frac, and the codes of a choice.
Value contract_with_overrides(Value& in_file, const std::vector<std::string>& overrides) {
  Value table = in_file;
  for (const std::string& text : overrides) {
    Value value = parse_assignment("--set", text);
    const std::string name = value.key;
    if (table.find("formula") != nullptr && table.find("inputs") != nullptr &&
        table.at("inputs").find(name) != nullptr) {
      table.set("inputs", with_input(table.at("inputs"), value));
      continue;
    }
    const auto key = key_named(name);
    const bool choice = key && is_choice(*key);
    const Value* old = in_file.find(name);
    if (choice && value.is(Value::Kind::table)) {
      in_file.set(name, value);
    } else if (!choice && old != nullptr && old->is(Value::Kind::table) && value.is(Value::Kind::text)) {
      Value typed = *old;
      typed.set("type", value);
      value = typed;
    }
    table.set(name, value);
  }
  return table;
}

}  // namespace

Value parse_assignment(const std::string& option, const std::string& text) {
  const std::size_t equals = text.find('=');
  const std::string whole = option + " " + text;
  if (equals == std::string::npos)
    throw InputError({whole}, "there is no value", fmt::format("write {} NAME=VALUE", option));
  Value value = parse_option_value(text.substr(equals + 1), whole);
  value.key = trim(std::string_view(text).substr(0, equals));
  return value;
}

DesignFile read_design_file(const fs::path& path, const Overrides& overrides) {
  return read_design_file(path, overrides, read_toml(path));
}

DesignFile read_design_file(const fs::path& path, const Overrides& overrides, Value document) {
  DesignFile file{.path = normal_path(fs::absolute(path)), .overrides = overrides, .document = std::move(document)};
  file.document.allow_only({"rtl", "contract", "input", "output", "bus", "step", "memory"});
  refuse_draft(file.document);
  for (const char* table : {"rtl", "contract"}) {
    if (file.document.find(table) == nullptr) {
      file.document.refuse(fmt::format("there is no [{}] table", table), "`bitexact init` drafts a design file");
    }
  }
  const Value& rtl = file.document.at("rtl");
  rtl.allow_only({"top", "sources", "include_dirs", "defines", "parameters", "verilator_args", "clock", "reset",
                  "enable", "tie", "timeout", "reset_cycles", "extra_tops", "interfaces"});
  file.sources = read_sources(rtl, file.path.parent_path());
  for (const std::string& text : overrides.parameters) {
    const Value value = parse_assignment("-P", text);
    file.sources.set_parameter(value.key, value);
  }
  translate_vhdl(file.sources, rtl.at("sources").place);
  return file;
}

Design bind(DesignFile file, Netlist netlist) {
  Design design{std::move(file), std::move(netlist)};
  const NumberReader numbers(design.netlist.top_module(), design.path.parent_path());
  Value in_file = design.document.at("contract");
  const Value contract = contract_with_overrides(in_file, design.overrides.contract);
  design.contract = read_contract(contract, numbers);

  Value document = design.document;
  Value rtl = document.at("rtl");
  Value ties = rtl.find("tie") != nullptr ? rtl.at("tie") : Value::table();
  for (const std::string& text : design.overrides.ties) {
    const Value value = parse_assignment("--tie", text);
    ties.set(value.key, value);
  }
  rtl.set("tie", ties);
  document.set("rtl", rtl);
  document.set("contract", contract);
  const Expansion expansion(document, design.netlist, numbers, design.contract);
  try {
    const FieldContext context{
        .netlist = expansion.netlist, .numbers = numbers, .contract = design.contract, .contract_table = in_file};
    design.binding = read_binding(expansion.document, context);
  } catch (const InputError& error) {
    if (document.find("step") == nullptr && document.find("memory") == nullptr) throw;
    throw InputError(error.place(), as_written(error.what()), as_written(error.mend()));
  }
  complete_contract(design.binding, design.contract);
  expansion.finish(design.binding);
  if (design.overrides.bus_has_own_waits) give_own_waits(design.binding);
  return design;
}

void need_standard_contract(const Design& design, std::string_view what) {
  if (design.contract.is_standard()) return;
  design.document.at("contract")
      .refuse(fmt::format("{} needs a contract of keys, with operands that stream in through ports", what),
              "`check`, `export` and `mutate` take formulas, fixed or held operands, and a bias without x and w");
}

Design with_contract(const Design& design, const std::vector<std::string>& settings) {
  DesignFile file = design;
  file.overrides.contract.insert(file.overrides.contract.end(), settings.begin(), settings.end());
  return bind(std::move(file), design.netlist);
}

}  // namespace bitexact
