#include "tb/support/progress.hpp"

#include <unistd.h>

#include <cmath>
#include <utility>

#include "tb/support/process.hpp"

namespace bitexact {
namespace {

constexpr double redraw_seconds = 0.1, line_seconds = 5;
constexpr const char* erase_line = "\r\033[K";

Waiting* newest_waiting = nullptr;
const pid_t first_process = getpid();  // Its forked copies keep quiet.

std::string duration_text(double seconds) {
  return seconds < 100 ? fmt::format("{:.0f} s", std::ceil(seconds)) : fmt::format("{:.0f} min", seconds / 60);
}

}  // namespace

void Progress::show(const std::string& what, std::optional<double> share) {
  const double now = seconds_now();
  if (share && (!first_ || *share < last_share_)) first_ = {.seconds = now, .share = *share};
  last_share_ = share.value_or(last_share_);
  if (due_ == 0) due_ = now + quiet_seconds_;
  if (now < due_) return;

  std::string text = what;
  if (share && first_ && *share > first_->share) {
    const double left = (now - first_->seconds) * (1 - *share) / (*share - first_->share);
    text += fmt::format(", {:.0f}%, about {} left", 100 * *share, duration_text(left));
  }
  drawn_ = isatty(STDERR_FILENO) != 0;
  due_ = now + (drawn_ ? redraw_seconds : line_seconds);
  std::fputs((drawn_ ? erase_line + text : text + "\n").c_str(), stderr);
}

void Progress::clear() {
  if (std::exchange(drawn_, false)) std::fputs(erase_line, stderr);
}

Waiting::Waiting(std::string what)
    : outer_(std::exchange(newest_waiting, this)),
      progress_(isatty(STDERR_FILENO) != 0 ? 1 : line_seconds),
      what_(std::move(what)) {}

Waiting::~Waiting() { newest_waiting = outer_; }

void Waiting::update(std::string what, std::optional<double> share) {
  if (newest_waiting == nullptr) return;
  newest_waiting->what_ = std::move(what);
  newest_waiting->share_ = share;
}

void Waiting::refresh() {
  if (newest_waiting != nullptr && getpid() == first_process)
    newest_waiting->progress_.show(newest_waiting->what_, newest_waiting->share_);
}

void Waiting::announce(const std::string& line) {
  if (newest_waiting != nullptr) newest_waiting->progress_.clear();
  if (getpid() == first_process) std::fputs((line + "\n").c_str(), stderr);
}

}  // namespace bitexact
