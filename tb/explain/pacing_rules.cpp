// The search starts from a sender so gentle that any design could follow it. It then takes back one rule of one input
// at a time, as far towards what the design file says as the design still passes.
#include "tb/explain/pacing_rules.hpp"

#include "tb/explain/binding_text.hpp"
#include "tb/explain/probes.hpp"
#include "tb/sim/player.hpp"

namespace bitexact {
namespace {

constexpr int longest_interval_tried = 16, longest_gap_tried = 32;
constexpr std::array<std::string_view, 3> idle_names{"junk", "zero", "hold"};

Value rules_of(const Channel& input) {
  return Value::table({{"overlap", input.overlap},
                       {"stalls", input.pacing.stalls},
                       {"idle", idle_names.at(static_cast<std::size_t>(input.pacing.idle))},
                       {"gap", input.pacing.gap},
                       {"interval", input.pacing.interval}});
}

// Those of the file's own [[input]] tables that can have rules.
std::vector<std::size_t> paced_inputs(const Design& design) {
  std::vector<std::size_t> indices;
  for (std::size_t i = 0; design.binding.clock && i < own_tables(design, "input"); ++i) {
    if (design.binding.inputs[i].valid) indices.push_back(i);
  }
  return indices;
}

// The rules go into the document, so that they outlast a change of the contract.
Design with_rules(const Design& design, std::size_t input, const Value& rules) {
  Design changed = design;
  set_keys(changed, "input", input, rules);
  return with_document(design, changed.document).value_or(design);
}

using Passes = std::function<bool(const Design&)>;

// With one rule as near to the `stated` one as the design still passes with. A number is raised until it does.
Design take_back(Design design, std::size_t input, const Value& stated, const Passes& passes) {
  const Value gentle = rules_of(design.binding.inputs[input]).at(stated.key);
  for (Value tried = stated; to_toml(tried) != to_toml(gentle); tried = tried.integer() + 1) {
    Design harder = with_rules(design, input, Value::table({{stated.key, tried}}));
    if (passes(harder)) return harder;
    if (!tried.is(Value::Kind::integer)) break;
  }
  return design;
}

// A rule that is taken back later may stand in for one before it.
Design take_back_in_order(const Design& given, Design design, std::initializer_list<std::string_view> rules,
                          const Passes& passes) {
  for (const std::string_view rule : rules) {
    for (const std::size_t input : paced_inputs(given))
      design = take_back(std::move(design), input, rules_of(given.binding.inputs[input]).at(rule), passes);
  }
  return design;
}

double cycles_a_case(const Design& design, const ModelInterface& model) {
  const Segment probe = random_segment(design, 1);
  Player player(design, model);
  player.bench.power_up(power_up_zeros);
  player.play(probe, false);
  return static_cast<double>(player.bench.activity.cycles) / static_cast<double>(probe.cases.size());
}

// The document has only the rules that differ from those of `given`, so that no default is spelt out.
Design with_only_changed_rules(const Design& given, const Design& found) {
  Value document = found.document;
  std::vector<Value> tables = document.at("input").one_or_more();
  for (const std::size_t input : paced_inputs(given)) {
    const Value stated = rules_of(given.binding.inputs[input]);
    const Value written = own_table(given, "input", input);
    Value kept = Value::table();
    for (const Value& entry : tables[input].entries()) {
      const Value* rule = stated.find(entry.key);
      if (rule == nullptr || to_toml(*rule) != to_toml(entry)) {
        kept.set(entry.key, entry);
      } else if (written.find(entry.key) != nullptr) {
        kept.set(entry.key, written.at(entry.key));
      }
    }
    tables[input] = kept;
  }
  document.set("input", Value::list(tables));
  return with_document(found, document).value_or(found);
}

}  // namespace

std::vector<Design> gentle_pacings(const Design& design) {
  std::vector<Design> list;
  if (paced_inputs(design).empty()) return list;
  // A design that passes with junk passes with either of these.
  for (const std::string_view idle : {"hold", "zero"}) {
    for (const int interval : {1, longest_interval_tried}) {
      Design& gentle = list.emplace_back(design);
      for (const std::size_t input : paced_inputs(design)) {
        const Pacing& stated = design.binding.inputs[input].pacing;
        gentle = with_rules(gentle, input,
                            Value::table({{"overlap", false},
                                          {"stalls", false},
                                          {"idle", idle},
                                          {"gap", std::max(stated.gap, longest_gap_tried)},
                                          {"interval", std::max(stated.interval, interval)}}));
      }
    }
  }
  return list;
}

Design weakest_pacing(const Design& given, const Design& gentle, const ModelInterface& model, const Passes& passes) {
  constexpr double cycles_to_turn_round = 2.5;
  Design found = take_back_in_order(given, gentle, {"overlap", "stalls", "idle", "gap", "interval"}, passes);
  const bool pauses = std::ranges::any_of(paced_inputs(given), [&](std::size_t input) {
    const Pacing& stated = given.binding.inputs[input].pacing;
    const Pacing& needed = found.binding.inputs[input].pacing;
    return needed.gap > stated.gap || needed.interval > stated.interval;
  });
  if (pauses) {
    // A pause that lasts until the result is out is better told as that, whatever the latency is.
    Design in_turn = take_back_in_order(given, gentle, {"gap", "interval", "stalls", "idle", "overlap"}, passes);
    if (cycles_a_case(in_turn, model) < cycles_a_case(found, model) + cycles_to_turn_round) found = std::move(in_turn);
  }
  return with_only_changed_rules(given, found);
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
