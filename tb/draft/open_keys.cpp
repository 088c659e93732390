// A type is as wide as its port's lanes, which are known only once the file is bound. So it is bound twice, first with
// values that any port can carry.
#include "tb/draft/open_keys.hpp"

#include "tb/draft/names.hpp"
#include "tb/dut/elaborate.hpp"

namespace bitexact {
namespace {

constexpr int beats_assumed = 16;
constexpr int spare_bits = 16;
constexpr int longest_shift_assumed = 31;
constexpr std::string_view type_keys = "x w acc out";
constexpr std::string_view number_keys = "bias x_zero w_zero zero_point multiplier shift";

bool is_todo(const Value* value) { return value != nullptr && value->is(Value::Kind::text) && value->text() == "TODO"; }

std::optional<Value> placeholder(const std::string& key) {
  if (among(key, type_keys)) return "uint1";
  if (key == "terms" || key == "multiplier") return 1;
  if (key == "rounding") return "half_even";
  if (among(key, "clamp_min clamp_max")) return "out";
  return among(key, number_keys) ? std::optional<Value>(0) : std::nullopt;
}

// In the old value's place, for messages.
void replace(Value& table, const std::string& key, Value value) {
  value.place = table.at(key).place;
  value.key_place = table.at(key).key_place;
  table.set(key, std::move(value));
}

void start_latencies(Value& document) {
  if (document.find("output") == nullptr) return;
  std::vector<Value> outputs = document.at("output").one_or_more();
  for (Value& output : outputs) {
    if (output.is(Value::Kind::table) && is_todo(output.find("latency"))) replace(output, "latency", 0);
  }
  replace(document, "output", Value::list(outputs));
}

int width_of(const Field* field, int otherwise) { return field != nullptr ? field->width : otherwise; }

// Any length up to some beats, if the design is told where a sum ends, and else one beat.
Value assumed_terms(const Binding& binding) {
  int in_a_beat = 1;
  const Field* x = binding.find(Key::x);
  for (const LaneAxis& axis : x != nullptr ? x->lane_axes : std::vector<LaneAxis>()) {
    if (axis.axis == Axis::k) in_a_beat = axis.count;
  }
  const auto marks_end = [&](const Channel& input) {
    return input.last || input.first || (input.after && binding.inputs[*input.after].fields.empty());
  };
  const Field* port = binding.find(Key::terms);
  if (port == nullptr && std::ranges::none_of(binding.inputs, marks_end)) return in_a_beat;
  const Wide most = std::min(Wide{in_a_beat * beats_assumed}, power_of_two(width_of(port, 32)) - 1);
  return Value::list({1, most});
}

// The RTL multiplies variables, and never as signed ones.
bool looks_unsigned(const SyntaxTree& tree) {
  const auto has_product = [&](const char* kind) {
    return tree.root.contains([&](const SyntaxNode& node) {
      return node.is(kind) && std::ranges::count(node.children, "const", &SyntaxNode::kind) == 0;
    });
  };
  return has_product("mul") && !has_product("muls");
}

// Nothing where the placeholder serves.
std::optional<Value> assumed_value(const std::string& name, const Design& design, bool is_signed) {
  const Binding& binding = design.binding;
  const auto type_of = [&](int bits) { return Value(Format{bits, is_signed}.name()); };
  if (name == "out") return type_of(width_of(binding.find(Result::out), 8));
  if (name == "terms") return assumed_terms(binding);
  if (name == "acc" && design.contract.multiplies) {
    const int product = width_of(binding.find(Key::x), 8) + width_of(binding.find(Key::w), 8);
    const int roomy = std::max(product + spare_bits, width_of(binding.find(Key::bias), 0) + 1);
    return type_of(width_of(binding.find(Result::raw), roomy));
  }
  const Field* field = binding.find(key_named(name).value());
  if (field == nullptr || name == "rounding") return std::nullopt;
  if (name == "shift") return Value::list({0, std::min(power_of_two(field->width) - 1, Wide{longest_shift_assumed})});
  return name == "multiplier" ? Value(fmt::format("uint{}", field->width)) : type_of(field->width);
}

}  // namespace

OpenDesign load_open_design(const fs::path& path, const Overrides& overrides) {
  Value document = read_toml(path);
  std::vector<std::string> open;
  if (const Value* stated = document.find("contract"); stated != nullptr && stated->is(Value::Kind::table)) {
    Value contract = *stated;
    for (const Value& entry : stated->entries()) {
      if (!is_todo(&entry) || !placeholder(entry.key)) continue;
      replace(contract, entry.key, placeholder(entry.key).value());
      open.push_back(entry.key);
    }
    document.set("contract", contract);
  }
  start_latencies(document);
  DesignFile file = read_design_file(path, overrides, document);
  Netlist netlist = elaborate(file.sources);
  const Design rough = bind(file, netlist);
  Value contract = file.document.at("contract");
  const bool is_signed = open.empty() || !rough.contract.multiplies || !looks_unsigned(syntax_tree_of(file.sources));
  for (const std::string& key : open) {
    if (const auto value = assumed_value(key, rough, is_signed)) replace(contract, key, *value);
  }
  file.document.set("contract", contract);
  return {.design = open.empty() ? rough : bind(std::move(file), std::move(netlist)), .assumed = open};
}

}  // namespace bitexact
