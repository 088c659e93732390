// Turns segments into the bench's files: beats to drive, the reference's results, and when to stall.
#pragma once

#include <map>

#include "tb/check/checker.hpp"
#include "tb/export/hex_file.hpp"
#include "tb/sim/packing.hpp"
#include "tb/sim/scenario.hpp"

namespace bitexact {

struct InputFieldVectors {
  Packer packer;
  HexFile beats;
  std::optional<HexFile> zeros;  // Of an operand without valid: for each case, a beat whose products are zero.
};

struct InputVectors {
  HexFile starts;  // The first line of each case in a field that moves, and then the number of its lines.
  std::vector<InputFieldVectors> fields;
  std::size_t beats = 0;
};

struct OutputFieldVectors {
  std::vector<int> positions;  // Packer::positions() of a case.
  HexFile beats;
};

// Where a segment stands among those of one power-up. A simulation has one, so a reset stands for each later one.
struct SegmentPlace {
  bool is_first = false, is_last = false;
};

// The design must outlive it.
class Vectors {
 public:
  explicit Vectors(const Design& design);

  void add(const Batch& batch, const Timing& timing, SegmentPlace place = {});
  [[nodiscard]] std::vector<const HexFile*> files() const;

  HexFile segments, stalls, pauses, configurations;
  std::vector<InputVectors> inputs;
  std::vector<std::vector<OutputFieldVectors>> outputs;
  std::size_t longest_run = 0;
  std::uint64_t cases = 0, values = 0;                   // With every lap.
  bool valid_follows_reset = false, quiet_idle = false;  // As in a Scenario.

 private:
  void add_timing(std::size_t count, const Timing& timing, bool resets, bool idles_long);
  void add_inputs(const Batch& batch);
  void add_outputs(const Batch& batch, std::size_t laps);

  const Design& design_;
  Checker checker_;
  std::map<Bytes, std::size_t> configuration_numbers_;
};

}  // namespace bitexact
