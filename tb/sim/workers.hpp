// Runs the user's RTL in child processes, so that a crash or an endless loop in it becomes a report.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>

#include "tb/sim/fault.hpp"
#include "tb/support/process.hpp"
#include "tb/support/value.hpp"

namespace bitexact {

// Memory that a worker shares with its parent, which can read it after the worker has died.
struct alignas(64) Pulse {
  volatile std::uint64_t steps = 0;  // Odd while the model runs.
  volatile std::size_t cases_started = 0;
  volatile std::size_t job = 0, part = 0;  // For the worker to say what it is doing.
};

// This process's.
extern Pulse* pulse;

// Marks the time in which the user's code runs.
struct InModel {
  explicit InModel(std::size_t cases_started = 0) {
    pulse->cases_started = cases_started;
    pulse->steps = pulse->steps + 1;
  }
  InModel(const InModel&) = delete;
  InModel& operator=(const InModel&) = delete;
  ~InModel() { pulse->steps = pulse->steps + 1; }
};

struct WorkerDeath {
  ProtocolFault fault;
  std::size_t job = 0, part = 0;
};

struct Jobs {
  // Runs once in each worker, and returns the function that does one job there. That gives Value() if the job is past
  // the end, and then so must all later ones be.
  std::function<std::function<Value(std::size_t job)>()> start;
  // Runs in the parent for each job in order, whichever worker did it. False ends the run.
  std::function<bool(std::size_t job, const Value& result)> done;
  int workers = 1;
};

// If a worker dies in the user's code, every job before its own is still finished. An InputError in a worker is thrown
// here.
[[nodiscard]] std::optional<WorkerDeath> run_jobs(const Jobs& jobs);

// Runs `job` in a child. Gives its result, or how it died.
struct Isolated {
  Value result;
  std::optional<ProtocolFault> death;
};
[[nodiscard]] Isolated run_isolated(const std::function<Value()>& job);

}  // namespace bitexact
