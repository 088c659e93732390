// The module that is generated around every design. It gives the harness the same few ports whatever the design's
// are, and registers the inputs, so that Verilator evaluates the logic behind them once a cycle.
//
// What the harness writes before a clock edge, the design sees after it. Its ports, in the order of port_list():
// control and status, one bit for each handshake signal, all active high; the status of a bus; each tie; each input
// field; each output field; and in a traced build the expected value of each output field, and the mismatch flag. A
// field's lanes are each padded to slot_bytes().
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "tb/design/design.hpp"

namespace bitexact {

inline constexpr const char* wrapper_module = "bitexact";
inline constexpr const char* powered_flag = "bx_powered";  // In the wrapper. It rises with the first clock edge.

// Bits of `control`. Fields that are the same for a whole case, and ties, are registered only while `refresh` is set.
namespace control {
inline constexpr std::uint64_t reset = 1, enable = 2, refresh = 4;
constexpr std::uint64_t valid(std::size_t input) { return std::uint64_t{8} << 3 * input; }
constexpr std::uint64_t first(std::size_t input) { return valid(input) << 1; }
constexpr std::uint64_t last(std::size_t input) { return valid(input) << 2; }
constexpr std::uint64_t ready(std::size_t output) { return valid(most_channels) << output; }
// These follow the readies, and are like them: a stall clears one.
inline constexpr std::uint64_t bus_goes = ((std::uint64_t{1} << bus_waits) - 1) * ready(most_channels);
inline constexpr std::uint64_t junk = ready(most_channels + bus_waits);  // Adapters may show some.
}  // namespace control

// Bits of `status`. A signal that the design lacks reads as 1.
namespace status {
constexpr std::uint64_t input_ready(std::size_t input) { return std::uint64_t{1} << input; }
constexpr std::uint64_t valid(std::size_t output) { return input_ready(most_channels) << 4 * output; }
constexpr std::uint64_t ready(std::size_t output) { return valid(output) << 1; }
constexpr std::uint64_t first(std::size_t output) { return valid(output) << 2; }
constexpr std::uint64_t last(std::size_t output) { return valid(output) << 3; }
}  // namespace status

// What the adapter of a bus's steps tells.
struct BusStatus {
  std::uint8_t step = 0;      // From 0.
  std::uint8_t met = 0;       // A bit for each BusWait that has made a difference since power-up.
  std::uint8_t requests = 0;  // A transfer is under way,
  std::uint8_t repeated = 0;  // and it is not the first of its step.
  std::uint32_t beat = 0;
};

// 1, 2, 4 or a multiple of 8.
[[nodiscard]] std::size_t slot_bytes(int bits);
[[nodiscard]] inline std::size_t beat_bytes(const Field& field) { return field.lanes.size() * slot_bytes(field.width); }
// Whether a field's value can differ between the beats of one case.
[[nodiscard]] bool moves(const Field& field);

// The field as its expected values are carried: wider, since a true sum may be one that the design's port cannot hold.
[[nodiscard]] Field as_expected(Field field);

struct WrapperPort {
  std::string name;
  std::size_t bytes = 0;
  bool is_input = true;
};
[[nodiscard]] std::vector<WrapperPort> port_list(const Binding& binding, bool traced);
[[nodiscard]] std::string field_port(const Field& field);
[[nodiscard]] std::string expected_port(const Field& field);

// The names under which a traced build shows one lane, such as "x_row2", and a handshake signal, such as "in_valid".
[[nodiscard]] std::string lane_name(const Field& field, std::size_t lane);
[[nodiscard]] std::string control_name(bool input, std::size_t channel, std::string_view role);

// With `two_phases` the clock follows the port bx_tick. Without, it pulses for no time at each change of that port.
[[nodiscard]] std::string wrapper_source(const Design& design, bool traced, bool two_phases);

}  // namespace bitexact
