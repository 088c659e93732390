// A time limit in processor time, so that what a proof decides does not depend on how busy the machine is.
#pragma once

namespace bitexact::formal {

// It holds only in the process that made it.
class Deadline {
 public:
  explicit Deadline(double seconds);

  [[nodiscard]] bool passed() const;

 private:
  double end_;
  mutable double earliest_;  // In wall time.
};

}  // namespace bitexact::formal
