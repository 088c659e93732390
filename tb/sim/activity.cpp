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

}  // namespace bitexact
