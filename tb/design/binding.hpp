// The binding: which bits of the design carry what, and when.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "golden/contract.hpp"
#include "tb/design/adapter.hpp"
#include "tb/design/bits.hpp"
#include "tb/design/contract_table.hpp"
#include "tb/formula/formula.hpp"

namespace bitexact {

// An axis that lies across the lanes of a beat.
struct LaneAxis {
  Axis axis = Axis::row;
  int count = 1;
  bool reversed = false;
};

// An axis that a channel runs through in time, `step` positions a beat.
struct TimeAxis {
  Axis axis = Axis::row;
  int step = 1;
};

struct Field {
  std::string name;
  InputId input = 0;            // Of an input field.
  Result result = Result::raw;  // Of an output field.
  bool is_raw_stage = false;    // Likewise.
  std::string port;             // As the user wrote it.
  Place place;

  std::vector<Bits> lanes;  // Physical lanes, each `width` bits wide.
  int width = 0;
  std::vector<LaneAxis> lane_axes;                                // Outermost first.
  std::array<bool, 3> has_axis{}, in_time{}, reversed_in_time{};  // By Axis.
  int delay = 0, skew = 0;

  Wide scale = 1, offset = 0;  // The port carries scale * value + offset,
  Codes codes;                 // or, for a choice, that of its code.
  bool is_signed = false;      // Of what the port carries.
  bool may_not_fit = false;    // Of a line of a formula: its span is wider than the port.

  // The name, made so that it is like none that the harness gives to a signal or a file of its own.
  [[nodiscard]] std::string label() const;
  [[nodiscard]] int delay_of(std::size_t lane) const { return delay + static_cast<int>(lane) * skew; }
  [[nodiscard]] int longest_delay() const { return std::max(delay_of(0), delay_of(lanes.size() - 1)); }
  [[nodiscard]] bool mapped() const { return scale != 1 || offset != 0; }
  // What the port carries for a value, before it is cut to the lane's width.
  [[nodiscard]] Wide carried(const Wide& value) const {
    return scale * (codes.empty() ? value : codes.at(static_cast<int>(value))) + offset;
  }
};

// A one-bit signal.
struct Control {
  Piece bit;
  bool inverted = false;
  bool driven = false;  // By the harness. If not, it is watched.
};

// What fills the lanes past `terms` in the last beat of a case.
enum class Pad { zero, junk };

// What data, first and last carry while valid is inactive.
enum class Idle { junk, zero, hold };

// What a design may ask of the timing of an input.
struct Pacing {
  Idle idle = Idle::junk;
  int interval = 1;    // The fewest enabled cycles from one beat to the next,
  int gap = 0;         // and the fewest idle ones between two cases.
  bool stalls = true;  // There may be idle cycles inside a case.

  bool operator==(const Pacing&) const = default;
};

// Where the beats of a step or of a memory lie.
struct Addresses {
  std::string owner;  // "step 3"
  Wide start, stride;

  [[nodiscard]] Wide of(std::size_t beat) const { return start + stride * Wide{beat}; }
};

struct Channel {
  std::string name;  // The user's, or "input 1".
  std::optional<Control> valid, ready, first, last;
  std::vector<Field> fields;
  std::vector<TimeAxis> time;  // Outermost first.

  Pacing pacing;               // Of an input.
  std::optional<int> latency;  // Of an output without valid.
  std::optional<int> after;    // The input whose beats for a case go first.
  bool overlap = true;
  bool configuration = false;    // Changes only while the design is empty.
  Pad pad = Pad::zero;           // Of an input.
  bool waits_for_ready = false;  // Of an output: valid may stay low until the design sees ready.

  std::optional<Addresses> addresses;  // If it stands for a step or a memory.
};

// What a bus master may hold back or add in a cycle. The filler is activity between transfers that is none.
enum class BusWait { request, data, reply, until_valid, filler };
inline constexpr int bus_waits = 5;

struct Bus {
  struct Wait {
    BusWait kind = BusWait::request;
    std::string_view clause;  // "an address is held back"
    std::string_view goal;    // Empty if the steps cannot meet it.
  };
  struct Step {
    std::string verb;  // "write", "read" or "poll"
    Addresses addresses;
  };

  std::vector<Wait> waits;  // Those that the harness decides.
  std::vector<Step> steps;
  Bits waits_link, answer_link, status_link;
};

struct Tie {
  Bits bits;
  Wide value;
};

inline constexpr int most_channels = 12;  // Of each direction.
inline constexpr int default_reset_cycles = 4;
inline constexpr int most_reset_cycles = 100000;

struct Binding {
  std::optional<Control> clock, reset, enable;
  std::vector<Tie> ties;  // Also the unbound bits of partly bound inputs.
  std::vector<Channel> inputs, outputs;
  std::vector<Adapter> adapters;
  std::vector<Link> links;
  std::optional<Bits> calm_link;  // High while the adapters must show no junk.
  std::optional<Bus> bus;
  bool takes_turns = false;  // The channels move one after another, as on a bus.
  std::optional<int> timeout;
  int reset_cycles = default_reset_cycles;

  [[nodiscard]] const Field* find(InputId input) const;
  [[nodiscard]] const Field* find(Key key) const { return find(input_of(key)); }
  [[nodiscard]] std::vector<Result> results() const;
  [[nodiscard]] const Field* find(Result result) const;
  // Nothing tells the design when a case is there, so it gives results for idle cycles too, and marks them valid.
  [[nodiscard]] bool free_running() const;
};

// Whether the last beat of a sum can leave some of the field's lanes over.
[[nodiscard]] bool can_be_short(const Field& field, const Contract& contract);

// The length of an axis in a case of `terms` terms.
[[nodiscard]] inline int extent(const Contract& contract, Axis axis, int terms) {
  return axis == Axis::row ? contract.rows : axis == Axis::col ? contract.cols : terms;
}

[[nodiscard]] inline std::size_t beats_per_case(const Contract& contract, const Channel& channel, int terms) {
  std::size_t beats = 1;
  for (const TimeAxis& time : channel.time) {
    const int length = extent(contract, time.axis, terms);
    beats *= time.step == 1 ? length : (length + time.step - 1) / time.step;
  }
  return beats;
}

}  // namespace bitexact
