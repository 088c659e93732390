// The keys that pace a channel: idle, interval, gap, stalls, index, and a valid for each lane.
#include "tb/design/expansion.hpp"
#include "tb/design/field_table.hpp"

namespace bitexact {
namespace {

constexpr int longest_pause = 4096;

Idle read_idle(const Value& table) {
  const Value* idle = table.find("idle");
  if (idle == nullptr || idle->text() == "junk") return Idle::junk;
  if (idle->text() == "zero") return Idle::zero;
  if (idle->text() != "hold")
    idle->refuse(fmt::format("'{}' is no way to idle", idle->text()), R"(write "junk", "zero" or "hold")");
  return Idle::hold;
}

void expand_rules(Expansion& expansion, const Value& table, std::size_t index) {
  for (const char* key : pacing_keys) {
    const Value* entry = table.find(key);
    if (entry == nullptr) continue;
    expansion.need_clock(*entry, fmt::format("'{}'", key));
    if (table.find("valid") == nullptr) {
      throw InputError(entry->key_place, fmt::format("'{}' is for an input with a valid", key),
                       "bind valid; an input without one takes a beat in every cycle");
    }
  }
  const auto number = [&](const char* key, int least) {
    return table.find(key) != nullptr ? expansion.numbers.number(table.at(key), least, longest_pause) : least;
  };
  const Pacing pacing{.idle = read_idle(table),
                      .interval = number("interval", 1),
                      .gap = number("gap", 0),
                      .stalls = table.find("stalls") == nullptr || table.at("stalls").boolean()};
  expansion.later([=](Binding& binding) { binding.inputs[index].pacing = pacing; });
}

void expand_index(Expansion& expansion, Value& table, std::size_t index) {
  if (table.find("index") == nullptr) return;
  const Value entry = table.at("index");
  const AdapterPort port = expansion.connect("index", entry, Direction::input, false);
  const AdapterPort calm = expansion.calm();
  if (table.find("first") == nullptr) {
    const std::string link = fmt::format("input{}.first", index + 1);
    expansion.add_link(link, 1, Direction::input);
    table.set("first", placed(link, entry.place));
  }
  expansion.later([=, &contract = expansion.contract](Binding& binding) {
    const Channel& input = binding.inputs[index];
    const std::size_t beats = beats_per_case(contract, input, contract.max_terms());
    const int width = port.bits.width();
    if (power_of_two(width) < beats) {
      entry.refuse(fmt::format("'{}' has {}, and cannot number {} beats", entry.text(), counted(width, "bit"), beats),
                   "check terms and lanes, or bind a wider port");
    }
    binding.adapters.push_back(
        {.module = "index",
         .parameters = {parameter("WIDTH", width), parameter("IDLE", static_cast<int>(input.pacing.idle))},
         .ports = {reading("valid", input.valid), reading("ready", input.ready), reading("first", input.first), port,
                   calm},
         .title = fmt::format("index of input {}", index + 1)});
  });
}

// All the valids of a list, or all the bits of one port.
AdapterPort connect_lanes(Expansion& expansion, const Value& ports, Direction side) {
  const bool is_list = ports.is(Value::Kind::list);
  std::optional<AdapterPort> all;
  for (const Value& item : ports.one_or_more()) {
    const AdapterPort lane = expansion.connect("lanes", item, side, is_list);
    if (!all) {
      all = lane;
      continue;
    }
    if (lane.inverted != all->inverted) item.refuse("some of these valids are inverted", "invert all or none");
    all->bits.append(lane.bits);
  }
  if (!all) ports.refuse("this list is empty", "name one valid for each lane");
  return *all;
}

void expand_lane_valids(Expansion& expansion, Value& table, Direction side, std::size_t index) {
  const Value* found = table.find("valid");
  if (found == nullptr || !(found->is(Value::Kind::table) || found->is(Value::Kind::list))) return;
  const Value valid = found->is(Value::Kind::table) ? *found : placed(Value::table({{"port", *found}}), found->place);
  valid.allow_only({"port", "delay", "skew"});
  expansion.need_clock(valid, "a valid for each lane");
  const AdapterPort lanes = connect_lanes(expansion, valid.at("port"), side);
  const auto number = [&](const char* key, int least) {
    return valid.find(key) != nullptr ? expansion.numbers.number(valid.at(key), least, longest_lane_delay) : 0;
  };
  const int delay = number("delay", 0);
  const int skew = number("skew", -longest_lane_delay);
  const int last = last_lane_delay(delay, skew, lanes.bits.width(), valid);
  const bool is_input = side == Direction::input;
  if (!is_input && delay > 0 && last > 0)
    valid.refuse("the earliest valid of an output is its handshake, so it has no delay", "count the delays from it");

  const std::string name = fmt::format("{}{}.valid", table.key, index + 1);
  const Bits link = expansion.add_link(name, 1, side);
  table.set("valid", placed(name, valid.place));
  expansion.later([=](Binding& binding) {
    const Channel& channel = (is_input ? binding.inputs : binding.outputs)[index];
    Adapter adapter{
        .module = is_input ? "lane_valids" : "lane_check",
        .parameters = {parameter("LANES", lanes.bits.width()), parameter("DELAY", delay), parameter("SKEW", skew)},
        .ports = {lanes, reading("ready", channel.ready), is_input ? reading("valid", link) : driving("valid", link)},
        .title = fmt::format("valids of {} {}", is_input ? "input" : "output", index + 1)};
    if (!is_input) adapter.parameters.push_back(parameter("NUMBER", index + 1));
    binding.adapters.push_back(std::move(adapter));
  });
}

}  // namespace

void expand_pacing(Expansion& expansion) {
  for (const Direction side : {Direction::input, Direction::output}) {
    const std::string name = side == Direction::input ? "input" : "output";
    std::vector<Value> tables = tables_of(expansion.document, name);
    if (tables.empty()) continue;
    for (std::size_t index = 0; index < tables.size(); ++index) {
      if (side == Direction::input) {
        expand_rules(expansion, tables[index], index);
        expand_index(expansion, tables[index], index);
      }
      expand_lane_valids(expansion, tables[index], side, index);
    }
    expansion.document.set(name, placed(Value::list(tables), expansion.document.at(name).place));
  }
}

}  // namespace bitexact
