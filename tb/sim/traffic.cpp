#include "tb/sim/traffic.hpp"

#include <cstring>

#include "tb/dut/wrapper.hpp"
#include "tb/sim/packing.hpp"
#include "tb/sim/scenario.hpp"

namespace bitexact {
namespace {

BusStatus bus_status_at(const void* port) {
  BusStatus status;
  std::memcpy(&status, port, sizeof status);
  return status;
}

}  // namespace

std::uint32_t bus_waits_met(const void* port) { return bus_status_at(port).met * stall::of(BusWait::request); }

std::optional<std::string> stuck_step(const Binding& binding, const void* port) {
  if (!binding.bus) return std::nullopt;
  const BusStatus status = bus_status_at(port);
  if (status.requests == 0) return std::nullopt;
  const auto& [verb, addresses] = binding.bus->steps.at(status.step);
  return fmt::format("{} {}s address 0x{}, and has no {}", addresses.owner, verb, addresses.of(status.beat).str(16),
                     verb == "poll" && status.repeated != 0 ? "match" : "answer");
}

std::optional<std::string> address_of_result(const Design& design, const Field& field, int row, int col) {
  const auto has = [&](Axis axis) { return field.has_axis.at(static_cast<std::size_t>(axis)); };
  const int rows_before = has(Axis::row) ? row : 0;
  const int position = has(Axis::col) ? rows_before * design.contract.cols + col : rows_before;
  for (const Channel& output : design.binding.outputs) {
    if (!output.addresses || std::ranges::count(output.fields, field.result, &Field::result) == 0) continue;
    Packer packer(design.contract, output, field, false);
    const std::vector<int>& positions = packer.positions(1);
    const std::size_t lane = std::ranges::find(positions, position) - positions.begin();
    return fmt::format("{}, address 0x{}", output.addresses->owner,
                       output.addresses->of(lane / field.lanes.size()).str(16));
  }
  return std::nullopt;
}

}  // namespace bitexact
