#include "tb/sim/scenario.hpp"

namespace bitexact {

std::uint32_t possible_stalls(const Binding& binding) {
  std::uint32_t mask = binding.enable ? stall::enable : 0;
  for (std::size_t i = 0; i < binding.inputs.size(); ++i) mask |= binding.inputs[i].valid ? stall::valid(i) : 0;
  for (std::size_t i = 0; i < binding.outputs.size(); ++i) {
    const Channel& output = binding.outputs[i];
    mask |= output.valid && output.ready && output.ready->driven ? stall::ready(i) : 0;
  }
  return mask;
}

}  // namespace bitexact
