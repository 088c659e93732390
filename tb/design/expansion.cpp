#include "tb/design/expansion.hpp"

#include "tb/support/regex.hpp"

namespace bitexact {

Expansion::Expansion(Value whole_file, const Netlist& design, const NumberReader& reader, const Contract& arithmetic)
    : document(std::move(whole_file)),
      netlist(design),
      numbers(reader),
      contract(arithmetic),
      design_(design),
      own_ties_(document.at("rtl").at("tie").entries().size()) {
  expand_pacing(*this);
  expand_bus(*this);
  expand_memories(*this);
}

void Expansion::finish(Binding& binding) const {
  const auto first_claim = binding.ties.begin() + static_cast<std::ptrdiff_t>(own_ties_);
  binding.ties.erase(first_claim, first_claim + static_cast<std::ptrdiff_t>(claims_));
  binding.links = links_;
  binding.calm_link = calm_;
  for (const auto& step : steps_) step(binding);
  for (auto* channels : {&binding.inputs, &binding.outputs}) {
    for (Channel& channel : *channels) {
      if (!channel.addresses) continue;
      for (Field& field : channel.fields) field.port = as_written(field.port);
    }
  }
}

AdapterPort Expansion::calm() {
  if (!calm_) calm_ = add_link("adapters:calm", 1, Direction::output);
  return reading("calm", *calm_);
}

std::string as_written(const std::string& text) {
  static const Regex link(R"(\bstep\d+\.(?:in|out)_(?=data)|\bmemory\d+\.)");
  return link.replace(text, "");
}

std::vector<Value> tables_of(const Value& document, const std::string& name) {
  const Value* found = document.find(name);
  std::vector<Value> all = found != nullptr ? found->one_or_more() : std::vector<Value>();
  for (Value& table : all) table.key = name;
  return all;
}

std::size_t Expansion::add_channel(Direction side, Value table) {
  const std::string name = side == Direction::input ? "input" : "output";
  std::vector<Value> all = tables_of(document, name);
  if (all.size() == most_channels) {
    table.refuse(fmt::format("with its steps and memories, the design has more than {} {}s", most_channels, name),
                 "merge steps whose addresses follow each other, with stride");
  }
  all.push_back(std::move(table));
  document.set(name, placed(Value::list(all), all.front().place));
  return all.size() - 1;
}

Bits Expansion::add_link(const std::string& name, int bits, Direction direction) {
  netlist.types.push_back({.kind = DataType::Kind::vector, .left = bits - 1, .bits = bits});
  const Signal signal{.name = name, .direction = direction, .type = static_cast<int>(netlist.types.size()) - 1};
  // The first name that fits is taken, and a link's may start with that of a port or of an earlier link.
  std::vector<Signal>& signals = netlist.modules.at(netlist.top).signals;
  const auto shorter = [&](const Signal& other) { return name.starts_with(other.name); };
  signals.insert(std::ranges::find_if(signals, shorter), signal);
  netlist.optional_inputs.insert(name);
  links_.push_back({.name = name, .bits = bits});
  return bits_of(netlist, signal);
}

AdapterPort Expansion::connect(std::string name, const Value& expression, Direction direction, bool one_bit) {
  const std::string whole(trim(numbers.expanded(expression)));
  const bool inverted = one_bit && (whole.starts_with('!') || whole.starts_with('~'));
  const std::string text = whole.substr(inverted ? 1 : 0);
  const Bits bits = select_bits(design_, text, expression.place, direction);
  const bool drives = direction == Direction::input;
  if (drives != (bits.direction() == Direction::input)) {
    expression.refuse(fmt::format("'{}' is {} input of the design", text, drives ? "not an" : "an"),
                      drives ? "the harness drives this signal, so name an input"
                             : "the design drives this signal, so name an output");
  }
  if (one_bit && bits.width() != 1)
    expression.refuse(fmt::format("'{}' has {} bits, and must have one", text, bits.width()), "name one of its bits");
  if (drives) {
    // As a tie it is checked against all else that drives the design. finish() takes the tie away.
    Value claim = placed(0, expression.place);
    claim.key = text;
    Value rtl = document.at("rtl");
    Value ties = rtl.at("tie");
    ties.push_back(claim);
    rtl.set("tie", ties);
    document.set("rtl", rtl);
    ++claims_;
  }
  return {.name = std::move(name), .bits = bits, .drives = drives, .inverted = inverted};
}

void Expansion::need_clock(const Value& asking, std::string_view what) const {
  if (document.at("rtl").find("clock") == nullptr)
    asking.refuse(fmt::format("{} needs a clock", what), "add clock to [rtl]");
}

Value placed(Value value, const Place& place) {
  value.place = place;
  value.key_place = place;
  return value;
}

Value with_ports(Value field, const std::function<std::string(const Value&)>& rename) {
  if (field.is(Value::Kind::table)) {
    field.set("port", with_ports(field.at("port"), rename));
    return field;
  }
  Value renamed = Value::list();
  if (field.is(Value::Kind::list)) {
    for (const Value& item : field.items()) renamed.push_back(with_ports(item, rename));
  } else {
    renamed = rename(field);
  }
  renamed.place = field.place;
  renamed.key_place = field.key_place;
  return renamed;
}

void refuse_delays(const Channel& channel, std::string_view what) {
  for (const Field& field : channel.fields) {
    if (field.longest_delay() == 0) continue;
    throw InputError(field.place, fmt::format("the lanes of a word of {} come together", what),
                     "remove delay and skew");
  }
}

AdapterPort reading(std::string name, Bits bits) { return {.name = std::move(name), .bits = std::move(bits)}; }

AdapterPort reading(std::string name, const std::optional<Control>& signal) {
  if (!signal) return held_at(std::move(name), 1, 1);
  return {.name = std::move(name), .bits = {{signal->bit}}, .inverted = signal->inverted};
}

AdapterPort driving(std::string name, Bits bits) {
  return {.name = std::move(name), .bits = std::move(bits), .drives = true};
}

AdapterPort held_at(std::string name, int bits, const Wide& value) {
  return {.name = std::move(name), .constant = sized_literal(bits, value)};
}

}  // namespace bitexact
