// Collects the beats of one output channel.
#pragma once

#include "tb/check/results.hpp"
#include "tb/sim/source.hpp"

namespace bitexact {

class Sink {
 public:
  Sink(const Contract& contract, const Channel& channel, std::size_t index);

  // Takes one address for each field.
  void connect(void* const*& ports);
  void load(const Batch& batch, std::size_t laps);
  // Makes case `index` the next to come.
  void rewind(std::size_t index);

  // Keeps the beat that is on the ports, but for its delayed lanes.
  [[gnu::always_inline]] void sample() {
    const std::size_t at = beat;
    for (const Tap& tap : prompt_) copy_beat(tap.beats + at * tap.size, tap.port, tap.size);
  }
  // The first field whose port no longer shows what sample() kept.
  [[nodiscard]] const Field* changed() const;
  // The sampled beat was taken.
  void advance() {
    ++beat;
    if (++beat_in_case < beats_per_case) return;
    beat_in_case = 0;
    ++next_case;
    if (longest_delay == 0) cases_out = next_case;
  }
  // Once in each enabled cycle, if there are delayed lanes: keeps those that are due.
  void collect_delayed(bool beat_taken);
  // Returns the first case of the lap in which a repeated value changed.
  std::optional<std::size_t> unpack(std::size_t lap, Results& results);
  // Whether the ports showed the same bits in this lap as in the first.
  [[nodiscard]] bool repeats_first_lap(std::size_t lap) const;

  const Channel& channel;
  const std::uint64_t valid_bit, ready_bit, first_bit, last_bit;  // Of status.
  const std::uint32_t stall_bit;
  const std::size_t beats_per_case;
  int longest_delay = 0;
  std::size_t beat = 0, beat_in_case = 0, next_case = 0;
  std::size_t cases_out = 0;  // With all of their delayed lanes.
  bool waiting = false;       // A beat was offered in the last enabled cycle, and not taken.

 private:
  struct Tap {
    const unsigned char* port = nullptr;
    unsigned char* beats = nullptr;
    std::size_t size = 0;
    const Field* field = nullptr;
  };

  [[nodiscard]] std::span<const unsigned char> beats_in_lap(std::size_t field, std::size_t lap) const;

  std::size_t batch_size_ = 0;
  std::vector<Tap> prompt_, delayed_;
  std::vector<const unsigned char*> ports_;
  std::vector<Packer> packers_;
  std::vector<Bytes> beats_;
  std::vector<std::size_t> taken_;  // A ring: for each recent enabled cycle, 1 + the beat taken in it, or 0.
  std::size_t now_ = 0;
};

}  // namespace bitexact
