#include "tb/explain/playback.hpp"

#include <deque>

namespace bitexact {
namespace {

constexpr std::size_t most_lines = 12, longest_line = 200;

char plain_letter(char letter) {
  if (letter == '\t') return ' ';
  return letter >= ' ' && letter <= '~' ? letter : '?';
}

// The last lines of what the design prints. Only printable ASCII is kept, so that none of it can steer a terminal.
class Printout {
 public:
  void add(std::string_view text) {
    for (const char c : text) {
      if (c == '\n') {
        end_line();
      } else if (line_.size() < longest_line && c != '\r') {
        line_ += plain_letter(c);
      }
    }
  }

  [[nodiscard]] std::string text() const {
    std::vector<std::string> lines(lines_.begin(), lines_.end());
    if (dropped_ > 0) lines.insert(lines.begin(), fmt::format("({} before these)", counted(dropped_, "line")));
    if (!line_.empty()) lines.push_back(line_);
    return join(lines, "\n");
  }

 private:
  void end_line() {
    // A failed assertion is either the failure itself or has been excused.
    const bool is_report = line_.find("%Error") != std::string::npos || line_.find("%Fatal") != std::string::npos;
    if (!is_report) lines_.push_back(line_);
    line_.clear();
    if (lines_.size() <= most_lines) return;
    lines_.pop_front();
    ++dropped_;
  }

  std::deque<std::string> lines_;
  std::string line_;
  std::uint64_t dropped_ = 0;
};

class Listener : public Watcher {
 public:
  Listener(const Exhibit& exhibit, const Bench& bench) : exhibit_(exhibit), bench_(bench) {
    if (exhibit.model.hooks == nullptr) return;
    exhibit.model.hooks->listener = &printout_;
    exhibit.model.hooks->print = [](void* printout, const char* text) { static_cast<Printout*>(printout)->add(text); };
  }
  Listener(const Listener&) = delete;
  Listener& operator=(const Listener&) = delete;
  ~Listener() override {
    if (exhibit_.model.hooks != nullptr) exhibit_.model.hooks->print = nullptr;
  }

  bool is_in_failing_segment = false;

  void tick() override { exhibit_.model.tick(); }

  void cycle(std::span<const std::int64_t> beats, std::uint32_t) override {
    const bool is_hung = is_a_hang(exhibit_.outcome) && bench_.cycles_without_progress() > 0;
    if (exhibit_.outcome.mismatch ? shows_wrong_case(beats) : !is_hung)
      marked_ = {.cycle = now_, .printed = printout_.text()};
    ++now_;
  }

  // A design may also stop before its first cycle, or in a final block.
  [[nodiscard]] Playback result() const {
    if (exhibit_.outcome.mismatch || is_a_hang(exhibit_.outcome)) return marked_;
    return {.cycle = marked_.cycle, .printed = printout_.text()};
  }

 private:
  [[nodiscard]] bool shows_wrong_case(std::span<const std::int64_t> beats) const {
    const Design& design = exhibit_.design;
    const Mismatch& mismatch = exhibit_.outcome.mismatch.value();
    for (std::size_t i = 0; i < beats.size() && is_in_failing_segment; ++i) {
      const Channel& output = design.binding.outputs[i];
      if (beats[i] < 0 || std::ranges::count(output.fields, mismatch.result, &Field::result) == 0) continue;
      if (static_cast<std::size_t>(beats[i]) / beats_per_case(design.contract, output, 1) == mismatch.index)
        return true;
    }
    return false;
  }

  const Exhibit& exhibit_;
  const Bench& bench_;
  Printout printout_;
  Playback marked_;
  std::uint64_t now_ = 0;
};

}  // namespace

Playback play_back(const Exhibit& exhibit) {
  Player player(exhibit.design, exhibit.model);
  player.play(exhibit.scenario);  // It leaves the bench set as it was when the failure showed.
  Listener listener(exhibit, player.bench);
  player.bench.watcher = &listener;
  player.bench.power_up(exhibit.scenario.power_up);
  for (std::size_t index = 0; index <= exhibit.outcome.segment; ++index) {
    listener.is_in_failing_segment = index == exhibit.outcome.segment;
    player.play(exhibit.scenario.segments[index], index + 1 == exhibit.scenario.segments.size());
  }
  return listener.result();
}

std::string moment_sentence(const Exhibit& exhibit, const Playback& playback) {
  const std::size_t started = exhibit.outcome.fault.value().cases_started;
  const std::string cases = started == 0 ? "before the first case"
                                         : fmt::format("when case {} of the {} saved had been offered",
                                                       grouped(started), grouped(exhibit.failing_segment().length()));
  return fmt::format("{} in cycle {}, {}.", is_a_hang(exhibit.outcome) ? "It came to a halt" : "That was",
                     grouped(playback.cycle), cases);
}

}  // namespace bitexact
