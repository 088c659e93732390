// Says on stderr how far a job is, once it has gone on for a while.
// On a terminal it redraws one line, and elsewhere it adds a line now and then.
#pragma once

#include <optional>
#include <string>

namespace bitexact {

class Progress {
 public:
  // It says nothing for `quiet_seconds` after the first call.
  explicit Progress(double quiet_seconds = 1) : quiet_seconds_(quiet_seconds) {}
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress() { clear(); }

  // With a share, it adds the time left. A share below the last one starts a new job.
  void show(const std::string& what, std::optional<double> share);
  void clear();

 private:
  struct Mark {
    double seconds = 0, share = 0;
  };

  double quiet_seconds_;
  double due_ = 0;
  bool drawn_ = false;
  std::optional<Mark> first_;  // Of the job. The time before it went on builds, so it is left out of the rate.
  double last_share_ = 0;
};

// What the program is waiting for, for as long as this lives. The loops that wait for child processes show the newest.
class Waiting {
 public:
  explicit Waiting(std::string what);
  Waiting(const Waiting&) = delete;
  Waiting& operator=(const Waiting&) = delete;
  ~Waiting();

  // Of the newest, if there is one.
  static void update(std::string what, std::optional<double> share = {});
  static void refresh();
  // For news that should not wait.
  static void announce(const std::string& line);

 private:
  Waiting* outer_;
  Progress progress_;
  std::string what_;
  std::optional<double> share_;
};

}  // namespace bitexact
