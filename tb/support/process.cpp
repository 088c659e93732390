#include "tb/support/process.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <chrono>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <list>

#include "tb/support/error.hpp"
#include "tb/support/progress.hpp"

namespace bitexact {
namespace {

constexpr std::array stop_signals{SIGINT, SIGTERM, SIGHUP, SIGQUIT};
constexpr int signal_base = 128, cannot_execute = 127;

// The process groups that a signal handler must take down; 0 is a free slot.
std::array<std::atomic<pid_t>, 4096> groups;

int exit_status(int status) { return WIFSIGNALED(status) ? signal_base + WTERMSIG(status) : WEXITSTATUS(status); }

// For half a second at most.
void await_end(pid_t child) {
  siginfo_t ended{};
  for (int waited = 0; waited < 500; ++waited) {
    if (waitid(P_PID, child, &ended, WEXITED | WNOHANG | WNOWAIT) != 0 || ended.si_pid != 0) break;
    usleep(1000);
  }
}

// A child may have groups of its own, so it first gets the chance to end those.
void end_group(pid_t group) {
  killpg(group, SIGTERM);
  await_end(group);
  killpg(group, SIGKILL);
}

void end_children_and_stop(int number) {
  for (const auto& group : groups) {
    if (group == 0) continue;
    end_group(group);
    waitpid(group, nullptr, 0);
  }
  std::signal(number, SIG_DFL);
  std::raise(number);
}

void replace_group(pid_t from, pid_t to) {
  for (auto& group : groups) {
    if (group != from) continue;
    group = to;
    return;
  }
}

// Holds back the stop signals while a child exists that the handler does not know yet.
class SignalsHeld {
 public:
  SignalsHeld() {
    sigset_t held;
    sigemptyset(&held);
    for (const int number : stop_signals) sigaddset(&held, number);
    sigprocmask(SIG_BLOCK, &held, &before_);
    for (const int number : stop_signals) {
      if (std::signal(number, end_children_and_stop) == SIG_IGN) std::signal(number, SIG_IGN);  // As under nohup.
    }
  }
  SignalsHeld(const SignalsHeld&) = delete;
  SignalsHeld& operator=(const SignalsHeld&) = delete;
  ~SignalsHeld() { release(); }
  void release() const { sigprocmask(SIG_SETMASK, &before_, nullptr); }

