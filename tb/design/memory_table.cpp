// The [[memory]] tables. One that the design reads is filled by an input, and one that it writes is emptied into an
// output. Tables with the same address and the same data ports, or the same write, are parts of one memory.
// Tables with the same fields are ports on the same words.
#include "tb/design/expansion.hpp"

namespace bitexact {
namespace {

constexpr int longest_memory_latency = 16;
constexpr int widest_memory_address = 63;
constexpr int write_overhead = 33;  // The bits of a write beside its word: a strobe and an index.
constexpr std::array memory_keys{"address", "enable", "write", "latency", "base", "freezes"};

struct Memory {
  Value table;
  std::size_t number = 0, channel = 0;
  bool is_written = false;
  Wide base;
  int latency = 1;
  bool freezes = false;
  std::size_t owner = 0;       // The index of the first table with these fields, which has the channel.
  std::string layout;          // The same for the ports on the same words.
  std::string identity;        // The same for the parts of one memory.
  std::vector<Value> signals;  // That the fields name, in the order of their names.
  int width = 0;               // Of all those.
  std::vector<AdapterPort> ports, channel_ports;  // Of its own adapter, and those that join the words to the channel.
  std::vector<std::string> parameters;

  [[nodiscard]] bool owns_channel() const { return owner + 1 == number; }
};

std::string text_of(const Value& table, const char* key) {
  return table.find(key) != nullptr ? replace_all(table.at(key).text(), " ", "") : "";
}

class MemoryReader {
 public:
  explicit MemoryReader(Expansion& expansion)
      : expansion_(expansion), outputs_(tables_of(expansion.document, "output").size()) {}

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
    if (const Value* freezes = table.find("freezes")) {
      if (memory.is_written || table.find("enable") == nullptr)
        freezes->refuse("only a memory that is read with an enable can freeze", "remove it");
      memory.freezes = freezes->boolean();
    }
    read_words(memory);
    memory.identity = text_of(table, "address") + " " + text_of(table, "write");
    for (const Value& signal : memory.signals) memory.identity += memory.is_written ? "" : " " + signal.text();
    memories_.push_back(std::move(memory));
  }

