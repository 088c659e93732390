// The [[step]] tables. A step with fields, or with an order among the inputs, becomes a channel, and one adapter runs
// all the steps in turn.

#include "tb/design/bus_master.hpp"
#include "tb/support/regex.hpp"

namespace bitexact {
namespace {

constexpr std::size_t most_steps = 200;
constexpr int status_bits = 64;
constexpr std::array step_keys{"write", "read", "poll", "stride", "value", "mask"};
constexpr std::array channel_keys{"name", "after", "overlap", "pad"};
constexpr std::array handshake_keys{"valid",           "ready", "first",    "last", "hold",   "latency",
                                    "waits_for_ready", "idle",  "interval", "gap",  "stalls", "index"};

bool is_among(const auto& keys, const std::string& key) { return std::ranges::count(keys, key) > 0; }

struct Step {
  Value address;  // Its key is write, read or poll.
  Wide start, stride, value, mask, match;
  std::optional<std::size_t> channel;
  std::size_t beats = 1;  // At most.
  std::string data;       // The link that its fields bind.

  [[nodiscard]] bool writes() const { return address.key == "write"; }
  [[nodiscard]] bool polls() const { return address.key == "poll"; }
  [[nodiscard]] Wide end() const { return start + stride * Wide{beats - 1}; }
};

class StepReader {
 public:
  StepReader(Expansion& expansion, BusMaster master, bool is_command)
      : expansion_(expansion), master_(std::move(master)), is_command_(is_command) {}

  void read(const Value& table) {
    Step step{.address = address_of(table)};
    step.start = number(step.address, master_.address_bits, false);
    const auto optional = [&](const char* key, int bits, bool allowed, const char* mend) {
      const Value* entry = table.find(key);
      if (entry != nullptr && !allowed)
        throw InputError(entry->key_place, fmt::format("'{}' has no effect in this step", key), mend);
      return entry != nullptr ? number(*entry, bits, true) : Wide{0};
    };
    add_channel(table, step);
    step.stride = optional("stride", master_.address_bits, step.channel.has_value(), "bind a field, or remove it");
    step.mask = optional("mask", master_.read_bits, step.polls(), "only a poll has a mask");
    if (step.polls()) {
      read_poll(table, step);
    } else {
      step.value = optional("value", master_.write_bits, step.writes() || is_command_, "a read sends no data");
    }
    steps_.push_back(std::move(step));
  }

  // The adapters are made once the channels have been read.
  void finish(const Value& bus) {
    std::vector<AdapterPort> ports;
    for (const auto& [name, bits] : channel_side_) {
      const bool is_driven = name == "in_ready" || name == "out_valid" || name == "out_data";
      ports.push_back(is_driven ? driving(name, bits) : reading(name, bits));
    }
    add_start(bus, ports);
    const auto join = [&](const char* name, int bits, bool to_master) {
      const Bits link = expansion_.add_link(fmt::format("bus.{}", name), bits, Direction::output);
      ports.push_back(to_master ? driving(name, link) : reading(name, link));
      master_.adapter.ports.push_back(to_master ? reading(name, link) : driving(name, link));
      return link;
    };
    join("request", 1, true);
    join("writes", 1, true);
    join("step", 8, true);
    join("address", master_.address_bits, true);
    join("write_data", master_.write_bits, true);
    join("read_data", master_.read_bits, false);
    join("met", bus_waits, false);
    const Bus links{.waits_link = expansion_.add_link("bus.waits", bus_waits, Direction::output),
                    .answer_link = join("answer", 1, false),
                    .status_link = expansion_.add_link("bus.status", status_bits, Direction::output)};
    master_.adapter.ports.push_back(reading("waits", links.waits_link));
    master_.adapter.ports.push_back(expansion_.calm());
    ports.push_back(driving("status", links.status_link));
    expansion_.steps_done = expansion_.add_link("bus.done", 1, Direction::output);
    ports.push_back(driving("done", *expansion_.steps_done));
    expansion_.later(
        [ports, links, steps = steps_, master = master_, &contract = expansion_.contract](Binding& binding) {
          add_adapters(measured(steps, binding, contract, master.address_bits), master, ports, binding);
          binding.bus = links;
          describe_bus(steps, master, binding);
        });
  }

