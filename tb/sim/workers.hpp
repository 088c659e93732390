// Runs the user's RTL in child processes, so that a crash or an endless loop in it becomes a report.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>

#include "tb/sim/fault.hpp"
#include "tb/support/process.hpp"
#include "tb/support/struct_value.hpp"

namespace bitexact {

// Memory that a worker shares with its parent, which can read it after the worker has died.
struct alignas(64) Pulse {
  volatile std::uint64_t steps = 0;  // Odd while the model runs.
  volatile bool is_powering_up = false;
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

// A job's result is anything that to_value() takes.
template <class Result>
struct Jobs {
  // Gives nothing if the job is past the end, and then so must all later ones be.
  using Work = std::function<std::optional<Result>(std::size_t job)>;

  std::function<Work()> start;  // Runs once in each worker.
  // Runs in the parent for each job in order, whichever worker did it. False ends the run.
  std::function<bool(std::size_t job, const Result& result)> done;
  int workers = 1;
};

// If a worker dies in the user's code, every job before its own is still finished. An InputError in a worker is thrown
// here.
[[nodiscard]] std::optional<WorkerDeath> run_jobs(const Jobs<Value>& jobs);

template <class Result>
[[nodiscard]] std::optional<WorkerDeath> run_jobs(const Jobs<Result>& jobs) {
  const auto start = [&] {
    return [work = jobs.start()](std::size_t job) {
      const std::optional<Result> result = work(job);
      return result ? std::optional(to_value(*result)) : std::nullopt;
    };
  };
  const auto done = [&](std::size_t job, const Value& result) { return jobs.done(job, from_value<Result>(result)); };
  return run_jobs(Jobs<Value>{.start = start, .done = done, .workers = jobs.workers});
}

template <class Result>
struct Isolated {
  Result result{};
  std::optional<ProtocolFault> death;
};

// Runs `job` in a child. Gives its result, or how it died.
[[nodiscard]] Isolated<Value> run_isolated_value(const std::function<Value()>& job);

template <class Job, class Result = std::invoke_result_t<Job>>
[[nodiscard]] Isolated<Result> run_isolated(Job job) {
  const Isolated<Value> isolated = run_isolated_value([&] { return to_value(job()); });
  if (isolated.death) return {.death = isolated.death};
  return {.result = from_value<Result>(isolated.result)};
}

}  // namespace bitexact
