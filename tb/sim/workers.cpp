#include "tb/sim/workers.hpp"

#include <poll.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <atomic>
#include <cstring>
#include <ctime>
#include <list>
#include <map>
#include <memory>

namespace bitexact {
namespace {

// One step of a model that takes this long is taken never to end. Processor time does not count a busy machine against
// it.
constexpr double longest_step_cpu_seconds = 2, longest_step_seconds = 60;
constexpr int most_workers = 1024;

Pulse own_pulse;

struct Shared {
  std::atomic<std::size_t> next_job = 0;
  std::array<Pulse, most_workers> pulses;
};

struct Unmap {
  void operator()(Shared* shared) const { munmap(shared, sizeof *shared); }
};

double cpu_seconds(pid_t process) {
  clockid_t clock = 0;
  timespec time{};
  if (clock_getcpuclockid(process, &clock) == 0) clock_gettime(clock, &time);
  return static_cast<double>(time.tv_sec) + 1e-9 * static_cast<double>(time.tv_nsec);
}

// Each message is one line of JSON.
int work(const Jobs& jobs, Shared& shared, int pipe) {
  const auto send = [&](const Value& message) {
    const std::string line = to_json(message, -1) + "\n";
    for (std::size_t sent = 0; sent < line.size();) {
      const ssize_t count = write(pipe, &line[sent], line.size() - sent);
      if (count < 0) _exit(1);
      sent += count;
    }
  };
  const rlimit no_core{0, 0};
  setrlimit(RLIMIT_CORE, &no_core);
  try {
    const auto run = jobs.start();
    while (true) {
      const std::size_t job = shared.next_job++;
      pulse->job = job;
      const Value result = run(job);
      send(Value::table({{"job", job}, {"result", result}}));
      if (result.is(Value::Kind::nothing)) break;
    }
  } catch (const InputError& error) {
    const Place& at = error.place();
    send(Value::table({{"error", error.what()},
                       {"mend", error.mend()},
                       {"file", at.file},
                       {"at", Value::list({at.line, at.column, at.length})}}));
  } catch (const std::exception& error) {
    send(Value::table({{"failed", error.what()}}));
  }
  std::fflush(nullptr);
  return 0;
}

void throw_if_error(const Value& message) {
  if (const Value* failed = message.find("failed")) throw std::runtime_error(failed->text());
  if (message.find("error") == nullptr) return;
  const auto at = [&](int i) { return static_cast<int>(message.at("at").items()[i].integer()); };
  throw InputError({message.at("file").text(), at(0), at(1), at(2)}, message.at("error").text(),
                   message.at("mend").text());
}

class Worker {
 public:
  Worker(const Jobs& jobs, Shared& shared, int index)
      : pulse_(shared.pulses.at(index)), child_([&](int pipe) {
          pulse = &pulse_;
          return work(jobs, shared, pipe);
        }) {}

  [[nodiscard]] int pipe() const { return child_.pipe(); }

  // False once the worker has ended.
  bool receive(std::map<std::size_t, Value>& results) {
    const std::size_t old_size = unread_.size();
    const bool open = child_.read_into(unread_);
    for (std::size_t end = unread_.find('\n', old_size); end != std::string::npos; end = unread_.find('\n')) {
      const Value message = parse_json(std::string_view(unread_).substr(0, end), "a worker's message");
      throw_if_error(message);
      results[static_cast<std::size_t>(message.at("job").integer())] = message.at("result");
      unread_.erase(0, end + 1);
    }
    return open;
  }

  [[nodiscard]] bool is_stuck() {
    const std::uint64_t steps = pulse_.steps;
    // A long gap between two looks means that the whole run was suspended, which is not the design's fault.
    const double now = seconds_now();
    waited_ += std::min(now - std::exchange(looked_at_, now), 1.0);
    if (steps % 2 == 0 || std::exchange(steps_seen_, steps) != steps) {
      waited_ = 0;
      cpu_since_ = cpu_seconds(child_.pid());
      return false;
    }
    return cpu_seconds(child_.pid()) - cpu_since_ > longest_step_cpu_seconds || waited_ > longest_step_seconds;
  }

  std::optional<WorkerDeath> end(bool stuck) {
    if (stuck) child_.kill();
    const int status = child_.wait();
    const bool in_model = pulse_.steps % 2 == 1;
    if (status == 0 && !in_model) return std::nullopt;
    const std::string how = status > 128 ? strsignal(status - 128) : fmt::format("exit code {}", status);
    if (!in_model) throw std::runtime_error(fmt::format("a worker process ended outside the design ({})", how));
    const ProtocolFault fault =
        stuck ? ProtocolFault{ProtocolFault::Kind::endless,
                              "One clock cycle never ended: the design is in an endless loop.", pulse_.cases_started}
              : ProtocolFault{ProtocolFault::Kind::crash, fmt::format("The design crashed the simulation ({}).", how),
                              pulse_.cases_started};
    return WorkerDeath{fault, pulse_.job, pulse_.part};
  }

 private:
  Pulse& pulse_;
  Child child_;
  std::string unread_;
  std::uint64_t steps_seen_ = 0;
  double looked_at_ = 0, waited_ = 0, cpu_since_ = 0;
};

}  // namespace

Pulse* pulse = &own_pulse;

std::optional<WorkerDeath> run_jobs(const Jobs& jobs) {
  void* memory = mmap(nullptr, sizeof(Shared), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) throw std::bad_alloc();
  const std::unique_ptr<Shared, Unmap> shared(new (memory) Shared);
  std::list<Worker> workers;
  for (int index = 0; index < std::min(jobs.workers, most_workers); ++index) workers.emplace_back(jobs, *shared, index);

  std::map<std::size_t, Value> results;
  std::map<std::size_t, WorkerDeath> deaths;
  for (std::size_t next = 0;;) {
    for (auto result = results.find(next); result != results.end(); result = results.find(++next)) {
      if (result->second.is(Value::Kind::nothing) || !jobs.done(next, result->second)) return std::nullopt;
      results.erase(result);
    }
    if (deaths.contains(next)) return deaths[next];
    if (workers.empty()) throw std::runtime_error("the workers ended with work left");
    std::vector<pollfd> pipes;
    for (const Worker& worker : workers) pipes.push_back({worker.pipe(), POLLIN, 0});
    poll(pipes.data(), pipes.size(), 100);
    auto worker = workers.begin();
    for (const pollfd& pipe : pipes) {
      const bool ended = pipe.revents != 0 && !worker->receive(results),
                 stuck = pipe.revents == 0 && worker->is_stuck();
      if (ended || stuck) {
        if (const auto death = worker->end(stuck)) deaths[death->job] = *death;
      }
      worker = ended || stuck ? workers.erase(worker) : std::next(worker);
    }
  }
}

Isolated run_isolated(const std::function<Value()>& job) {
  Isolated isolated;
  const auto death = run_jobs({.start = [&] { return [&](std::size_t index) { return index == 0 ? job() : Value(); }; },
                               .done =
                                   [&](std::size_t, const Value& result) {
                                     isolated.result = result;
                                     return false;
                                   }});
  if (death) isolated.death = death->fault;
  return isolated;
}

}  // namespace bitexact