  void finish() {
    for (Memory& memory : memories_) {
      if (memory.is_written) {
        join_written(memory);
      } else {
        join_read(memory);
      }
    }
    for (const Memory& memory : memories_) {
      if (memory.is_written && memory.owns_channel()) add_written_words(memory);
    }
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

  // The fields and `pad`, by name.
  static std::vector<Value> channel_entries(const Value& table) {
    std::vector<Value> entries;
    for (const Value& entry : table.entries()) {
      if (std::ranges::count(memory_keys, entry.key) > 0) continue;
      const bool names_signal =
          entry.is(Value::Kind::text) || entry.is(Value::Kind::list) || entry.is(Value::Kind::table);
      if (!names_signal || std::ranges::count(split("valid ready first last name after idle index"), entry.key) > 0) {
        throw InputError(entry.key_place, fmt::format("unknown key '{}' in 'memory'", entry.key),
                         fmt::format("it takes fields, and {}", join(memory_keys)));
      }
      entries.push_back(entry);
    }
    std::ranges::sort(entries, {}, &Value::key);
    return entries;
  }

  [[nodiscard]] static Direction side_of(const Memory& memory) {
    return memory.is_written ? Direction::output : Direction::input;
  }

  [[nodiscard]] std::string signal_text(const Value& port) const {
    return replace_all(expansion_.numbers.expanded(port), " ", "");
  }

  [[nodiscard]] int width_of(const Memory& memory, const Value& port) const {
    return select_bits(expansion_.netlist, signal_text(port), port.place, side_of(memory)).width();
  }

  void read_words(Memory& memory) {
    const auto take_signal = [&](const Value& port) {
      const std::string text = signal_text(port);
      if (std::ranges::any_of(memory.signals, [&](const Value& other) { return other.text() == text; }))
        port.refuse(fmt::format("'{}' is bound twice in this memory", text), "give each field bits of its own");
      memory.signals.push_back(placed(text, port.place));
      memory.width += width_of(memory, port);
      return std::to_string(width_of(memory, port));
    };
    std::string field;
    for (const Value& entry : channel_entries(memory.table)) {
      memory.layout += entry.key + to_toml(entry.key == "pad" ? entry : with_ports(entry, take_signal));
      if (entry.key != "pad") field = entry.key;
    }
    if (memory.signals.empty()) memory.table.refuse("this memory holds nothing", "bind a field to its data port");
    const auto owner = std::ranges::find_if(memories_, [&](const Memory& other) {
      return other.is_written == memory.is_written && other.table.find(field) != nullptr;
    });
    memory.owner = owner - memories_.begin();
    if (owner == memories_.end()) return add_channel(memory);
    if (owner->layout != memory.layout || owner->base != memory.base) {
      throw InputError(memory.table.at(field).key_place,
                       fmt::format("'{}' is in memory {} too, and lies there in another way", field, owner->number),
                       "give a further port the same base, fields, lanes and widths");
    }
    memory.channel = owner->channel;
    memory.channel_ports = owner->channel_ports;
  }

  // Each signal that a field names gets a link of its width.
  void add_channel(Memory& memory) {
    const Value& table = memory.table;
    const Direction side = side_of(memory);
    Bits word;
    const auto on_link = [&](const Value& port) {
      std::string name = fmt::format("memory{}.{}", memory.number, signal_text(port));
      word.append(expansion_.add_link(name, width_of(memory, port), side));
      return name;
    };
    Value channel = placed(Value::table({{"name", fmt::format("memory {}", memory.number)}}), table.place);
    for (const Value& entry : channel_entries(table))
      channel.set(entry.key, entry.key == "pad" ? entry : with_ports(entry, on_link));
    const auto add_port = [&](const char* name, const Bits& link) {
      memory.channel_ports.push_back(memory.is_written ? driving(name, link) : reading(name, link));
    };
    const auto add_control = [&](const char* key) {
      add_port(key, add_link(memory, key, 1, side));
      channel.set(key, placed(link_name(memory, key), table.place));
    };
    add_control("valid");
    if (!memory.is_written) add_control("first");
    add_port("data", word);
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
    const int width = memory.width;
    const Memory* before = other_part(memory, -1);
    if (before != nullptr && (before->latency != memory.latency || before->freezes != memory.freezes ||
                              text_of(before->table, "enable") != text_of(memory.table, "enable"))) {
      memory.table.refuse(fmt::format("this is a part of memory {}, with another latency or enable", before->number),
                          "give both the same");
    }
    memory.ports.insert(memory.ports.end(), memory.channel_ports.begin(), memory.channel_ports.end());
    memory.ports.push_back(expansion_.calm());
    memory.ports.push_back(strobe(memory, "reads", "enable"));
    memory.ports.push_back(before != nullptr ? reading("elsewhere", bits_of_port(*before, "q"))
                                             : held_at("elsewhere", width, 0));
    memory.ports.push_back(other_part(memory, 1) != nullptr ? driving("q", add_link(memory, "q", width))
                                                            : design_word(memory, "q", Direction::input));
    memory.parameters = {parameter("LATENCY", memory.latency), parameter("FREEZES", memory.freezes ? 1 : 0),
                         parameter("SHARED", before != nullptr ? 1 : 0)};
  }

  void join_written(Memory& memory) {
    const Memory* before = other_part(memory, -1);
    memory.ports.push_back(strobe(memory, "selected", "enable"));
    memory.ports.push_back(strobe(memory, "strobe", "write"));
    memory.ports.push_back(design_word(memory, "d", Direction::output));
    memory.ports.push_back(before != nullptr ? reading("elsewhere", bits_of_port(*before, "anywhere"))
                                             : held_at("elsewhere", 1, 0));
    memory.ports.push_back(driving("anywhere", add_link(memory, "anywhere", 1)));
    memory.ports.push_back(driving("write", add_link(memory, "write", memory.width + write_overhead)));
    memory.parameters = {parameter("NUMBER", memory.number),
                         parameter("IS_LAST", other_part(memory, 1) == nullptr ? 1 : 0)};
  }

  // What the ports of these words write into.
  void add_written_words(const Memory& memory) {
    Bits writes;
    for (const Memory& port : memories_) {
      if (port.owner == memory.owner) writes.append(bits_of_port(port, "write"));
    }
    const Bits emptied = add_link(memory, "emptied", 1);
    Adapter words{.module = "write_memory",
                  .parameters = {parameter("NUMBER", memory.number), parameter("WIDTH", memory.width),
                                 parameter("BASE", sized_literal(64, memory.base)),
                                 parameter("PORTS", writes.width() / (memory.width + write_overhead))},
                  .ports = memory.channel_ports};
    words.ports.insert(words.ports.end(), {reading("writes", writes), driving("emptied", emptied),
                                           reading("ended", add_ends(memory, emptied))});
    expansion_.later([words, channel = memory.channel, &contract = expansion_.contract](Binding& binding) {
      Bits valids;
      Wide idle;
      for (const Channel& input : binding.inputs) {
        if (!input.valid) continue;
        if (input.valid->inverted) idle += power_of_two(valids.width());
        valids.append(Bits{{input.valid->bit}});
      }
      Adapter& adapter = binding.adapters.emplace_back(words);
      adapter.ports.insert(adapter.ports.end(), {reading("valids", valids), held_at("idle", valids.width(), idle)});
      adapter.parameters.push_back(parameter("INPUTS", valids.width()));
      adapter.parameters.push_back(parameter("DEPTH", beats_per_case(contract, binding.outputs[channel], 1)));
    });
  }

  // A chain of counters, one for each output and one for the steps. Gives the link at its end.
  Bits add_ends(const Memory& memory, const Bits& clear) {
    const std::size_t count = outputs_ + (expansion_.steps_done ? 1 : 0);
    if (count == 0) {
      memory.table.refuse("nothing says when this memory has been written",
                          R"(add an [[output]] with the design's done signal, as valid = "done")");
    }
    std::vector<Bits> ended;
    for (std::size_t i = 0; i < count; ++i) ended.push_back(add_link(memory, fmt::format("ended{}", i), 1));
    expansion_.later([ended, outputs = outputs_, done = expansion_.steps_done, place = memory.table.place, clear,
                      &contract = expansion_.contract](Binding& binding) {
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
      Channel& channel = (memory.is_written ? binding.outputs : binding.inputs)[memory.channel];
      channel.addresses = {.owner = channel.name, .start = memory.base, .stride = 1};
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
      Adapter adapter{.module = memory.is_written ? "write_port" : "read_memory",
                      .parameters = memory.parameters,
                      .ports = memory.ports,
                      .title = fmt::format("memory {}", memory.number)};
      adapter.parameters.insert(adapter.parameters.end(),
                                {parameter("WIDTH", memory.width), parameter("ADDRESS_BITS", address_bits),
                                 parameter("BASE", sized_literal(64, memory.base)), parameter("DEPTH", depth)});
      binding.adapters.push_back(std::move(adapter));
    }
  }

  // Memories are filled one after another, when the case before has ended, and the other inputs follow the last.
  static void put_in_order(const std::vector<Memory>& memories, Binding& binding) {
    std::optional<int> latest;
    std::size_t others = binding.inputs.size();
    for (const Memory& memory : memories) {
      if (memory.is_written || !memory.owns_channel()) continue;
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
  const std::vector<Value> tables = tables_of(expansion.document, "memory");
  if (tables.empty()) return;
  expansion.need_clock(tables.front(), "a memory");
  MemoryReader reader(expansion);
  for (const Value& table : tables) reader.read(table);
  reader.finish();
}

}  // namespace bitexact
