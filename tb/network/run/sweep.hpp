// How narrow can a design be? The golden reference plays each of several designs end to end.
#pragma once

#include "tb/network/run/inputs.hpp"
#include "tb/network/run/network_run.hpp"

namespace bitexact {

// NAME=VALUE for each parameter, or key of the contract, in which a point differs from the design as it is.
using PointSettings = std::vector<std::string>;

// What a point must leave as the runtime has it.
enum class Keep { outputs, top1 };

struct SweepPoint {
  PointSettings settings;
  Design design;
  EndToEnd result;
  std::string obstacle;                   // Why it cannot compute some layer, if it cannot.
  int acc_bits = 0, multiplier_bits = 0;  // The widest that any layer got.

  [[nodiscard]] std::string name() const { return settings.empty() ? "as it is" : join(settings, " "); }
};

struct DesignSweep {
  std::vector<SweepPoint> points;
  Keep keep = Keep::outputs;

  [[nodiscard]] bool holds(const SweepPoint& point) const;
  // Of those that hold, the one with the narrowest accumulator, and then multiplier. If none does, the nearest.
  [[nodiscard]] const SweepPoint& chosen() const;
};

// Every combination of the values of these axes, each NAME=VALUE,VALUE,... The value `default` leaves NAME as it is.
[[nodiscard]] std::vector<PointSettings> grid_points(const std::vector<std::string>& axes);
// The built-in engine as it is, and then with its accumulator, its multiplier and its rounding changed one at a time.
[[nodiscard]] std::vector<PointSettings> default_points(NetworkInputs& inputs);

// `given` are the user's own overrides of the design file, on top of which each point's come.
[[nodiscard]] DesignSweep sweep_designs(NetworkInputs& inputs, const fs::path& design_file, const Overrides& given,
                                        const std::vector<PointSettings>& points, Keep keep,
                                        const NetworkOptions& options);

}  // namespace bitexact
