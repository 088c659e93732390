// Child processes. None of them outlives the program, also if that is killed.
#pragma once

#include <sys/types.h>

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "tb/support/text.hpp"

namespace bitexact {

// A forked copy of this process, in a process group of its own. Destroying it kills the group.
class Child {
 public:
  // `body` runs in the child and gets the write end of a pipe. Its result is the exit code.
  explicit Child(const std::function<int(int pipe)>& body);
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child();

  [[nodiscard]] pid_t pid() const { return pid_; }
  [[nodiscard]] int pipe() const { return pipe_; }
  // Appends what the pipe has, waiting for some. False at its end.
  bool read_into(std::string& text) const;
  void kill() const;
  // The exit code, or 128 + the signal that ended it.
  int wait();

 private:
  pid_t pid_ = 0;
  int pipe_ = -1;
  std::optional<int> status_;
};

// Work whose only product is in the cache, done ahead on a spare processor. Whoever needs the product still asks for it
// in the usual way, and so meets any error. With one job it is not started, and destroying it abandons it.
class Errand {
 public:
  explicit Errand(const std::function<void()>& work);

 private:
  std::optional<Child> child_;
};

struct Command {
  std::vector<std::string> words;        // No shell sees them. The first is looked up in PATH.
  fs::path folder;                       // Empty: ours.
  std::vector<std::string> environment;  // NAME=VALUE, added to ours.
  double seconds = 0;                    // The time limit; 0 is none.
};

struct Finished {
  int status = 0;      // The exit code, or 128 + the signal.
  std::string output;  // stdout and stderr together.
  bool timed_out = false;
  double seconds = 0;  // Wall time.
};

[[nodiscard]] Finished run_command(const Command& command);
// Runs up to `jobs` at a time, in order. `done(index, finished)` is called as each one ends.
void run_commands(const std::vector<Command>& commands, int jobs,
                  const std::function<void(std::size_t, Finished)>& done);

[[nodiscard]] std::optional<fs::path> find_program(const std::string& name);
// Throws InputError, saying how to get it, if the program is not on PATH.
[[nodiscard]] fs::path need_program(const std::string& name);
// The processors that this process may use.
[[nodiscard]] int processor_count();
// How many processes may work at a time: what --jobs says, or else one for each processor.
void limit_jobs(int jobs);
[[nodiscard]] int job_limit();
[[nodiscard]] double seconds_now();

}  // namespace bitexact
