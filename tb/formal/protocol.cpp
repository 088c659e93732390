#include "tb/formal/protocol.hpp"

#include "tb/formal/specification.hpp"
#include "tb/sim/scenario.hpp"

namespace bitexact::formal {
namespace {

constexpr int most_in_flight = 4096;

std::size_t longest_delay(const Channel& channel) {
  int longest = 0;
  for (const Field& field : channel.fields) longest = std::max(longest, field.longest_delay());
  return longest;
}

std::vector<int> with_trail(int beat, const std::vector<int>& trail) {
  std::vector<int> beats{beat};
  beats.insert(beats.end(), trail.begin(), trail.end());
  return beats;
}

void advance(Protocol::Place& place, bool offered, bool taken) {
  place.trail = with_trail(taken ? place.beat : junk, place.trail);
  place.trail.pop_back();
  place.beat += taken ? 1 : 0;
  place.waiting = offered && !taken;
}

// The first beat that still has lanes to come.
int oldest_beat(const Protocol::Place& place) {
  int oldest = place.beat;
  for (const int beat : place.trail) oldest = beat == junk ? oldest : std::min(oldest, beat);
  return oldest;
}

}  // namespace

Protocol::Protocol(const Design& design) : binding_(design.binding), counts_(is_provable(design.contract)) {
  for (const Channel& input : binding_.inputs)
    input_beats_.push_back(static_cast<int>(beats_per_case(design.contract, input, design.contract.max_terms())));
  for (const Channel& output : binding_.outputs) {
    output_beats_.push_back(static_cast<int>(beats_per_case(design.contract, output, 1)));
    longest_latency_ = std::max(longest_latency_, output.latency.value_or(0));
  }
}

Protocol::State Protocol::after_reset() const {
  State state;
  for (const Channel& input : binding_.inputs)
    state.inputs.push_back({.trail = std::vector(longest_delay(input), junk)});
  for (const Channel& output : binding_.outputs)
    state.outputs.push_back({.trail = std::vector(longest_delay(output), junk)});
  return state;
}

int Protocol::cases_out(const State& state) const {
  int cases = most_in_flight;
  for (std::size_t i = 0; i < state.outputs.size(); ++i)
    cases = std::min(cases, oldest_beat(state.outputs[i]) / output_beats_[i]);
  return cases;
}

bool Protocol::may_offer(const State& state, std::size_t input) const {
  const Channel& channel = binding_.inputs[input];
  const int beat = state.inputs[input].beat, index = beat / input_beats_[input];
  if (state.inputs[input].waiting || beat % input_beats_[input] != 0) return true;
  if (channel.after && state.inputs[*channel.after].beat / input_beats_[*channel.after] <= index) return false;
  return channel.overlap || cases_out(state) >= index;
}

std::vector<Move> Protocol::moves(const State& state, std::size_t input, bool enabled) const {
  const Channel& channel = binding_.inputs[input];
  const Place& place = state.inputs[input];
  const int count = input_beats_[input];
  if (channel.configuration) return {{}};
  if (!counts_) return uncounted_moves(input, enabled);
  if (!enabled) return {{.valid = place.waiting, .beats = std::vector(place.trail.size() + 1, junk)}};
  const auto showing = [&](int beat, bool valid) {
    return Move{.valid = valid,
                .first = beat % count == 0,
                .last = beat % count == count - 1,
                .beats = with_trail(beat, place.trail)};
  };
  const bool at_start = place.beat % count == 0, allowed = may_offer(state, input);
  std::vector<Move> all;
  if (allowed) all.push_back(showing(place.beat, true));
  // Without valid or marks, an idle cycle is one more case to the design.
  const bool may_pause = channel.valid || (at_start && (channel.first || channel.last));
  if (allowed && (place.waiting || !may_pause)) return all;
  const bool holds = !channel.overlap && at_start && place.beat / count > cases_out(state);
  all.push_back(holds ? showing(place.beat - 1, false)
                      : Move{.beats = with_trail(channel.valid ? junk : some_beat, place.trail)});
  if (!channel.valid) all.back().first = all.back().last = false;
  return all;
}

std::vector<Move> Protocol::uncounted_moves(std::size_t input, bool enabled) const {
  const Channel& channel = binding_.inputs[input];
  const std::vector<int> unknown(longest_delay(channel), junk);
  std::vector<Move> all;
  if (channel.valid || !enabled) all.push_back({.beats = with_trail(junk, unknown)});
  if (channel.valid && !enabled) all.push_back({.valid = true, .beats = with_trail(junk, unknown)});
  for (const bool first : {false, true}) {
    for (const bool last : {false, true}) {
      if (enabled && (channel.first || !first) && (channel.last || !last))
        all.push_back({.valid = true, .first = first, .last = last, .beats = with_trail(some_beat, unknown)});
    }
  }
  return all;
}

std::vector<Cycle> Protocol::choices(const State& state) const {
  const std::uint32_t possible = possible_stalls(binding_);
  std::vector<Cycle> cycles{{}};
  const auto branch = [&](auto&& make) {
    std::vector<Cycle> more;
    for (const Cycle& cycle : cycles) make(cycle, more);
    cycles = std::move(more);
  };
  const auto with_and_without = [&](std::uint32_t withheld) {
    branch([&](const Cycle& cycle, std::vector<Cycle>& more) {
      more.push_back(cycle);
      if ((possible & withheld) != 0) more.emplace_back(cycle).stalls |= withheld;
    });
  };
  with_and_without(stall::enable);
  for (std::size_t i = 0; i < binding_.outputs.size(); ++i) with_and_without(stall::ready(i));
  for (std::size_t i = 0; i < binding_.inputs.size(); ++i) {
    branch([&](const Cycle& cycle, std::vector<Cycle>& more) {
      for (const Move& move : moves(state, i, (cycle.stalls & stall::enable) == 0)) {
        if (state.follows_reset && move.valid && binding_.inputs[i].valid) continue;
        more.emplace_back(cycle).inputs.push_back(move);
        if (!move.valid && !binding_.inputs[i].configuration) more.back().stalls |= stall::valid(i);
      }
    });
  }
  return cycles;
}

Protocol::Step Protocol::step(const State& state, Cycle& cycle, const Replies& replies) const {
  if (!counts_) return uncounted_step(state, cycle, replies);
  for (std::size_t i = 0; i < state.inputs.size(); ++i) {
    const int offered = state.inputs[i].beat + (cycle.inputs[i].valid ? 1 : 0);
    cycle.started = std::max(cycle.started, (offered + input_beats_[i] - 1) / input_beats_[i]);
  }
  Step step{.next = state};
  if ((cycle.stalls & stall::enable) != 0) return step;
  step.next.follows_reset = false;
  const bool took = take_inputs(cycle, replies, step);
  const bool gave = take_outputs(cycle, replies, step);
  for (int& age : step.next.ages) age = std::min(age + 1, longest_latency_);

  step.stuck =
      !took && !gave && cycle.started > 0 && (cycle.stalls & stall::outputs & ~waiting_receivers(replies)) == 0;
  for (std::size_t i = 0; i < state.inputs.size(); ++i) {
    const bool is_due = state.inputs[i].beat / input_beats_[i] < cycle.started && may_offer(state, i);
    step.stuck &= !is_due || (cycle.stalls & stall::valid(i)) == 0;
  }
  if (cycle.started > most_in_flight) step.fault = fmt::format("more than {} cases are in flight", most_in_flight);
  forget_finished(cycle, step.next);
  return step;
}

// A receiver may keep ready low for as long as it sees no valid.
std::uint32_t Protocol::waiting_receivers(const Replies& replies) const {
  std::uint32_t waiting = possible_waits(binding_);
  for (std::size_t i = 0; i < binding_.outputs.size(); ++i) {
    if (replies.valid[i]) waiting &= ~outputs_sharing_ready(binding_, i);
  }
  return waiting;
}

bool Protocol::take_inputs(const Cycle& cycle, const Replies& replies, Step& step) const {
  bool moved = false;
  int whole = most_in_flight;
  for (std::size_t i = 0; i < binding_.inputs.size(); ++i) {
    if (binding_.inputs[i].configuration) continue;
    const bool taken = cycle.inputs[i].valid && replies.input_ready[i];
    advance(step.next.inputs[i], cycle.inputs[i].valid, taken);
    moved |= taken;
    whole = std::min(whole, step.next.inputs[i].beat / input_beats_[i]);
  }
  step.next.ages.resize(whole, 0);
  return moved;
}

bool Protocol::take_outputs(Cycle& cycle, const Replies& replies, Step& step) const {
  bool moved = false;
  for (std::size_t i = 0; i < binding_.outputs.size(); ++i) {
    const Channel& output = binding_.outputs[i];
    Place& place = step.next.outputs[i];
    const int index = place.beat / output_beats_[i];
    const std::vector<int>& ages = step.next.ages;
    const bool offered = output.latency ? index < std::ssize(ages) && ages[index] >= *output.latency : replies.valid[i];
    if (!offered && place.waiting)
      step.fault = fmt::format("a result on {} is withdrawn before it is taken", output.name);
    if (offered && index >= cycle.started) step.fault = fmt::format("{} is valid with no case in flight", output.name);
    const bool taken = offered && (output.latency || replies.ready[i]);
    cycle.outputs.push_back({.beats = with_trail(offered ? place.beat : junk, place.trail)});
    advance(place, offered, taken);
    moved |= taken;
  }
  return moved;
}

void Protocol::forget_finished(Cycle& cycle, State& state) const {
  cycle.finished = cases_out(state);
  for (std::size_t i = 0; i < state.inputs.size(); ++i) {
    if (!binding_.inputs[i].configuration)
      cycle.finished = std::min(cycle.finished, oldest_beat(state.inputs[i]) / input_beats_[i]);
  }
  const auto renumber = [&](Place& place, int beats) {
    place.beat -= cycle.finished * beats;
    for (int& beat : place.trail) beat -= beat == junk ? 0 : cycle.finished * beats;
  };
  for (std::size_t i = 0; i < state.inputs.size(); ++i) {
    if (!binding_.inputs[i].configuration) renumber(state.inputs[i], input_beats_[i]);
  }
  for (std::size_t i = 0; i < state.outputs.size(); ++i) renumber(state.outputs[i], output_beats_[i]);
  state.ages.erase(state.ages.begin(), state.ages.begin() + cycle.finished);
}

// An output without valid counts from the earliest cycle in which a result can be there.
Protocol::Step Protocol::uncounted_step(const State& state, Cycle& cycle, const Replies& replies) const {
  Step step{.next = state};
  if ((cycle.stalls & stall::enable) != 0) return step;
  step.next.follows_reset = false;
  const int age = state.ages.empty() ? 0 : state.ages.front();
  step.next.ages = {std::min(age + 1, longest_latency_)};
  for (std::size_t i = 0; i < binding_.outputs.size(); ++i) {
    const std::optional<int>& latency = binding_.outputs[i].latency;
    std::vector<int>& trail = step.next.outputs[i].trail;
    trail = with_trail((latency ? age >= *latency : replies.valid[i]) ? some_beat : junk, trail);
    cycle.outputs.push_back({.beats = trail});
    trail.pop_back();
  }
  return step;
}

}  // namespace bitexact::formal
