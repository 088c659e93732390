#include "tb/design/channel_table.hpp"

#include <map>

#include "tb/design/binding_rules.hpp"
#include "tb/design/expansion.hpp"
#include "tb/design/sources.hpp"

namespace bitexact {
namespace {

constexpr int longest_latency = 100000;

class BindingReader {
 public:
  BindingReader(const Value& document, const FieldContext& context)
      : document_(document), rtl_(document.at("rtl")), context_(context) {}

  Binding read() {
    binding_.clock = control(rtl_, "clock", Direction::input);
    binding_.reset = control(rtl_, "reset", Direction::input);
    binding_.enable = control(rtl_, "enable", Direction::input);
    if (!binding_.clock && (binding_.reset || binding_.enable)) {
      rtl_.at(binding_.reset ? "reset" : "enable")
          .refuse("a design without a clock has no reset or enable", "add clock, or move this port to tie");
    }
    if (const Value* timeout = rtl_.find("timeout"))
      binding_.timeout = context_.numbers.number(*timeout, 1, 1000000000);
    if (const Value* cycles = rtl_.find("reset_cycles")) {
      if (!binding_.clock) cycles->refuse("a design without a clock has no cycles of reset", "remove reset_cycles");
      binding_.reset_cycles = context_.numbers.number(*cycles, 1, most_reset_cycles);
    }
    const std::vector<Value> inputs = tables("input");
    for (const Value& table : inputs) read_input(table);
    for (std::size_t i = 0; i < inputs.size(); ++i) read_after(inputs[i], i);
    for (std::size_t i = 0; i < inputs.size(); ++i) binding_.inputs[i].pad = read_pad(inputs[i]);
    for (const Value& table : tables("output")) read_output(table);
    for (const Value& tie : rtl_.at("tie").entries()) read_tie(tie);
    check_binding(binding_, context_.contract, document_);
    tie_the_rest();
    return std::move(binding_);
  }

 private:
  [[nodiscard]] std::vector<Value> tables(const char* name) const {
    std::vector<Value> all = tables_of(document_, name);
    if (all.size() > most_channels) {
      document_.at(name).refuse(fmt::format("there are more than {} [[{}]] tables", most_channels, name),
                                "merge those that share a handshake");
    }
    return all;
  }

  std::vector<bool>& driven(const Piece& piece) {
    return driven_.try_emplace(piece.signal + piece.index, piece.element_bits).first->second;
  }

  void drive(const Bits& bits, const Place& at) {
    for (const Piece& piece : bits.pieces) {
      std::vector<bool>& taken = driven(piece);
      for (int bit = piece.low; bit < piece.low + piece.width; ++bit) {
        if (taken[bit])
          throw InputError(at, fmt::format("'{}{}' is driven twice", piece.signal, piece.index),
                           "bind each bit of an input once");
        taken[bit] = true;
      }
    }
  }

  // An output's ready is driven unless it is inside the design, or another channel drives it already.
  std::optional<Control> control(const Value& table, const std::string& key, Direction wanted, bool may_watch = false) {
    const Value* value = table.find(key);
    if (value == nullptr) return std::nullopt;
    const std::string text(trim(context_.numbers.expanded(*value)));
    const bool inverted = text.starts_with('!') || text.starts_with('~');
    const Bits bits = select_bits(context_.netlist, text.substr(inverted ? 1 : 0), value->place, wanted);
    if (bits.width() != 1)
      value->refuse(fmt::format("'{}' has {} bits, but {} is one bit", text, bits.width(), key),
                    "name one of its bits");
    Control result{.bit = bits.pieces.front(), .inverted = inverted};
    const bool is_input = bits.direction() == Direction::input;
    const bool is_shared = is_input && may_watch && driven(result.bit)[result.bit.low];
    if (wanted == Direction::output) {
      if (is_input && !is_shared) {
        value->refuse(fmt::format("'{}' is an input, but the design drives this {}", text, key),
                      "name one of its outputs");
      }
      return result;
    }
    if (!is_input && !may_watch)
      value->refuse(fmt::format("'{}' is not an input, but the harness drives this {}", text, key),
                    "name one of the design's inputs");
    result.driven = is_input && !is_shared;
    if (result.driven) drive(bits, value->place);
    return result;
  }

  Channel start_channel(const Value& table, std::vector<std::string> keys, std::size_t index) {
    keys.insert(keys.end(), {"valid", "ready", "first", "last", "name"});
    table.allow_only(keys);
    const Value* name = table.find("name");
    return {.name = name != nullptr ? name->text() : fmt::format("{} {}", table.key, index + 1)};
  }

