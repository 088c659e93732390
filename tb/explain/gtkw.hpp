// The GTKWave layout of a waveform.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "tb/design/design.hpp"

namespace bitexact {

// A signal of the traced wrapper that is worth showing.
struct Trace {
  std::string name, group;       // The group is its heading, such as "inputs" or "raw".
  const Field* field = nullptr;  // Null for a signal of one bit.
  std::size_t lane = 0;
  bool expected = false;
  std::uint64_t control_bit = 0, status_bit = 0;  // Where a signal of one bit is read, if it is one of the design's.
  int bits = 1;                                   // Of a signal that is no field.
  bool is_hexadecimal = false;

  // Of a vector inside the design, whose name is a path and ends in its range.
  struct Inside {
    bool is_signed = false, is_wrong = false;
  };
  std::optional<Inside> inside{};
};

// Of a wide field, only the lanes of the tile's `row` and `col` and a few beside them.
[[nodiscard]] std::vector<Trace> traces_to_show(const Design& design, int row, int col, std::size_t most_lanes);

// Adds the signals between the adapters and the design: the traffic of a bus or a memory.
[[nodiscard]] std::vector<Trace> with_traffic(std::vector<Trace> traces, const Binding& binding);

// Times are in nanoseconds.
[[nodiscard]] std::string gtkw_text(const std::vector<Trace>& traces, const fs::path& wave_file, std::uint64_t start,
                                    std::uint64_t end, std::optional<std::uint64_t> marker);

}  // namespace bitexact
