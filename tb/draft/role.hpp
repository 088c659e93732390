// What a port may be for.
#pragma once

#include <array>
#include <string_view>

namespace bitexact {

// Those from `clock` to `saturated` are keys of a design file.
enum class Role {
  unknown,
  clock,
  reset,
  enable,
  valid,
  ready,
  first,
  last,
  index,
  x,
  w,
  acc,
  bias,
  terms,
  x_zero,
  w_zero,
  multiplier,
  shift,
  zero_point,
  clamp_min,
  clamp_max,
  relu,
  rounding,
  raw,
  pre_clip,
  out,
  saturated,
  tie,      // Its constant is known.
  unread,   // By the RTL.
  memory,   // The address, enable or write of one.
  ignored,  // No later guess may take it. In the end it is unknown.
};

inline constexpr auto role_names = std::to_array<std::string_view>(
    {"unknown",    "clock", "reset",      "enable",    "valid",     "ready",  "first",    "last",
     "index",      "x",     "w",          "acc",       "bias",      "terms",  "x_zero",   "w_zero",
     "multiplier", "shift", "zero_point", "clamp_min", "clamp_max", "relu",   "rounding", "raw",
     "pre_clip",   "out",   "saturated",  "tie",       "unread",    "memory", "ignored"});
static_assert(role_names.size() == static_cast<std::size_t>(Role::ignored) + 1);

[[nodiscard]] inline std::string_view name_of(Role role) { return role_names.at(static_cast<std::size_t>(role)); }

}  // namespace bitexact
