// The [[memory]] tables. One that the design reads is filled by an input, and one that it writes is emptied into an
// output. Tables with the same address and the same data ports, or the same write, are parts of one memory.
#include "tb/design/expansion.hpp"

namespace bitexact {
namespace {

constexpr int longest_memory_latency = 16, widest_memory_address = 63;
constexpr std::array memory_keys{"address", "enable", "write", "latency", "base"};

struct Memory {
  Value table;
  std::size_t number = 0, channel = 0;
  bool is_written = false;
  Wide base;
  int latency = 1;
  std::string identity;        // The same for the parts of one memory.
  std::vector<Value> signals;  // That the fields name, in the order of the bits of `word`.
  Bits word;                   // On the channel's side.
  std::vector<AdapterPort> ports;
  std::vector<std::string> parameters;
};

std::string text_of(const Value& table, const char* key) {
  return table.find(key) != nullptr ? replace_all(table.at(key).text(), " ", "") : "";
}

class MemoryReader {
 public:
  explicit MemoryReader(Expansion& expansion) : expansion_(expansion), outputs_(expansion.tables("output").size()) {}

  void read(const Value& table) {
    Memory memory{.table = table, .number = memories_.size() + 1, .is_written = table.find("write") != nullptr};
    memory.ports.push_back(expansion_.connect("address", table.at("address"), Direction::output, false));
    if (memory.ports.front().bits.width() > widest_memory_address)
      table.at("address").refuse(fmt::format("an address has at most {} bits", widest_memory_address), "take a slice");
    if (const Value* base = table.find("base")) {
      memory.base = expansion_.numbers.number(*base);
      if (memory.base < 0) base->refuse("an address cannot be negative", "give the word at which the fields start");
    }
    if (const Value* latency = table.find("latency")) {
      if (memory.is_written) latency->refuse("a memory that the design writes has no latency", "remove it");
      memory.latency = expansion_.numbers.number(*latency, 0, longest_memory_latency);
    }
    add_channel(memory);
    memory.identity = text_of(table, "address") + " " + text_of(table, "write");
    for (const Value& signal : memory.signals) memory.identity += memory.is_written ? "" : " " + signal.text();
    memories_.push_back(std::move(memory));
  }

  void finish() {
    for (Memory& memory : memories_) memory.is_written ? join_written(memory) : join_read(memory);
    expansion_.later([memories = memories_, &contract = expansion_.contract](Binding& binding) {
      add_adapters(memories, contract, binding);
      put_in_order(memories, binding);
    });
  }

 private:
  [[nodiscard]] static std::string link_name(const Memory& memory, std::string_view name) {
    return fmt::format("memory{}:{}", memory.number, name);
  }

  Bits add_link(const Memory& memory, std::string_view name, int bits, Direction direction = Direction::output) {
    return expansion_.add_link(link_name(memory, name), bits, direction);
  }

  // Each signal that a field names gets a link of its width.
  void add_channel(Memory& memory) {
    const Value& table = memory.table;
    const Direction side = memory.is_written ? Direction::output : Direction::input;
    const auto on_link = [&](const Value& port) {
      const std::string text = replace_all(expansion_.numbers.expanded(port), " ", "");
      const std::string name = fmt::format("memory{}.{}", memory.number, text);
      const int bits = select_bits(expansion_.netlist, text, port.place, side).width();
      if (std::ranges::any_of(memory.signals, [&](const Value& other) { return other.text() == text; }))
        port.refuse(fmt::format("'{}' is bound twice in this memory", text), "give each field bits of its own");
      memory.signals.push_back(placed(text, port.place));
      memory.word.append(expansion_.add_link(name, bits, side));
      return name;
    };
    Value channel = placed(Value::table({{"name", fmt::format("memory {}", memory.number)}}), table.place);
    for (const Value& entry : table.entries()) {
      if (std::ranges::count(memory_keys, entry.key) > 0) continue;
      const bool is_pad = entry.key == "pad";
      const bool names_signal =
          entry.is(Value::Kind::text) || entry.is(Value::Kind::list) || entry.is(Value::Kind::table);
      if (!names_signal || std::ranges::count(split("valid ready first last name after idle index"), entry.key) > 0) {
        throw InputError(entry.key_place, fmt::format("unknown key '{}' in 'memory'", entry.key),
                         fmt::format("it takes fields, and {}", join(memory_keys)));
      }
      channel.set(entry.key, is_pad ? entry : with_ports(entry, on_link));
    }
    if (memory.signals.empty()) table.refuse("this memory holds nothing", "bind a field to its data port");
    const auto add_control = [&](const char* key) {
      const Bits link = add_link(memory, key, 1, side);
      memory.ports.push_back(memory.is_written ? driving(key, link) : reading(key, link));
      channel.set(key, placed(link_name(memory, key), table.place));
    };
    add_control("valid");
    if (!memory.is_written) add_control("first");
    memory.ports.push_back(memory.is_written ? driving("data", memory.word) : reading("data", memory.word));
    memory.channel = expansion_.add_channel(side, channel);
  }