 private:
  static Value address_of(const Value& table) {
    const Value* found = nullptr;
    for (const char* key : {"write", "read", "poll"}) {
      const Value* entry = table.find(key);
      if (entry == nullptr) continue;
      if (found != nullptr) {
        throw InputError(entry->key_place, fmt::format("a step cannot both {} and {}", found->key, key),
                         "make two [[step]] tables of it");
      }
      found = entry;
    }
    if (found == nullptr) table.refuse("this step has no address", "add write, read or poll");
    return *found;
  }

  [[nodiscard]] Wide number(const Value& entry, int bits, bool may_be_negative) const {
    Wide value = expansion_.numbers.number(entry);
    if (value >= power_of_two(bits) || value < (may_be_negative ? -power_of_two(bits - 1) : Wide{0})) {
      entry.refuse(fmt::format("{} does not fit in the bus's {}", value, counted(bits, "bit")),
                   "addresses and data go on the ports unchanged");
    }
    return value;
  }

  void read_poll(const Value& table, Step& step) const {
    const Wide size = power_of_two(master_.read_bits);
    step.mask = floor_mod(step.mask, size);
    if (step.mask == 0) table.at("mask").refuse("a poll with a mask of 0 waits for nothing", "set the bits to test");
    const Value* value = table.find("value");
    step.match = value != nullptr ? floor_mod(number(*value, master_.read_bits, true), size) : step.mask;
    if (value != nullptr && (step.match & step.mask) != step.match)
      value->refuse("this value has bits outside the mask, so the poll would never end", "clear them, or widen mask");
  }

  // Every step has the links of both sides. Those that no channel binds are tied low, or left open.
  void add_links(const std::string& stem) {
    const auto add = [&](const std::string& port, int bits, Direction direction) {
      channel_side_[port].append(expansion_.add_link(fmt::format("{}.{}", stem, port), bits, direction));
    };
    add("in_valid", 1, Direction::input);
    add("in_last", 1, Direction::input);
    add("in_ready", 1, Direction::output);
    add("in_data", master_.write_bits, Direction::input);
    add("out_valid", 1, Direction::output);
    add("out_ready", 1, Direction::input);
    add("out_data", master_.read_bits, Direction::output);
  }

  void add_channel(const Value& table, Step& step) {
    const std::string stem = fmt::format("step{}", steps_.size() + 1);
    const std::string side = stem + (step.writes() ? ".in_" : ".out_");
    add_links(stem);
    step.data = side + "data";
    const auto on_link = [&](const Value& port) {
      static const Regex data(R"((^|[{,])\s*data\b)");
      std::string text = data.replace(port.text(), "$1" + step.data);
      if (text == port.text())
        port.refuse("the one port of a step is 'data'", R"(write "data" or a slice, such as "data[15:0]")");
      return text;
    };
    Value channel = placed(Value::table({{"name", fmt::format("step {}", steps_.size() + 1)}}), table.place);
    const Value* field = nullptr;
    const Value* other = nullptr;
    for (const Value& entry : table.entries()) {
      if (is_among(step_keys, entry.key)) continue;
      if (is_among(handshake_keys, entry.key))
        throw InputError(entry.key_place, fmt::format("a step has no '{}'", entry.key),
                         "the bus paces it; remove this");
      const bool is_field = !is_among(channel_keys, entry.key);
      if (is_field && entry.is(Value::Kind::integer)) refuse_misspelt(entry);
      if (is_field) {
        field = &entry;
        channel.set(entry.key, with_ports(entry, on_link));
      } else {
        other = &entry;
        channel.set(entry.key, entry);
      }
    }
    if (field == nullptr && other == nullptr) return;
    if (field == nullptr && !step.writes())
      throw InputError(other->key_place, fmt::format("'{}' is for a write", other->key), "move it to such a step");
    if (step.polls()) throw InputError(field->key_place, "a poll has no fields", "bind them in a read after it");
    for (const char* key : {"valid", "ready"}) channel.set(key, placed(side + key, table.place));
    if (step.writes()) channel.set("last", placed(side + "last", table.place));
    step.channel = expansion_.add_channel(step.writes() ? Direction::input : Direction::output, channel);
  }