  void read_input(const Value& table) {
    std::vector<std::string> keys{"after", "overlap", "pad", "hold"};
    const Contract& contract = context_.contract;
    for (InputId id = 0; id < contract.domains.size(); ++id) {
      if (contract.input_named(contract.name(id)) == id) keys.emplace_back(contract.name(id));
    }
    keys.insert(keys.end(), pacing_keys.begin(), pacing_keys.end());
    Channel input = start_channel(table, keys, binding_.inputs.size());
    if (std::ranges::count(binding_.inputs, input.name, &Channel::name) > 0)
      table.refuse(fmt::format("two inputs are named '{}'", input.name), "rename one");
    input.valid = control(table, "valid", Direction::input);
    input.first = control(table, "first", Direction::input);
    input.last = control(table, "last", Direction::input);
    input.ready = control(table, "ready", Direction::output);
    if (const Value* overlap = table.find("overlap")) input.overlap = overlap->boolean();
    read_fields(table, Direction::input, context_, input);
    for (const Field& field : input.fields) {
      check_input_field(field);
      if (binding_.find(field.input) != nullptr)
        throw InputError(field.place, fmt::format("'{}' is bound twice", field.name), "bind it in one input only");
      for (const Bits& lane : field.lanes) drive(lane, field.place);
    }
    if (input.fields.empty() && !input.valid)
      table.refuse("this input carries nothing", "bind a field in it, or remove it");
    input.configuration = is_configuration(table, input);
    binding_.inputs.push_back(std::move(input));
  }

  void check_input_field(const Field& field) const {
    const Contract& contract = context_.contract;
    const Domain& domain = contract.domains[field.input];
    if (!domain.fixed.empty())
      throw InputError(field.place, fmt::format("'{}' has fixed values, so no port carries it", field.name),
                       "remove this line, or its values from the contract");
    if (!contract.has(field.input))
      throw InputError(field.place, fmt::format("'{}' is not an input under this contract", field.name),
                       "a design takes either x and w, or acc");
    // A shift may follow from fixed-point types.
    const Value& table = document_.at("contract");
    const bool has_fraction = std::ranges::any_of(table.entries(), [](const Value& entry) {
      return entry.is(Value::Kind::table) && entry.find("frac") != nullptr;
    });
    if (field.input >= first_named_input || table.find(field.name) != nullptr ||
        (field.input == input_of(Key::shift) && has_fraction))
      return;
    const std::string value = to_toml(contract_value(contract, static_cast<Key>(field.input)));
    throw InputError(field.place,
                     fmt::format("'{}' is bound, but [contract] has no {}, so '{}' would only ever carry {}",
                                 field.name, field.name, field.port, value),
                     fmt::format("add its values to [contract]; if that one is all that it takes, write {} = {}",
                                 field.name, value));
  }

  // With keys, a channel that has only settings and no handshake is configuration unless it says otherwise.
  [[nodiscard]] bool is_configuration(const Value& table, const Channel& input) const {
    const Contract& contract = context_.contract;
    const bool has_handshake = input.valid || input.ready || input.first || input.last;
    const bool is_one_beat = beats_per_case(contract, input, contract.max_terms()) == 1;
    const Value* hold = table.find("hold");
    if (hold == nullptr) {
      return contract.has_keys() && !has_handshake && is_one_beat &&
             std::ranges::all_of(input.fields, [](const Field& field) { return field.input >= input_of(Key::bias); });
    }
    if (!hold->boolean()) return false;
    if (has_handshake)
      hold->refuse("a channel that is held has no valid, ready, first or last", "remove those, or hold");
    if (!is_one_beat)
      hold->refuse("a channel that is held has all of its values on its ports at once",
                   R"(name every axis in lanes, as in lanes = "k col")");
    for (const Field& field : input.fields) {
      if (contract.formula && contract.formula->recalls(field.input))
        hold->refuse(fmt::format("'{}' is held, so it has no past", field.name), "bind it in a channel that streams");
    }
    return true;
  }

  void read_after(const Value& table, std::size_t index) {
    const Value* after = table.find("after");
    if (after == nullptr) return;
    std::vector<Channel>& inputs = binding_.inputs;
    const auto named = std::ranges::find(inputs, after->text(), &Channel::name);
    if (named == inputs.end())
      after->refuse(fmt::format("no input is named '{}'", after->text()),
                    fmt::format(R"(add name = "{}" to the input that goes first)", after->text()));
    if (named->configuration) return;  // It is always there before a case starts.
    inputs[index].after = static_cast<int>(named - inputs.begin());
    for (auto link = inputs[index].after; link; link = inputs[*link].after) {
      if (*link == static_cast<int>(index)) after->refuse("these inputs wait for each other", "remove one 'after'");
    }
  }

