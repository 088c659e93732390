// The search starts from a sender so gentle that any design could follow it, and finds the contract there. It then
// takes back one rule of one input at a time, as far towards what the design file says as the design still passes.
#include "tb/explain/pacing_rules.hpp"

namespace bitexact {
namespace {

constexpr int longest_interval_tried = 16, longest_gap_tried = 32;
constexpr std::array<std::string_view, 3> idle_names{"junk", "zero", "hold"};

// In the order in which they are taken back.
Value rules_of(const Channel& input) {
  return Value::table({{"overlap", input.overlap},
                       {"stalls", input.pacing.stalls},
                       {"idle", idle_names.at(static_cast<std::size_t>(input.pacing.idle))},
                       {"gap", input.pacing.gap},
                       {"interval", input.pacing.interval}});
}

// Those of the file's own [[input]] tables that can have rules.
std::vector<std::size_t> paced_inputs(const Design& design) {
  const Value* tables = design.document.find("input");
  std::vector<std::size_t> indices;
  for (std::size_t i = 0; tables != nullptr && design.binding.clock && i < tables->one_or_more().size(); ++i) {
    if (design.binding.inputs[i].valid) indices.push_back(i);
  }
  return indices;
}

// The rules go into the document, so that they outlast a change of the contract.
Design with_rules(Design design, std::size_t input, const Value& rules) {
  std::vector<Value> tables = design.document.at("input").one_or_more();
  for (const Value& rule : rules.entries()) tables[input].set(rule.key, rule);
  design.document.set("input", Value::list(tables));
  return with_keys(design, Value::table()).value_or(design);
}

Design take_back(Design design, std::size_t input, const Value& stated, const ModelInterface& model,
                 std::uint64_t seed) {
  const Value gentle = rules_of(design.binding.inputs[input]).at(stated.key);
  for (Value tried = stated; to_toml(tried) != to_toml(gentle); tried = tried.integer() + 1) {
    Design harder = with_rules(design, input, Value::table({{stated.key, tried}}));
    if (!first_failure(harder, model, seed)) return harder;
    if (!tried.is(Value::Kind::integer)) break;
  }
  return design;
}

}  // namespace

Identity identify_with_pacing(const Design& design, const ModelInterface& model, std::uint64_t seed) {
  Identity plain = identify(design, model, seed);
  const std::vector<std::size_t> inputs = paced_inputs(design);
  if (plain.passes || inputs.empty()) return plain;
  // A design that passes with junk passes with either of these.
  for (const std::string_view idle : {"hold", "zero"}) {
    for (const int interval : {1, longest_interval_tried}) {
      Design gentle = design;
      for (const std::size_t input : inputs) {
        const Pacing& stated = design.binding.inputs[input].pacing;
        gentle = with_rules(gentle, input,
                            Value::table({{"overlap", false},
                                          {"stalls", false},
                                          {"idle", idle},
                                          {"gap", std::max(stated.gap, longest_gap_tried)},
                                          {"interval", std::max(stated.interval, interval)}}));
      }
      Identity found = identify(gentle, model, seed);
      if (!found.passes) continue;
      for (const std::size_t input : inputs) {
        const Value stated = rules_of(design.binding.inputs[input]);
        for (const Value& rule : stated.entries()) found.design = take_back(found.design, input, rule, model, seed);
      }
      return found;
    }
  }
  return plain;
}

Value changed_pacing(const Design& given, const Design& found) {
  Value changes = Value::table();
  for (const std::size_t input : paced_inputs(given)) {
    const Value before = rules_of(given.binding.inputs[input]);
    const Value after = rules_of(found.binding.inputs[input]);
    Value keys = Value::table();
    for (const Value& rule : after.entries()) {
      if (to_toml(rule) != to_toml(before.at(rule.key))) keys.set(rule.key, rule);
    }
    if (!keys.entries().empty()) changes.set(given.binding.inputs[input].name, keys);
  }
  return changes;
}

}  // namespace bitexact
