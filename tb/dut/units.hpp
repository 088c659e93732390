// Which of Verilator's files are compiled together, and how hard each unit is optimised.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace bitexact {

// A cycle of an array takes about five times as long with `none` as with `quick`, and with that 1.5 to 4 times as long
// as with `full`.
enum class Optimisation { none, quick, full };

struct GeneratedFile {
  std::string name;
  std::uintmax_t bytes = 0;
  bool runs_once = false;  // For each power-up.
};

struct Unit {
  Optimisation level = Optimisation::none;
  std::vector<std::string> files;
  double seconds = 0;  // An estimate of what it takes to compile.
};

// The glue belongs with the first unit. No unit is optimised more than that one, and it may be more than `wanted`.
[[nodiscard]] std::vector<Unit> plan_units(const std::vector<GeneratedFile>& files, Optimisation wanted, int jobs);

}  // namespace bitexact
