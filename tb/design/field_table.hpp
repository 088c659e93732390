// The fields of one [[input]] or [[output]] table: their ports, their lanes and their order in time.
#pragma once

#include "tb/design/binding.hpp"

namespace bitexact {

struct FieldContext {
  const Netlist& netlist;
  const NumberReader& numbers;
  const Contract& contract;
  const Value& contract_table;  // As the file has it, without --set: the source of codes and of lane counts.
};

inline constexpr int longest_lane_delay = 4096;
// The cycles by which the last of so many lanes follows its handshake. Refuses `blamed` if that is out of range.
int last_lane_delay(int delay, int skew, std::int64_t lanes, const Value& blamed);

// Reads those entries of `table` that are fields into `channel.fields`, and sets `channel.time`.
void read_fields(const Value& table, Direction direction, const FieldContext& context, Channel& channel);

}  // namespace bitexact
