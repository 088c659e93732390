#include "tb/logic/deadline.hpp"

#include <ctime>

#include "tb/support/process.hpp"

namespace bitexact::formal {
namespace {

double processor_seconds() { return static_cast<double>(std::clock()) / CLOCKS_PER_SEC; }

}  // namespace

Deadline::Deadline(double seconds) : end_(processor_seconds() + seconds), earliest_(seconds_now() + seconds) {}

// The processor's clock takes a system call, and in one thread it cannot run ahead of the wall's.
bool Deadline::passed() const {
  if (seconds_now() < earliest_) return false;
  const double left = end_ - processor_seconds();
  earliest_ = seconds_now() + left;
  return left <= 0;
}

}  // namespace bitexact::formal
