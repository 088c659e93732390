// Says on stderr how far a network is, once it has gone on for a while: in place on a terminal, else a line now and
// then.
#pragma once

#include <optional>
#include <string>

namespace bitexact {

class ModelProgress {
 public:
  // With a share, it adds the time left. A share below the last one starts a new job.
  void show(const std::string& what, std::optional<double> share);
  void clear();

 private:
  struct Mark {
    double seconds = 0, share = 0;
  };

  double due_ = 0;
  bool drawn_ = false;
  std::optional<Mark> first_;  // Of the job. The time before it went on builds, so it is left out of the rate.
  double last_share_ = 0;
};

}  // namespace bitexact
