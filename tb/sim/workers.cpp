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

#include "tb/support/progress.hpp"

namespace bitexact {
namespace {

// One step of a model that takes this long is taken never to end. Processor time does not count a busy machine against
// it.
constexpr double longest_step_cpu_seconds = 2, longest_step_seconds = 60;
constexpr double steps_in_power_up = 30;  // Initial blocks may work out tables or fill large memories.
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

// What a worker sends, as one line of JSON.
struct Message {
  enum class Kind { result, end, input_error, other_error };

  Kind kind = Kind::result;
  std::size_t job = 0;
  Value result;
  std::string cause, mend;  // Of an error, as is its place.
  std::string file;
  int line = 0, column = 0, length = 0;
  BITEXACT_MEMBERS(kind, job, result, cause, mend, file, line, column, length)
};

int work(const Jobs<Value>& jobs, Shared& shared, int pipe) {
  const auto send = [&](const Message& message) {
    const std::string line = to_json(to_value(message), -1) + "\n";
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
      std::optional<Value> result = run(job);
      if (!result) {
        send({.kind = Message::Kind::end, .job = job});
        break;
      }
      send({.job = job, .result = std::move(*result)});
    }
  } catch (const InputError& error) {
    const Place& at = error.place();
    send({.kind = Message::Kind::input_error,
          .cause = error.what(),
          .mend = error.mend(),
          .file = at.file,
          .line = at.line,
          .column = at.column,
          .length = at.length});
  } catch (const std::exception& error) {
    send({.kind = Message::Kind::other_error, .cause = error.what()});
  }
  std::fflush(nullptr);
  return 0;
}

void throw_if_error(const Message& message) {
  if (message.kind == Message::Kind::other_error) throw std::runtime_error(message.cause);
  if (message.kind != Message::Kind::input_error) return;
  throw InputError({.file = message.file, .line = message.line, .column = message.column, .length = message.length},
                   message.cause, message.mend);
}

class Worker {
 public:
  Worker(const Jobs<Value>& jobs, Shared& shared, int index)
      : pulse_(shared.pulses.at(index)), child_([&](int pipe) {
          pulse = &pulse_;
          return work(jobs, shared, pipe);
        }) {}

  [[nodiscard]] int pipe() const { return child_.pipe(); }

  // False once the worker has ended.
  bool receive(std::map<std::size_t, Message>& results) {
    const std::size_t old_size = unread_.size();
    const bool open = child_.read_into(unread_);
    for (std::size_t end = unread_.find('\n', old_size); end != std::string::npos; end = unread_.find('\n')) {
      auto message = from_value<Message>(parse_json(std::string_view(unread_).substr(0, end), "a worker's message"));
      throw_if_error(message);
      const std::size_t job = message.job;
      results[job] = std::move(message);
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
    const double allowed = pulse_.is_powering_up ? steps_in_power_up : 1;
    return cpu_seconds(child_.pid()) - cpu_since_ > allowed * longest_step_cpu_seconds ||
           waited_ > allowed * longest_step_seconds;
  }

  std::optional<WorkerDeath> end(bool stuck) {
    if (stuck) child_.kill();
    const int status = child_.wait();
    const bool in_model = pulse_.steps % 2 == 1;
    if (status == 0 && !in_model) return std::nullopt;
    const std::string how = status > 128 ? strsignal(status - 128) : fmt::format("exit code {}", status);
    if (!in_model) throw std::runtime_error(fmt::format("a worker process ended outside the design ({})", how));
    ProtocolFault fault{.cases_started = pulse_.cases_started};
    if (stuck) {
      const char* step = pulse_.is_powering_up ? "The power-up" : "One clock cycle";
      fault.kind = ProtocolFault::Kind::endless;
      fault.text = fmt::format("{} never ended: the design is in an endless loop.", step);
    } else {
      fault.kind = ProtocolFault::Kind::crash;
      fault.text = fmt::format("The design crashed the simulation ({}).", how);
    }
    return WorkerDeath{.fault = fault, .job = pulse_.job, .part = pulse_.part};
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

std::optional<WorkerDeath> run_jobs(const Jobs<Value>& jobs) {
  void* memory = mmap(nullptr, sizeof(Shared), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) throw std::bad_alloc();
  const std::unique_ptr<Shared, Unmap> shared(new (memory) Shared);
  std::list<Worker> workers;
  for (int index = 0; index < std::min(jobs.workers, most_workers); ++index) workers.emplace_back(jobs, *shared, index);

  std::map<std::size_t, Message> results;
  std::map<std::size_t, WorkerDeath> deaths;
  for (std::size_t next = 0;;) {
    for (auto result = results.find(next); result != results.end(); result = results.find(++next)) {
      const Message& message = result->second;
      if (message.kind == Message::Kind::end || !jobs.done(next, message.result)) return std::nullopt;
      results.erase(result);
    }
    if (deaths.contains(next)) return deaths[next];
    if (workers.empty()) throw std::runtime_error("the workers ended with work left");
    std::vector<pollfd> pipes;
    for (const Worker& worker : workers) pipes.push_back({worker.pipe(), POLLIN, 0});
    poll(pipes.data(), pipes.size(), 100);
    Waiting::refresh();
    auto worker = workers.begin();
    for (const pollfd& pipe : pipes) {
      const bool ended = pipe.revents != 0 && !worker->receive(results);
      const bool stuck = pipe.revents == 0 && worker->is_stuck();
      if (!ended && !stuck) {
        ++worker;
        continue;
      }
      if (const auto death = worker->end(stuck)) deaths[death->job] = *death;
      worker = workers.erase(worker);
    }
  }
}

Isolated<Value> run_isolated_value(const std::function<Value()>& job) {
  Isolated<Value> isolated;
  const auto only_job = [&](std::size_t index) { return index == 0 ? std::optional(job()) : std::nullopt; };
  const auto keep = [&](std::size_t, const Value& result) {
    isolated.result = result;
    return false;
  };
  if (const auto death = run_jobs(Jobs<Value>{.start = [&] { return only_job; }, .done = keep}))
    isolated.death = death->fault;
  return isolated;
}

}  // namespace bitexact