  // A design that is told the length of a sum has no excuse for using the lanes past it.
  [[nodiscard]] Pad read_pad(const Value& table) const {
    const Value* pad = table.find("pad");
    if (pad == nullptr) return binding_.find(Key::terms) != nullptr ? Pad::junk : Pad::zero;
    if (pad->text() == "junk") return Pad::junk;
    if (pad->text() != "zero")
      pad->refuse(fmt::format("'{}' is no way to pad a beat", pad->text()), R"(write "junk" or "zero")");
    return Pad::zero;
  }

  void read_output(const Value& table) {
    std::vector<std::string> keys;
    if (context_.contract.has_keys()) {
      keys.assign(result_names.begin(), result_names.end());
    } else {
      for (const Line& line : context_.contract.formula->lines) keys.push_back(line.name);
    }
    keys.insert(keys.end(), {"latency", "waits_for_ready"});
    Channel output = start_channel(table, keys, binding_.outputs.size());
    output.valid = control(table, "valid", Direction::output, true);
    output.first = control(table, "first", Direction::output);
    output.last = control(table, "last", Direction::output);
    output.ready = control(table, "ready", Direction::input, true);
    if (const Value* latency = table.find("latency")) {
      if (output.valid) latency->refuse("an output with valid has no fixed latency", "remove one of the two");
      output.latency = context_.numbers.number(*latency, 0, longest_latency);
      if (!binding_.clock && output.latency != 0)
        latency->refuse("a design without a clock has a latency of 0", "add clock to [rtl]");
    } else if (!output.valid) {
      if (binding_.clock)
        table.refuse("nothing says when this output's results are there", "add valid, or latency in clock edges");
      output.latency = 0;
    }
    if (const Value* waits = table.find("waits_for_ready")) {
      output.waits_for_ready = waits->boolean();
      if (output.waits_for_ready && !(output.valid && output.ready))
        waits->refuse("only an output with valid and ready can wait for ready", "bind both, or remove waits_for_ready");
    }
    read_fields(table, Direction::output, context_, output);
    if (output.fields.empty() && table.find("valid") == nullptr)
      table.refuse("this output observes nothing", context_.contract.has_keys()
                                                       ? "bind raw, pre_clip, out or saturated in it"
                                                       : "bind a line of the formula in it");
    for (const Field& field : output.fields) {
      if (binding_.find(field.result) != nullptr)
        throw InputError(field.place, fmt::format("'{}' is bound twice", field.name), "bind it in one output only");
    }
    binding_.outputs.push_back(std::move(output));
  }

  void read_tie(const Value& tie) {
    const Bits bits = select_bits(context_.netlist, tie.key, tie.key_place, Direction::input);
    if (bits.direction() != Direction::input)
      throw InputError(tie.key_place, fmt::format("'{}' is not an input", tie.key), "only inputs are tied");
    const Wide value =
        tie.is(Value::Kind::boolean) ? Wide{static_cast<int>(tie.boolean())} : context_.numbers.number(tie);
    if (Format::narrowest_for({value, value}).bits > bits.width()) {
      tie.refuse(fmt::format("'{}' has {}, and cannot carry {}", tie.key, counted(bits.width(), "bit"), value),
                 "choose a value that fits");
    }
    drive(bits, tie.key_place);
    binding_.ties.push_back({.bits = bits, .value = value});
  }

  void tie_the_rest() {
    const Netlist& netlist = context_.netlist;
    for (const Signal& port : netlist.top_module().signals) {
      if (port.direction != Direction::input) continue;
      if (netlist.type_of(port).kind == DataType::Kind::unsupported) {
        throw InputError(port.place, fmt::format("input '{}' is not made of bits", port.name),
                         "drive it from a small SystemVerilog wrapper");
      }
      Bits free;
      for (const Piece& element : bits_of(netlist, port).pieces) {
        const std::vector<bool>& taken = driven(element);
        const Bits whole{{element}};
        for (int bit = 0; bit < element.width; ++bit) {
          if (!taken[bit]) free.append(whole.slice(bit, 1));
        }
      }
      if (free.width() == netlist.type_of(port).bits && !netlist.optional_inputs.contains(port.name)) {
        rtl_.at("top").refuse(
            fmt::format("nothing drives input '{}' ({}:{})", port.name, shown(port.place.file), port.place.line),
            fmt::format("bind it in an [[input]], or add tie = {{ {} = 0 }} to [rtl]",
                        is_identifier(port.name) ? port.name : to_toml(port.name)));
      }
      if (!free.pieces.empty()) binding_.ties.push_back({.bits = free, .value = 0});
    }
  }

  const Value& document_;
  const Value& rtl_;
  const FieldContext& context_;
  Binding binding_;
  std::map<std::string, std::vector<bool>> driven_;
};

}  // namespace

Binding read_binding(const Value& document, const FieldContext& context) {
  return BindingReader(document, context).read();
}

}  // namespace bitexact
