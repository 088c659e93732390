#include "tb/sim/sink.hpp"

#include "tb/dut/wrapper.hpp"
#include "tb/sim/scenario.hpp"

namespace bitexact {

Sink::Sink(const Contract& contract, const Channel& output, std::size_t index)
    : channel(output),
      valid_bit(status::valid(index)),
      ready_bit(status::ready(index)),
      first_bit(status::first(index)),
      last_bit(status::last(index)),
      stall_bit(stall::ready(index)),
      beats_per_case(bitexact::beats_per_case(contract, output, 1)),
      beats_(output.fields.size()) {
  for (const Field& field : output.fields) {
    packers_.emplace_back(contract, output, field, false);
    longest_delay = std::max(longest_delay, field.longest_delay());
  }
}

void Sink::connect(void* const*& ports) {
  ports_.clear();
  for (std::size_t i = 0; i < channel.fields.size(); ++i) ports_.push_back(static_cast<const unsigned char*>(*ports++));
}

void Sink::load(const Batch& batch, std::size_t laps) {
  batch_size_ = batch.size();
  prompt_.clear();
  delayed_.clear();
  for (std::size_t i = 0; i < channel.fields.size(); ++i) {
    const Field& field = channel.fields[i];
    beats_[i].resize(laps * batch.size() * beats_per_case * beat_bytes(field));
    std::vector<Tap>& taps = field.longest_delay() == 0 ? prompt_ : delayed_;
    taps.push_back({.port = ports_[i], .beats = beats_[i].data(), .size = beat_bytes(field), .field = &field});
  }
}

void Sink::rewind(std::size_t index) {
  cases_out = next_case = index;
  beat = index * beats_per_case;
  beat_in_case = 0;
  waiting = false;
  taken_.assign(longest_delay + 1, 0);
  now_ = 0;
}

const Field* Sink::changed() const {
  for (const Tap& tap : prompt_) {
    if (std::memcmp(tap.beats + beat * tap.size, tap.port, tap.size) != 0) return tap.field;
  }
  return nullptr;
}

void Sink::collect_delayed(bool beat_taken) {
  const std::size_t depth = taken_.size();
  now_ = now_ + 1 == depth ? 0 : now_ + 1;
  taken_[now_] = beat_taken ? beat : 0;
  const auto taken_before = [&](std::size_t cycles) { return taken_[now_ + (now_ < cycles ? depth : 0) - cycles]; };
  for (const Tap& tap : delayed_) {
    const std::size_t slot = slot_bytes(tap.field->width);
    for (std::size_t lane = 0; lane < tap.field->lanes.size(); ++lane) {
      const std::size_t due = taken_before(tap.field->delay_of(lane));
      if (due != 0) copy_beat(tap.beats + (due - 1) * tap.size + lane * slot, tap.port + lane * slot, slot);
    }
  }
  if (const std::size_t complete = taken_before(longest_delay); complete != 0) cases_out = complete / beats_per_case;
}

std::span<const unsigned char> Sink::beats_in_lap(std::size_t field, std::size_t lap) const {
  const std::size_t size = batch_size_ * beats_per_case * beat_bytes(channel.fields[field]);
  return std::span(beats_[field]).subspan(lap * size, size);
}

bool Sink::repeats_first_lap(std::size_t lap) const {
  for (std::size_t i = 0; i < channel.fields.size(); ++i) {
    if (!std::ranges::equal(beats_in_lap(i, lap), beats_in_lap(i, 0))) return false;
  }
  return true;
}

std::optional<std::size_t> Sink::unpack(std::size_t lap, Results& results) {
  for (std::size_t i = 0; i < channel.fields.size(); ++i) {
    Column& values = results.observe(channel.fields[i].result);
    if (const auto index = packers_[i].unpack(beats_in_lap(i, lap), batch_size_, values)) return index;
  }
  return std::nullopt;
}

}  // namespace bitexact