  [[noreturn]] static void refuse_misspelt(const Value& entry) {
    throw InputError(entry.key_place, fmt::format("unknown key '{}' in 'step'", entry.key),
                     fmt::format("the nearest known key is '{}'; a field names bits of \"data\"",
                                 nearest(entry.key, {step_keys.begin(), step_keys.end()})));
  }

  // The steps start when the first write that is a channel has its beat. Without one, they get a channel of their own.
  void add_start(const Value& bus, std::vector<AdapterPort>& ports) {
    const auto first = std::ranges::find_if(steps_, [](const Step& step) { return step.writes() && step.channel; });
    if (first != steps_.end()) {
      const int index = static_cast<int>(first - steps_.begin());
      ports.push_back(reading("start", channel_side_.at("in_valid").slice(index, 1)));
      return;
    }
    ports.push_back(reading("start", expansion_.add_link("bus.start", 1, Direction::input)));
    ports.push_back(driving("idle", expansion_.add_link("bus.idle", 1, Direction::output)));
    expansion_.add_channel(
        Direction::input,
        placed(Value::table({{"name", "the bus"}, {"valid", "bus.start"}, {"ready", "bus.idle"}}), bus.place));
  }

  // With their beats, and with the bits that fields bind taken out of `value`.
  static std::vector<Step> measured(std::vector<Step> steps, const Binding& binding, const Contract& contract,
                                    int address_bits) {
    for (Step& step : steps) {
      if (!step.channel) continue;
      const Channel& channel = (step.writes() ? binding.inputs : binding.outputs)[*step.channel];
      refuse_delays(channel, "a bus");
      step.beats = beats_per_case(contract, channel, contract.max_terms());
      if (step.end() < 0 || step.end() >= power_of_two(address_bits)) {
        step.address.refuse(fmt::format("the last of {} beats would be at address {}, which is past the bus's {}",
                                        step.beats, step.end(), counted(address_bits, "bit")),
                            "check stride, terms and lanes");
      }
      for (const Field& field : channel.fields) take_out(field, step);
    }
    refuse_overlaps(steps);
    return steps;
  }

  static void take_out(const Field& field, Step& step) {
    for (const Bits& lane : field.lanes) {
      for (const Piece& piece : lane.pieces) {
        if (piece.signal != step.data)
          throw InputError(field.place, "the one port of a step is 'data'", "bind other signals in another table");
        const Wide mask = power_of_two(piece.low + piece.width) - power_of_two(piece.low);
        if (step.writes()) step.value -= step.value & mask;
      }
    }
  }

  // Steps may share a window, as when a write between them chooses a bank. To start inside another's is a slip.
  static void refuse_overlaps(const std::vector<Step>& steps) {
    for (const Step& run : steps) {
      if (!run.writes() || run.stride <= 0) continue;
      for (const Step& other : steps) {
        if (!other.writes() || !other.channel || other.start <= run.start || other.start > run.end()) continue;
        if (floor_mod(other.start - run.start, run.stride) != 0) continue;
        other.address.refuse(fmt::format("this address is among those of step {}, which writes from 0x{} to 0x{}",
                                         &run - steps.data() + 1, run.start.str(16), run.end().str(16)),
                             "move one of the two, or check stride, terms and lanes");
      }
    }
  }

