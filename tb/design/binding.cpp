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

std::string Field::label() const {
  constexpr std::array taken{"clock",    "reset",  "enable", "mismatch",      "dut",
                             "segments", "stalls", "pauses", "configurations"};
  const auto ends_with = [&](const char* ending) { return name.ends_with(ending); };
  const bool is_like_ours =
      std::ranges::count(taken, name) > 0 || name.starts_with("bx_") || name.starts_with("expected_") ||
      std::ranges::any_of(std::array{"_valid", "_ready", "_first", "_last", "_starts", "_idle", "_"}, ends_with) ||
      (std::isdigit(static_cast<unsigned char>(name.back())) != 0 && name.find('_') != std::string::npos);
  return is_like_ours ? name + "_" : name;
}

std::vector<Result> Binding::results() const {
  std::vector<Result> all;
  for (const Channel& output : outputs) {
    for (const Field& field : output.fields) all.push_back(field.result);
  }
  std::ranges::sort(all);
  return all;
}

const Field* Binding::find(InputId input) const { return find_in(inputs, &Field::input, input); }
const Field* Binding::find(Result result) const { return find_in(outputs, &Field::result, result); }

bool can_be_short(const Field& field, const Contract& contract) {
  const Range& terms = contract.terms();
  return std::ranges::any_of(field.lane_axes, [&](const LaneAxis& lane) {
    return lane.axis == Axis::k && lane.count > 1 && (!terms.constant() || terms.max % lane.count != 0);
  });
}

bool Binding::free_running() const {
  return std::ranges::none_of(inputs, [](const Channel& input) { return input.valid || input.first || input.last; }) &&
         std::ranges::any_of(outputs, [](const Channel& output) { return output.valid.has_value(); });
}

}  // namespace bitexact
