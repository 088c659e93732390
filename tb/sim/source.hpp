// Drives the fields of one input channel.
#pragma once

#include <cstring>

#include "tb/dut/wrapper.hpp"
#include "tb/sim/packing.hpp"

namespace bitexact {

// memcpy, without a call for the sizes that beats mostly have.
[[gnu::always_inline]] inline void copy_beat(unsigned char* to, const unsigned char* from, std::size_t size) {
  // Two copies that may overlap serve any size from one to two chunks.
  const auto ends = [&](std::size_t chunk) __attribute__((always_inline)) {
    std::memcpy(to, from, chunk);
    std::memcpy(to + size - chunk, from + size - chunk, chunk);
  };
  if (size <= 16) {
    if (size == 16) return static_cast<void>(std::memcpy(to, from, 16));
    if (size >= 4) return size > 8 ? ends(8) : ends(4);
    return size == 1 ? static_cast<void>(*to = *from) : ends(2);
  }
  if (size <= 64) return size <= 32 ? ends(16) : ends(32);
  size <= 128 ? ends(64) : static_cast<void>(std::memcpy(to, from, size));
}

class Source {
 public:
  Source(const Contract& contract, const Channel& channel, std::size_t index);

  // At each power-up. Takes one address for each field, and forgets a gap that was still owed.
  void connect(void* const*& ports);
  void load(const Batch& batch);
  // Makes case `index` the next to be sent. Past the end of the batch, its cases come round again.
  void rewind(std::size_t index);

  // Each of these writes the ports for the coming cycle, and gives the control bits that go with that.
  [[gnu::always_inline]] std::uint64_t present_beat() {
    return present_data() | (beat_ == case_begin_ ? first_bit_ : 0) | (beat_ + 1 == case_end_ ? last_bit_ : 0);
  }
  // The next beat, without first and last.
  [[gnu::always_inline]] std::uint64_t present_data() {
    present_moving(beat_);
    return present_settings(slot_);
  }
  std::uint64_t present_last_beat_again();
  std::uint64_t present_idle(std::size_t index);  // Zero products, under the settings of that case.
  std::uint64_t present_junk(const unsigned char* junk);
  std::uint64_t present_rest();  // Under a rule of idling other than junk.
  // Moves the delayed lanes on by one enabled cycle, or gives them junk for one that is not.
  void advance_delays();
  void disturb_delays(const unsigned char* junk);
  void fill_delays();

  // The offered beat was taken, and the one after it is not its case's last.
  void present_next_middle_beat() { present_moving(++beat_); }
  [[nodiscard]] std::size_t middle_beats_ahead() const { return beat_ + 2 < case_end_ ? case_end_ - beat_ - 2 : 0; }

  // The offered beat was taken.
  void advance() {
    offering = false;
    if (++beat_ != case_end_) return;
    ++next_case;
    last_case_end_ = case_end_;
    if (++slot_ == batch_size_) slot_ = beat_ = 0;
    begin_case();
  }

  [[nodiscard]] bool at_case_start() const { return beat_ == case_begin_; }
  [[nodiscard]] std::size_t beat_in_case() const { return beat_ - case_begin_; }
  [[nodiscard]] std::size_t beats_in_case() const { return case_end_ - case_begin_; }
  // Of configuration: the first case after `from` that has another, or `end`.
  [[nodiscard]] std::size_t next_change(std::size_t from, std::size_t end) const;
  [[nodiscard]] bool padded_with_junk() const { return std::ranges::any_of(packers_, &Packer::padded_with_junk); }
  [[nodiscard]] bool has_delays() const { return !delays_.empty(); }

  const Channel& channel;
  const std::uint64_t valid_bit, ready_bit;
  const std::uint32_t stall_bit;
  std::size_t next_case = 0;  // Every case before it has been taken whole.
  bool offering = false;
  std::uint64_t free_at = 0;   // The first cycle that interval and gap leave for the next beat.
  std::uint64_t marks = 0;     // The first and last of the latest beat, if it is to be held.
  std::size_t idle_beats = 0;  // Since the last reset or real beat.

 private:
  struct Feed {
    unsigned char* target = nullptr;  // The port, or the head of its delay line.
    const unsigned char* beats = nullptr;
    std::size_t size = 0, step = 0;
    std::size_t field = 0;
  };
  struct DelayLine {
    const Field* field = nullptr;
    unsigned char* port = nullptr;
    Bytes head, history;
    std::size_t now = 0;
  };
  static constexpr std::size_t nothing = -1, junk_shown = -2;

  [[nodiscard]] std::size_t beats_of(std::size_t index) const {
    if (k_step_ == 0) return fixed_beats_;
    const std::size_t terms = batch_->terms(index);
    return fixed_beats_ * (k_step_ == 1 ? terms : (terms + k_step_ - 1) / k_step_);
  }
  [[nodiscard]] std::size_t next_change_in_batch(std::size_t from, std::size_t end) const;
  [[gnu::always_inline]] std::uint64_t present_settings(std::size_t index) {
    if (settings_shown_ == index) return 0;
    if (settings_shown_ >= junk_shown) [[unlikely]] {
      for (const Feed& feed : constant_) copy_beat(feed.target, feed.beats, feed.size);
    }
    for (const Feed& feed : held_) copy_beat(feed.target, feed.beats + index * feed.step, feed.size);
    settings_shown_ = index;
    return control::refresh;
  }
  void begin_case() {
    case_begin_ = beat_;
    case_end_ = beat_ + beats_of(slot_);
  }
  [[gnu::always_inline]] void present_moving(std::size_t beat) {
    for (const Feed& feed : moving_) copy_beat(feed.target, feed.beats + beat * feed.step, feed.size);
  }

  const Batch* batch_ = nullptr;
  const std::uint64_t first_bit_, last_bit_;
  std::size_t fixed_beats_ = 1, k_step_ = 0;
  std::size_t batch_size_ = 0, slot_ = 0;  // The next case is this one of the batch.
  std::size_t beat_ = 0, case_begin_ = 0, case_end_ = 0, last_case_end_ = 0;
  std::size_t settings_shown_ = nothing;  // The case whose held fields are on the ports.
  std::vector<Feed> moving_, held_, constant_;
  std::vector<Packer> packers_;
  std::vector<Bytes> beats_, zeros_;
  std::vector<unsigned char*> targets_;
  std::vector<DelayLine> delays_;
};

}  // namespace bitexact