  // The nearest part of the same memory, before it (-1) or after it (1).
  [[nodiscard]] const Memory* other_part(const Memory& memory, int step) const {
    for (auto at = static_cast<std::ptrdiff_t>(memory.number) - 1 + step; at >= 0 && at < std::ssize(memories_);
         at += step) {
      if (memories_[at].identity == memory.identity) return &memories_[at];
    }
    return nullptr;
  }

  [[nodiscard]] static Bits bits_of_port(const Memory& memory, std::string_view name) {
    return std::ranges::find(memory.ports, name, &AdapterPort::name)->bits;
  }

  AdapterPort design_word(const Memory& memory, const char* name, Direction direction) {
    AdapterPort all{.name = name, .drives = direction == Direction::input};
    for (const Value& signal : memory.signals) all.bits.append(expansion_.connect(name, signal, direction, false).bits);
    return all;
  }

  AdapterPort strobe(const Memory& memory, const char* name, const char* key) {
    const Value* signal = memory.table.find(key);
    return signal != nullptr ? expansion_.connect(name, *signal, Direction::output, true) : held_at(name, 1, 1);
  }

  void join_read(Memory& memory) {
    const int width = memory.word.width();
    const Memory* before = other_part(memory, -1);
    if (before != nullptr &&
        (before->latency != memory.latency || text_of(before->table, "enable") != text_of(memory.table, "enable"))) {
      memory.table.refuse(fmt::format("this is a part of memory {}, with another latency or enable", before->number),
                          "give both the same");
    }
    memory.ports.push_back(strobe(memory, "reads", "enable"));
    memory.ports.push_back(before != nullptr ? reading("elsewhere", bits_of_port(*before, "q"))
                                             : held_at("elsewhere", width, 0));
    memory.ports.push_back(other_part(memory, 1) != nullptr ? driving("q", add_link(memory, "q", width))
                                                            : design_word(memory, "q", Direction::input));
    memory.parameters = {parameter("LATENCY", memory.latency), parameter("SHARED", before != nullptr ? 1 : 0)};
  }

  void join_written(Memory& memory) {
    const Memory* before = other_part(memory, -1);
    memory.ports.push_back(strobe(memory, "selected", "enable"));
    memory.ports.push_back(strobe(memory, "strobe", "write"));
    memory.ports.push_back(design_word(memory, "d", Direction::output));
    memory.ports.push_back(before != nullptr ? reading("elsewhere", bits_of_port(*before, "anywhere"))
                                             : held_at("elsewhere", 1, 0));
    memory.ports.push_back(driving("anywhere", add_link(memory, "anywhere", 1)));
    memory.ports.push_back(driving("emptied", add_link(memory, "emptied", 1)));
    memory.ports.push_back(reading("ended", add_ends(memory)));
    memory.parameters = {parameter("NUMBER", memory.number),
                         parameter("IS_LAST", other_part(memory, 1) == nullptr ? 1 : 0)};
  }