  static void describe_bus(const std::vector<Step>& steps, const BusMaster& master, Binding& binding) {
    Bus& bus = binding.bus.value();
    for (const Step& step : steps) {
      const Addresses addresses{
          .owner = fmt::format("step {}", bus.steps.size() + 1), .start = step.start, .stride = step.stride};
      bus.steps.push_back({.verb = step.address.key, .addresses = addresses});
      if (step.channel) (step.writes() ? binding.inputs : binding.outputs)[*step.channel].addresses = addresses;
    }
    bus.waits = master.waits;
    // Where address and data can come apart, the goals of both are about writes.
    const bool has_data_channel = std::ranges::count(bus.waits, BusWait::data, &Bus::Wait::kind) > 0;
    if (!has_data_channel || std::ranges::any_of(steps, &Step::writes)) return;
    for (Bus::Wait& wait : bus.waits) {
      if (wait.kind == BusWait::request || wait.kind == BusWait::data) wait.goal = {};
    }
  }

  static void add_adapters(const std::vector<Step>& steps, BusMaster master, const std::vector<AdapterPort>& ports,
                           Binding& binding) {
    const auto each = [&](const char* name, int bits, const std::function<Wide(const Step&)>& of) {
      std::vector<std::string> parts;
      for (const Step& step : steps) parts.insert(parts.begin(), sized_literal(bits, of(step)));
      return parameter(name, "{" + join(parts) + "}");
    };
    master.adapter.title = "bus";
    Adapter sequencer{
        .module = "steps",
        .parameters = {parameter("STEPS", steps.size()),
                       each("WRITES", 1, [](const Step& step) { return step.writes() ? 1 : 0; }),
                       each("POLLS", 1, [](const Step& step) { return step.polls() ? 1 : 0; }),
                       each("IS_CHANNEL", 1, [](const Step& step) { return step.channel ? 1 : 0; }),
                       each("ADDRESS", master.address_bits, &Step::start),
                       each("STRIDE", master.address_bits, &Step::stride),
                       each("VALUE", master.write_bits, &Step::value), each("MASK", master.read_bits, &Step::mask),
                       each("MATCH", master.read_bits, &Step::match), each("BEATS", 32, &Step::beats)},
        .ports = ports};
    for (Adapter* adapter : {&sequencer, &master.adapter}) {
      adapter->parameters.push_back(parameter("ADDRESS_BITS", master.address_bits));
      adapter->parameters.push_back(parameter("WRITE_BITS", master.write_bits));
      adapter->parameters.push_back(parameter("READ_BITS", master.read_bits));
      binding.adapters.push_back(*adapter);
    }
    binding.takes_turns = true;
  }

  Expansion& expansion_;
  BusMaster master_;
  bool is_command_;
  std::vector<Step> steps_;
  std::map<std::string, Bits> channel_side_;  // By the port of the adapter.
};

}  // namespace

void give_own_waits(Binding& binding) {
  if (!binding.bus) return;
  Bus& bus = *binding.bus;
  bus.waits.clear();
  binding.adapters.push_back(
      {.module = "own_waits", .ports = {reading("answer", bus.answer_link), driving("waits", bus.waits_link)}});
}

void expand_bus(Expansion& expansion) {
  const std::vector<Value> steps = tables_of(expansion.document, "step");
  if (expansion.document.find("bus") == nullptr) {
    if (!steps.empty()) steps.front().refuse("there are steps, but no bus", "add a [bus] table with its kind");
    return;
  }
  const Value bus = expansion.document.at("bus");
  expansion.need_clock(bus, "a bus");
  if (steps.empty())
    bus.refuse("nothing is done on this bus", "add a [[step]] for each write, poll and read of a case");
  if (steps.size() > most_steps)
    steps[most_steps].refuse(fmt::format("there are more than {} steps", most_steps), "merge some with stride");
  BusMaster master = read_bus_master(expansion, bus);
  const bool is_command = master.adapter.module == "command";
  StepReader reader(expansion, std::move(master), is_command);
  for (const Value& table : steps) reader.read(table);
  reader.finish(bus);
}

}  // namespace bitexact
