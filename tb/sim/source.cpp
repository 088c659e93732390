#include "tb/sim/source.hpp"

#include "tb/dut/wrapper.hpp"
#include "tb/sim/scenario.hpp"

namespace bitexact {

Source::Source(const Contract& contract, const Channel& input, std::size_t index)
    : channel(input),
      valid_bit(control::valid(index)),
      ready_bit(status::input_ready(index)),
      stall_bit(stall::valid(index)),
      first_bit_(control::first(index)),
      last_bit_(control::last(index)),
      fixed_beats_(beats_per_case(contract, input, 1)),
      beats_(input.fields.size()),
      zeros_(input.fields.size()) {
  for (const TimeAxis& time : input.time) {
    if (time.axis == Axis::k) k_step_ = time.step;
  }
  for (const Field& field : input.fields) packers_.emplace_back(contract, input, field, true);
}

void Source::connect(void* const*& ports) {
  free_at = 0;
  targets_.clear();
  delays_.clear();
  for (const Field& field : channel.fields) {
    targets_.push_back(static_cast<unsigned char*>(*ports++));
    if (field.longest_delay() == 0) continue;
    delays_.push_back({.field = &field,
                       .port = targets_.back(),
                       .head = Bytes(beat_bytes(field)),
                       .history = Bytes(beat_bytes(field) * (field.longest_delay() + 1))});
    targets_.back() = delays_.back().head.data();
  }
}

void Source::load(const Batch& batch) {
  batch_ = &batch;
  batch_size_ = batch.size();
  for (auto* feeds : {&moving_, &held_, &constant_}) feeds->clear();
  for (std::size_t i = 0; i < channel.fields.size(); ++i) {
    const Field& field = channel.fields[i];
    const bool operand = batch.contract().is_operand(field.input);
    packers_[i].pack(batch, beats_[i]);
    if (operand && !channel.valid) packers_[i].pack_zeros(batch, zeros_[i]);
    const bool constant = !moves(field) && !operand && batch.stride(field.input) == 0;
    const std::size_t size = beat_bytes(field);
    const Feed feed{
        .target = targets_[i], .beats = beats_[i].data(), .size = size, .step = constant ? 0 : size, .field = i};
    if (moves(field)) {
      moving_.push_back(feed);
    } else if (constant) {
      constant_.push_back(feed);
    } else {
      held_.push_back(feed);
    }
  }
}

void Source::rewind(std::size_t index) {
  next_case = index;
  slot_ = index % batch_size_;
  beat_ = k_step_ == 0 ? slot_ * fixed_beats_ : 0;
  for (std::size_t before = 0; k_step_ != 0 && before < slot_; ++before) beat_ += beats_of(before);
  begin_case();
  offering = false;
  settings_shown_ = nothing;
}

std::uint64_t Source::present_last_beat_again() {
  const std::size_t last_slot = (slot_ == 0 ? batch_size_ : slot_) - 1;
  present_moving(last_case_end_ - 1);
  const std::uint64_t bits = last_bit_ | (beats_of(last_slot) == 1 ? first_bit_ : 0);
  return present_settings(last_slot) | (channel.valid ? bits : 0);
}

std::uint64_t Source::present_idle(std::size_t index) {
  index %= batch_size_;
  present_settings(index);
  for (const Feed& feed : moving_) copy_beat(feed.target, feed.beats, feed.size);  // Any legal value will do.
  for (std::size_t i = 0; i < zeros_.size(); ++i) {
    const std::size_t size = beat_bytes(channel.fields[i]);
    if (!zeros_[i].empty()) copy_beat(targets_[i], &zeros_[i][index * size], size);
  }
  settings_shown_ = nothing;  // An operand with every term in its lanes is among the held fields.
  return control::refresh;
}

std::uint64_t Source::present_junk(const unsigned char* junk) {
  std::uint64_t bits = ((junk[0] & 1) != 0 ? first_bit_ : 0) | ((junk[0] & 2) != 0 ? last_bit_ : 0);
  for (const Feed& feed : moving_) copy_beat(feed.target, junk + feed.field * 7 + 1, feed.size);
  if (settings_shown_ == junk_shown) return bits;
  for (const auto* feeds : {&held_, &constant_}) {
    for (const Feed& feed : *feeds) copy_beat(feed.target, junk + feed.field * 7 + 1, feed.size);
  }
  settings_shown_ = junk_shown;
  return bits | control::refresh;
}

std::uint64_t Source::present_rest() {
  if (channel.pacing.idle == Idle::hold) return marks;
  for (std::size_t i = 0; i < targets_.size(); ++i) std::memset(targets_[i], 0, beat_bytes(channel.fields[i]));
  settings_shown_ = nothing;
  return control::refresh;
}

void Source::advance_delays() {
  for (DelayLine& line : delays_) {
    const std::size_t size = line.head.size();
    const std::size_t slot = slot_bytes(line.field->width);
    const std::size_t depth = line.field->longest_delay() + 1;
    line.now = line.now + 1 == depth ? 0 : line.now + 1;
    copy_beat(&line.history[line.now * size], line.head.data(), size);
    for (std::size_t lane = 0; lane < line.field->lanes.size(); ++lane) {
      const std::size_t delay = line.field->delay_of(lane);
      const std::size_t then = line.now + (line.now < delay ? depth : 0) - delay;
      copy_beat(line.port + lane * slot, &line.history[then * size + lane * slot], slot);
    }
  }
}

void Source::disturb_delays(const unsigned char* junk) {
  for (DelayLine& line : delays_) copy_beat(line.port, junk, line.head.size());
}

void Source::fill_delays() {
  for (DelayLine& line : delays_) {
    for (std::size_t at = 0; at < line.history.size(); at += line.head.size())
      copy_beat(&line.history[at], line.head.data(), line.head.size());
  }
}

std::size_t Source::next_change(std::size_t from, std::size_t end) const {
  const std::size_t lap_start = from - from % batch_size_;
  const std::size_t change = lap_start + next_change_in_batch(from - lap_start, std::min(end - lap_start, batch_size_));
  const bool ends_lap = change == lap_start + batch_size_ && change < end;
  return ends_lap && next_change_in_batch(0, batch_size_) == batch_size_ ? end : change;
}

std::size_t Source::next_change_in_batch(std::size_t from, std::size_t end) const {
  for (const auto* feeds : {&held_, &moving_}) {
    for (const Feed& feed : *feeds) {
      // Each byte against the same one of the case before, eight at a time while that is possible.
      const unsigned char* at = feed.beats + (from + 1) * feed.size;
      const unsigned char* last = feed.beats + end * feed.size;
      while (last - at >= 8 && std::memcmp(at, at - feed.size, 8) == 0) at += 8;
      at = std::mismatch(at, last, at - feed.size).first;
      end = static_cast<std::size_t>(at - feed.beats) / feed.size;
    }
  }
  return end;
}

}  // namespace bitexact
