// Rewrites what a design file says of buses, memories and pacing as plain channels on links, and keeps the adapters
// that join those links to the design.
#pragma once

#include <functional>

#include "tb/design/binding.hpp"

namespace bitexact {

// The netlist, the reader and the contract must outlive it.
class Expansion {
 public:
  Expansion(Value whole_file, const Netlist& design, const NumberReader& reader, const Contract& arithmetic);

  // Completes the binding that was read from `document` and `netlist`.
  void finish(Binding& binding) const;

  // The rest is for those who expand. Steps are run in order by finish().
  void later(std::function<void(Binding&)> step) { steps_.push_back(std::move(step)); }

  // Adds an [[input]] or an [[output]], and gives its index.
  std::size_t add_channel(Direction side, Value table);
  // A link that the harness drives is 0 wherever no channel binds it.
  Bits add_link(const std::string& name, int bits, Direction direction);
  // A port of an adapter on the signal that `expression` names, which may start with ! if it is one bit. An input of
  // the design counts as driven from then on.
  [[nodiscard]] AdapterPort connect(std::string name, const Value& expression, Direction direction, bool one_bit);
  // The port by which the harness tells an adapter to show no junk.
  [[nodiscard]] AdapterPort calm();
  // Refuses `asking` in a design without a clock.
  void need_clock(const Value& asking, std::string_view what) const;

  Value document;
  Netlist netlist;  // With the links as ports.
  const NumberReader& numbers;
  const Contract& contract;
  std::optional<Bits> steps_done;  // A link that is high when the last step of a case is answered.

 private:
  const Netlist& design_;
  std::vector<Link> links_;
  std::optional<Bits> calm_;
  std::vector<std::function<void(Binding&)>> steps_;
  std::size_t own_ties_ = 0, claims_ = 0;
};

// The [[NAME]] tables, each with NAME as its key.
[[nodiscard]] std::vector<Value> tables_of(const Value& document, const std::string& name);

// The text with the user's own words in place of the links that the fields of steps and memories bind.
[[nodiscard]] std::string as_written(const std::string& text);

// Each is in a file of its own.
void expand_pacing(Expansion& expansion);
void expand_bus(Expansion& expansion);
void expand_memories(Expansion& expansion);
// Leaves the waits of the bus, if there is one, to a generator of its own.
void give_own_waits(Binding& binding);

// The keys of an [[input]] that expand_pacing() reads.
inline constexpr std::array pacing_keys{"idle", "interval", "gap", "stalls", "index"};

[[nodiscard]] Value placed(Value value, const Place& place);
// The field with rename(text) in place of each signal that it names.
[[nodiscard]] Value with_ports(Value field, const std::function<std::string(const Value&)>& rename);
// Refuses a delay or a skew, which have no meaning in a word of `what`.
void refuse_delays(const Channel& channel, std::string_view what);

[[nodiscard]] AdapterPort reading(std::string name, Bits bits);
// 1 if there is no such signal.
[[nodiscard]] AdapterPort reading(std::string name, const std::optional<Control>& signal);
[[nodiscard]] AdapterPort driving(std::string name, Bits bits);
[[nodiscard]] AdapterPort held_at(std::string name, int bits, const Wide& value);

template <class Number>
[[nodiscard]] std::string parameter(std::string_view name, const Number& value) {
  return fmt::format(".{}({})", name, value);
}

}  // namespace bitexact