  // A chain of counters, one for each output and one for the steps. Gives the link at its end.
  Bits add_ends(const Memory& memory) {
    const std::size_t count = outputs_ + (expansion_.steps_done ? 1 : 0);
    if (count == 0) {
      memory.table.refuse("nothing says when this memory has been written",
                          R"(add an [[output]] with the design's done signal, as valid = "done")");
    }
    std::vector<Bits> ended;
    for (std::size_t i = 0; i < count; ++i) ended.push_back(add_link(memory, fmt::format("ended{}", i), 1));
    expansion_.later([ended, outputs = outputs_, done = expansion_.steps_done, place = memory.table.place,
                      clear = bits_of_port(memory, "emptied"), &contract = expansion_.contract](Binding& binding) {
      for (std::size_t i = 0; i < ended.size(); ++i) {
        const Channel output =
            i < outputs ? binding.outputs[i] : Channel{.valid = Control{.bit = done.value().pieces.front()}};
        if (!output.valid) {
          throw InputError(place,
                           fmt::format("this memory is read when {} has finished, which has no valid", output.name),
                           "bind a valid there in place of latency");
        }
        binding.adapters.push_back(
            {.module = "case_end",
             .parameters = {parameter("BEATS", beats_per_case(contract, output, 1))},
             .ports = {reading("valid", output.valid), reading("ready", output.ready), reading("clear", clear),
                       i == 0 ? held_at("others_ended", 1, 1) : reading("others_ended", ended[i - 1]),
                       driving("ended", ended[i])}});
      }
    });
    return ended.back();
  }

  static void add_adapters(const std::vector<Memory>& memories, const Contract& contract, Binding& binding) {
    std::vector<Wide> ends;
    for (const Memory& memory : memories) {
      const Channel& channel = (memory.is_written ? binding.outputs : binding.inputs)[memory.channel];
      refuse_delays(channel, "a memory");
      const std::size_t depth = beats_per_case(contract, channel, contract.max_terms());
      const Wide end = ends.emplace_back(memory.base + Wide{depth});
      const int address_bits = bits_of_port(memory, "address").width();
      if (end > power_of_two(address_bits)) {
        const Value& address = memory.table.at("address");
        address.refuse(fmt::format("'{}' reaches {} words, and the fields need words {} to {}", address.text(),
                                   power_of_two(address_bits), memory.base, end - 1),
                       "check base, terms and lanes");
      }
      for (std::size_t i = 0; i + 1 < memory.number; ++i) {
        if (memories[i].identity != memory.identity || memories[i].base >= end || ends[i] <= memory.base) continue;
        memory.table.refuse(fmt::format("words {} to {} overlap words {} to {}, which are memory {}", memory.base,
                                        end - 1, memories[i].base, ends[i] - 1, i + 1),
                            "give it another base");
      }
      Adapter adapter{.module = memory.is_written ? "write_memory" : "read_memory",
                      .parameters = memory.parameters,
                      .ports = memory.ports};
      adapter.parameters.insert(adapter.parameters.end(),
                                {parameter("WIDTH", memory.word.width()), parameter("ADDRESS_BITS", address_bits),
                                 parameter("BASE", sized_literal(64, memory.base)), parameter("DEPTH", depth)});
      binding.adapters.push_back(std::move(adapter));
    }
  }

  // Memories are filled one after another, when the case before has ended, and the other inputs follow the last.
  static void put_in_order(const std::vector<Memory>& memories, Binding& binding) {
    std::optional<int> latest;
    std::size_t others = binding.inputs.size();
    for (const Memory& memory : memories) {
      if (memory.is_written) continue;
      Channel& input = binding.inputs[memory.channel];
      input.overlap = false;
      input.after = std::exchange(latest, static_cast<int>(memory.channel));
      others = std::min(others, memory.channel);
    }
    const std::span inputs(binding.inputs.data(), others);
    if (std::ranges::none_of(inputs, [](const Channel& input) { return input.valid.has_value(); })) {
      memories.front().table.refuse("nothing tells the design when a case starts",
                                    R"(add an [[input]] with its start signal, as valid = "start")");
    }
    for (Channel& input : inputs) {
      if (input.configuration || input.after) continue;
      input.after = latest;
      if (!latest) input.overlap = false;
    }
    binding.takes_turns = true;
  }

  Expansion& expansion_;
  std::size_t outputs_;  // That are no memory.
  std::vector<Memory> memories_;
};

}  // namespace

void expand_memories(Expansion& expansion) {
  const std::vector<Value> tables = expansion.tables("memory");
  if (tables.empty()) return;
  expansion.need_clock(tables.front(), "a memory");
  MemoryReader reader(expansion);
  for (const Value& table : tables) reader.read(table);
  reader.finish();
}

}  // namespace bitexact
