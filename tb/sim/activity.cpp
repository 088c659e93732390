#include "tb/sim/activity.hpp"

#include <algorithm>
#include <array>

namespace bitexact {
namespace {

// The members, by the way in which they add up.
constexpr std::array sums{&Activity::cycles, &Activity::power_ups, &Activity::resets_in_flight,
                          &Activity::working_cycles};
constexpr std::array maxima{&Activity::capacity, &Activity::longest_gap_between_cases,
                            &Activity::longest_gap_inside_case};
constexpr std::array masks{&Activity::stalls, &Activity::waits, &Activity::pushed_back};
constexpr std::array flags{&Activity::reset_when_full, &Activity::back_to_back, &Activity::junk_padding,
                           &Activity::excused_assertions};

}  // namespace

void Activity::add(const Activity& other) {
  for (const auto member : sums) this->*member += other.*member;
  for (const auto member : maxima) this->*member = std::max(this->*member, other.*member);
  for (const auto member : masks) this->*member |= other.*member;
  for (const auto member : flags) this->*member |= other.*member;
}

Value Activity::to_value() const {
  Value value = Value::list();
  for (const auto member : sums) value.push_back(this->*member);
  for (const auto member : maxima) value.push_back(this->*member);
  for (const auto member : masks) value.push_back(this->*member);
  for (const auto member : flags) value.push_back(this->*member);
  return value;
}

Activity Activity::from_value(const Value& value) {
  Activity activity;
  auto item = value.items().begin();
  for (const auto member : sums) activity.*member = (item++)->integer(0, INT64_MAX);
  for (const auto member : maxima) activity.*member = (item++)->integer(0, INT64_MAX);
  for (const auto member : masks) activity.*member = (item++)->integer(0, UINT32_MAX);
  for (const auto member : flags) activity.*member = (item++)->boolean();
  return activity;
}

}  // namespace bitexact