 private:
  sigset_t before_{};
};

int execute(const Command& command, int pipe) {
  dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
  dup2(pipe, STDOUT_FILENO);
  dup2(pipe, STDERR_FILENO);
  std::vector<char*> words;
  for (const std::string& word : command.words) words.push_back(const_cast<char*>(word.c_str()));
  words.push_back(nullptr);
  for (const std::string& variable : command.environment) putenv(const_cast<char*>(variable.c_str()));
  if (command.folder.empty() || chdir(command.folder.c_str()) == 0) execvp(words[0], words.data());
  fmt::print(stderr, "cannot run {}: {}\n", command.words[0], std::strerror(errno));
  return cannot_execute;
}

// closefrom() came with glibc 2.34, and conda-forge's compilers build for older ones.
void close_all_files() {
  std::error_code ignored;
  std::vector<int> descriptors;
  for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd", ignored))
    descriptors.push_back(std::stoi(entry.path().filename().string()));
  for (const int descriptor : descriptors) close(descriptor);
}

// The kernel tells only our own children that we were killed, and a compiler's driver does not pass that on. So each
// program runs under a keeper, which then ends their whole process group. A program gets a moment to end by itself,
// since it may be another bitexact, with groups of its own.
int execute_and_keep(const Command& command, int pipe) {
  sigset_t awaited;
  sigset_t before;
  sigemptyset(&awaited);
  sigaddset(&awaited, SIGTERM);
  sigaddset(&awaited, SIGCHLD);
  sigprocmask(SIG_BLOCK, &awaited, &before);
  const pid_t program = fork();
  if (program == 0) {
    sigprocmask(SIG_SETMASK, &before, nullptr);
    _exit(execute(command, pipe));
  }
  if (program < 0) return cannot_execute;
  close_all_files();  // Among them are our locks.
  int status = 0;
  while (waitpid(program, &status, WNOHANG) == 0) {
    if (sigwaitinfo(&awaited, nullptr) != SIGTERM) continue;
    killpg(0, SIGTERM);
    await_end(program);
    killpg(0, SIGKILL);
  }
  return exit_status(status);
}

int chosen_job_limit = 0;

}  // namespace

Child::Child(const std::function<int(int)>& body) {
  std::array<int, 2> ends{};
  const pid_t parent = getpid();
  std::fflush(nullptr);
  const SignalsHeld held;
  pid_ = pipe2(ends.data(), O_CLOEXEC) == 0 ? fork() : -1;
  if (pid_ < 0) throw InputError(fmt::format("cannot start a process: {}", std::strerror(errno)), "try a lower --jobs");
  setpgid(pid_, 0);  // In both processes, so that neither depends on which runs first.
  if (pid_ == 0) {
    for (auto& group : groups) group = 0;
    std::signal(SIGTTOU, SIG_IGN);
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    held.release();
    close(ends[0]);
    if (getppid() != parent) _exit(1);  // It died before we could ask to be told.
    // An exception must not unwind into the frames that belong to the parent.
    _exit([&]() noexcept { return body(ends[1]); }());
  }
  replace_group(0, pid_);
  close(ends[1]);
  pipe_ = ends[0];
}

Child::~Child() {
  kill();
  wait();
  close(pipe_);
}

bool Child::read_into(std::string& text) const {
  std::array<char, 65536> block;
  const ssize_t size = read(pipe_, block.data(), block.size());
  if (size > 0) text.append(block.data(), size);
  return size > 0 || (size < 0 && errno == EINTR);
}

void Child::kill() const {
  if (!status_) end_group(pid_);
}

int Child::wait() {
  if (status_) return *status_;
  int status = 0;
  while (waitpid(pid_, &status, 0) < 0 && errno == EINTR) {
  }
  replace_group(pid_, 0);
  status_ = exit_status(status);
  return *status_;
}

Errand::Errand(const std::function<void()>& work) {
  if (job_limit() == 1) return;
  child_.emplace([&](int) {
    try {
      limit_jobs(1);
      work();
    } catch (const std::exception&) {
      return 1;
    }
    return 0;
  });
}

Finished run_command(const Command& command) {
  Finished result;
  run_commands({command}, 1, [&](std::size_t, Finished finished) { result = std::move(finished); });
  return result;
}

void run_commands(const std::vector<Command>& commands, int jobs,
                  const std::function<void(std::size_t, Finished)>& done) {
  struct Running {
    Running(const Command& command, std::size_t position)
        : child([&](int pipe) { return execute_and_keep(command, pipe); }),
          index(position),
          deadline(command.seconds > 0 ? start + command.seconds : 0) {}
    Child child;
    std::size_t index;
    double start = seconds_now();
    double deadline;
    Finished finished;
  };
  std::list<Running> running;
  for (std::size_t next = 0; next < commands.size() || !running.empty();) {
    for (; next < commands.size() && std::ssize(running) < jobs; ++next) running.emplace_back(commands[next], next);
    std::vector<pollfd> pipes;
    for (const Running& one : running) pipes.push_back({one.child.pipe(), POLLIN, 0});
    poll(pipes.data(), pipes.size(), 100);
    Waiting::refresh();
    auto one = running.begin();
    for (const pollfd& pipe : pipes) {
      const bool ended = pipe.revents != 0 && !one->child.read_into(one->finished.output);
      one->finished.timed_out = !ended && one->deadline > 0 && seconds_now() > one->deadline;
      if (!ended && !one->finished.timed_out) {
        ++one;
        continue;
      }
      if (one->finished.timed_out) one->child.kill();
      one->finished.status = one->child.wait();
      one->finished.seconds = seconds_now() - one->start;
      done(one->index, std::move(one->finished));
      one = running.erase(one);
    }
  }
}

std::optional<fs::path> find_program(const std::string& name) {
  const bool has_folder = name.find('/') != std::string::npos;
  const char* folders = has_folder ? "." : std::getenv("PATH");
  if (folders == nullptr) return std::nullopt;
  for (const std::string& folder : split(folders, ":")) {
    const fs::path candidate = fs::path(folder) / name;
    if (access(candidate.c_str(), X_OK) == 0 && !fs::is_directory(candidate)) return fs::absolute(candidate);
  }
  return std::nullopt;
}

fs::path need_program(const std::string& name) {
  if (auto found = find_program(name)) return *found;
  throw InputError(fmt::format("'{}' is not on PATH", name), "install it; `bitexact doctor` says how");
}

int processor_count() {
  cpu_set_t allowed;
  return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
}

void limit_jobs(int jobs) { chosen_job_limit = jobs; }

int job_limit() { return chosen_job_limit > 0 ? chosen_job_limit : processor_count(); }

double seconds_now() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

}  // namespace bitexact
