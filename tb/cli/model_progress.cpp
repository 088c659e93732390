#include "tb/cli/model_progress.hpp"

#include <unistd.h>

#include <cmath>
#include <utility>

#include "tb/support/process.hpp"

namespace bitexact {
namespace {

constexpr double quiet_seconds = 1, redraw_seconds = 0.1, line_seconds = 5;
constexpr const char* erase_line = "\r\033[K";

std::string duration_text(double seconds) {
  return seconds < 100 ? fmt::format("{:.0f} s", std::ceil(seconds)) : fmt::format("{:.0f} min", seconds / 60);
}

}  // namespace

void ModelProgress::show(const std::string& what, std::optional<double> share) {
  const double now = seconds_now();
  if (share && (!first_ || *share < last_share_)) first_ = {.seconds = now, .share = *share};
  last_share_ = share.value_or(last_share_);
  if (due_ == 0) due_ = now + quiet_seconds;  // The first call comes after the build.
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

void ModelProgress::clear() {
  if (std::exchange(drawn_, false)) std::fputs(erase_line, stderr);
}

}  // namespace bitexact
