#include "tb/explain/hypothesis.hpp"

namespace bitexact {

void set_setting(Conversion<>& how, Key key, const Wide& value) {
  const auto number = static_cast<int>(value);
  switch (key) {
    case Key::multiplier: how.multiplier = value; break;
    case Key::shift: how.shift = number; break;
    case Key::zero_point: how.zero_point = value; break;
    case Key::clamp_min: how.clamp_min = value; break;
    case Key::clamp_max: how.clamp_max = value; break;
    case Key::relu: how.relu = number != 0; break;
    case Key::recipe: how.recipe = static_cast<Recipe>(number); break;
    case Key::rounding: how.rounding = static_cast<Rounding>(number); break;
    case Key::overflow: how.overflow = static_cast<Overflow>(number); break;
    default: throw std::logic_error("set_setting: not a setting of a conversion");
  }
}

void change_operands(Operands& lane, Key key, const std::function<Wide(const Wide&)>& change) {
  if (key == Key::bias) {
    lane.bias = change(lane.bias);
    return;
  }
  const std::span<Int128> values = key == Key::x   ? lane.x
                                   : key == Key::w ? lane.w
                                                   : std::span(key == Key::x_zero ? &lane.x_zero : &lane.w_zero, 1);
  for (Int128& value : values) value = static_cast<Int128>(change(value));
}

}  // namespace bitexact
