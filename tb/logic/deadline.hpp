// A time limit in processor time, so that what a proof decides does not depend on how busy the machine is.
#pragma once

#include <ctime>

#include "tb/support/process.hpp"

namespace bitexact::formal {

// It holds only in the process that made it.
class Deadline {
 public:
  explicit Deadline(double seconds) : end_(processor_seconds() + seconds), earliest_(seconds_now() + seconds) {}

  // The processor's clock takes a system call, and in one thread it cannot run ahead of the wall's.
  [[nodiscard]] bool passed() const {
    if (seconds_now() < earliest_) return false;
    const double left = end_ - processor_seconds();
    earliest_ = seconds_now() + left;
    return left <= 0;
  }

 private:
  static double processor_seconds() { return static_cast<double>(std::clock()) / CLOCKS_PER_SEC; }

  double end_;
  mutable double earliest_;  // In wall time.
};

}  // namespace bitexact::formal
