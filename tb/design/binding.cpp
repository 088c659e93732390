#include "tb/design/binding.hpp"

namespace bitexact {
namespace {

template <class Role>
const Field* find_in(const std::vector<Channel>& channels, Role Field::*member, Role role) {
  for (const Channel& channel : channels) {
    const auto found = std::ranges::find(channel.fields, role, member);
    if (found != channel.fields.end()) return &*found;
  }
  return nullptr;
}

}  // namespace

const Field* Binding::find(Key key) const { return find_in(inputs, &Field::key, key); }
const Field* Binding::find(Result result) const { return find_in(outputs, &Field::result, result); }

bool can_be_short(const Field& field, const Contract& contract) {
  const Range& terms = contract[Key::terms].range;
  return std::ranges::any_of(field.lane_axes, [&](const LaneAxis& lane) {
    return lane.axis == Axis::k && lane.count > 1 && (!terms.constant() || terms.max % lane.count != 0);
  });
}

bool Binding::free_running() const {
  return std::ranges::none_of(inputs, [](const Channel& input) { return input.valid || input.first || input.last; }) &&
         std::ranges::any_of(outputs, [](const Channel& output) { return output.valid.has_value(); });
}

}  // namespace bitexact
