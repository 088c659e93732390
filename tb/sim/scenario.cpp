#include "tb/sim/scenario.hpp"

namespace bitexact {

std::uint32_t possible_stalls(const Binding& binding) {
  std::uint32_t mask = binding.enable ? stall::enable : 0;
  for (std::size_t i = 0; i < binding.inputs.size(); ++i) mask |= binding.inputs[i].valid ? stall::valid(i) : 0;
  for (std::size_t i = 0; i < binding.outputs.size(); ++i) {
    const Channel& output = binding.outputs[i];
    mask |= output.valid && output.ready && output.ready->driven ? stall::ready(i) : 0;
  }
  if (!binding.bus) return mask;
  for (const Bus::Wait& wait : binding.bus->waits) mask |= stall::of(wait.kind);
  return mask;
}

std::uint32_t outputs_sharing_ready(const Binding& binding, std::size_t output) {
  const std::optional<Control>& own = binding.outputs[output].ready;
  std::uint32_t mask = stall::ready(output);
  for (std::size_t i = 0; i < binding.outputs.size(); ++i) {
    const std::optional<Control>& other = binding.outputs[i].ready;
    if (!own || !other || !binding.outputs[i].valid) continue;
    if (other->bit.signal == own->bit.signal && other->bit.index == own->bit.index && other->bit.low == own->bit.low)
      mask |= stall::ready(i);
  }
  return mask;
}

std::uint32_t possible_waits(const Binding& binding) {
  std::uint32_t mask = possible_stalls(binding) & stall::outputs;
  for (std::size_t i = 0; i < binding.outputs.size(); ++i) {
    if (binding.outputs[i].waits_for_ready) mask &= ~outputs_sharing_ready(binding, i);
  }
  return mask;
}

}  // namespace bitexact
