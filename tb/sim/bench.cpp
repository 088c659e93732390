#include "tb/sim/bench.hpp"

#include "tb/dut/wrapper.hpp"
#include "tb/sim/workers.hpp"
#include "tb/support/random.hpp"

namespace bitexact {
namespace {

using Kind = ProtocolFault::Kind;

constexpr int timed_every = 251;  // A prime, so that every beat of a case gets its turn.
constexpr int short_idle = 2, long_idle = 64;
constexpr std::size_t junk_offsets = 1024, junk_margin = 256;

std::uint64_t patience_for(const Design& design) {
  if (design.binding.timeout) return *design.binding.timeout;
  // A serial design may take several cycles for each product after its last input.
  const std::uint64_t products = static_cast<std::uint64_t>(design.contract.lanes()) * design.contract.max_terms();
  std::uint64_t cycles = 10000 + std::min<std::uint64_t>(4 * products, 100000);
  for (const Channel& output : design.binding.outputs) cycles += output.latency.value_or(0);
  return cycles;
}

// One line, without the time and the wrapper that Verilator puts in it.
std::string tidied(const char* message) {
  std::string text = join(split(message), " ");
  if (const std::size_t start = text.find("] %"); text.starts_with('[') && start != std::string::npos)
    text.erase(0, text.find(' ', start + 2) + 1);
  return replace_all(replace_all(text, fmt::format("TOP.{}.", wrapper_module), ""), fmt::format(" {}.", wrapper_module),
                     " ");
}

// Of a plain design there is one of each, and a loop over it is no loop.
template <bool plain, class Item>
auto each(std::vector<Item>& items) {
  return std::span(items.data(), plain ? 1 : items.size());
}

}  // namespace

void Activity::add(const Activity& other) {
  cycles += other.cycles;
  power_ups += other.power_ups;
  resets_in_flight += other.resets_in_flight;
  stalls |= other.stalls;
  back_to_back |= other.back_to_back;
  working_cycles += other.working_cycles;
}

Bench::Bench(const Design& design, const ModelInterface& model)
    : design_(design),
      model_(model),
      possible_stalls_(possible_stalls(design.binding)),
      free_running_(design.binding.free_running()),
      ports_(port_list(design.binding, true).size()) {
  const Binding& binding = design.binding;
  sources_.reserve(binding.inputs.size());
  for (std::size_t i = 0; i < binding.inputs.size(); ++i) {
    const Channel& input = binding.inputs[i];
    const Source& source = (input.configuration ? configurations_ : sources_).emplace_back(design.contract, input, i);
    by_input_.push_back(input.configuration ? nullptr : &source);
  }
  for (std::size_t i = 0; i < binding.outputs.size(); ++i) {
    sinks_.emplace_back(design.contract, binding.outputs[i], i);
    all_ready_ |= control::ready(i);
  }
  const auto is_prompt = [](const Channel& channel) {
    return std::ranges::all_of(channel.fields, [](const Field& field) { return field.longest_delay() == 0; });
  };
  is_plain_ = sources_.size() == 1 && sinks_.size() == 1 && std::ranges::all_of(binding.inputs, is_prompt) &&
              std::ranges::all_of(binding.outputs, is_prompt);

  std::size_t widest = 0;
  for (const WrapperPort& port : port_list(binding, false)) widest = std::max(widest, port.bytes);
  junk_.resize(widest + junk_offsets + junk_margin);
  Random random(0);
  for (unsigned char& byte : junk_) byte = static_cast<unsigned char>(random.next());
}

void Bench::power_up(int seed) {
  event_.kind = ModelEvent::none;
  const InModel in_model;
  // Verilator's generator is linear in its seed, so under small seeds some bits would always power up the same way.
  const int mixed = seed <= 0 ? seed : static_cast<int>(Random(seed).next() >> 34) + 1;
  model_.power_up(mixed, ports_.data(), &event_);
  void* const* port = ports_.data();
  control_ = static_cast<std::uint64_t*>(*port++);
  status_ = static_cast<const std::uint64_t*>(*port++);
  *control_ = 0;
  for (const Tie& tie : design_.binding.ties)
    store(tie.value, static_cast<unsigned char*>(*port++), slot_bytes(tie.bits.width()));
  auto source = sources_.begin(), configuration = configurations_.begin();
  for (const Channel& input : design_.binding.inputs) (input.configuration ? configuration++ : source++)->connect(port);
  for (Sink& sink : sinks_) sink.connect(port);
  model_.start();
  age_ = 0;
  needs_reset_ = true;
  ++activity.power_ups;
}

std::optional<ProtocolFault> Bench::run(const Batch& batch, const Timing& timing, bool is_last, Results& results) {
  double packing_start = seconds_now();
  batch_size_ = batch.size();
  fault_.reset();
  started_ = 0;
  taken_at_.resize(batch.size());
  for (auto* group : {&sources_, &configurations_}) {
    for (Source& source : *group) source.load(batch);
  }
  for (Sink& sink : sinks_) sink.load(batch);
  packing_seconds += seconds_now() - packing_start;

  judge_event(false);
  const auto start_at = [&](std::size_t index) {
    if (std::exchange(needs_reset_, false) || free_running_) return reset(index);
    rewind(index);
  };
  if (timing.reset_after > 0 && design_.binding.reset && !fault_) {
    start_at(batch.size() / 2);
    drive(timing, timing.reset_after, false);
    activity.resets_in_flight += started_ > first_case_ ? 1 : 0;
    needs_reset_ = true;
  }
  if (!fault_) start_at(0);
  drive(timing, UINT64_MAX, is_last);
  if (is_last && !fault_) run_final_blocks();

  packing_start = seconds_now();
  results.clear(batch.host());
  for (Sink& sink : sinks_) {
    if (fault_) break;
    if (const auto index = sink.unpack(batch.size(), results)) {
      started_ = *index + 1;
      fail(Kind::handshake,
           fmt::format("A value that {} repeats over the beats of a case changed between them.", sink.channel.name));
    }
  }
  packing_seconds += seconds_now() - packing_start;
  return fault_;
}

void Bench::run_final_blocks() {
  {
    const InModel in_model(started_);
    model_.finish();
  }
  if (event_.kind == ModelEvent::finish) event_.kind = ModelEvent::none;  // The run has ended anyway.
  judge_event(false);
}

void Bench::rewind(std::size_t index) {
  first_case_ = started_ = taken_ = finished_ = configured_ = index;
  for (auto* group : {&sources_, &configurations_}) {
    for (Source& source : *group) source.rewind(index);
  }
  for (Sink& sink : sinks_) sink.rewind(index);
  reconfigure();
}

// Applies the configuration of the next case, and finds how many cases share it.
void Bench::reconfigure() {
  const std::size_t from = configured_;
  configured_ = batch_size_;
  for (Source& configuration : configurations_) {
    configuration.rewind(from);
    refresh_ |= configuration.present_beat() & control::refresh;
    configured_ = configuration.next_change(from, configured_);
    settled_at_ = now_ + settle_cycles;
  }
}

void Bench::timed_tick() {
  until_timed_ = timed_every;
  const double before = seconds_now(), start = seconds_now();
  model_.tick();
  model_seconds += (seconds_now() - start - (start - before)) * timed_every;
}

template <bool plain>
[[gnu::always_inline]] inline void Bench::tick(std::uint64_t control_bits) {
  *control_ = control_bits | std::exchange(refresh_, 0);
  const InModel in_model(started_);
  if (!plain && watcher != nullptr) [[unlikely]] {
    watcher->tick();
  } else if (--until_timed_ == 0) [[unlikely]] {
    timed_tick();
  } else {
    model_.tick();
  }
  ++activity.cycles;
  ++age_;
}

void Bench::reset(std::size_t first_case) {
  rewind(first_case);
  // Reset must not depend on ready. A design without one gets these cycles to empty itself.
  const std::uint64_t ready = design_.binding.reset && age_ % 2 == 0 ? 0 : all_ready_;
  for (int cycle = 0; cycle < design_.binding.reset_cycles && !fault_; ++cycle) {
    std::uint64_t bits = control::reset | control::enable | control::refresh | ready;
    for (Source& source : sources_) {
      bits |= source.channel.valid ? source.present_junk(junk()) : source.present_idle(first_case);
      source.idle_beats = 0;
    }
    for (auto* group : {&sources_, &configurations_}) {
      for (Source& source : *group) source.fill_delays(), source.advance_delays();
    }
    tick(bits);
    judge_event(true);
    if (watcher != nullptr) show_watcher(0, false, true);
  }
  leaving_reset_ = true;
  settled_at_ = 0;
}

// In most cycles of a long sum, a beat from its middle is taken and nothing comes out. Runs on from one such cycle
// through those that follow, and gives their count. The cycle that it ends in is judged like any other.
[[gnu::always_inline]] inline std::uint64_t Bench::coast(std::uint64_t control_bits, std::uint64_t most_cycles) {
  Source& source = sources_.front();
  const Sink& sink = sinks_.front();
  if (sink.channel.latency ? sink.next_case < taken_ : sink.waiting) return 0;
  const std::uint64_t most = std::min<std::uint64_t>(source.middle_beats_ahead(), most_cycles);
  const std::uint64_t watched = source.ready_bit | (sink.channel.latency ? 0 : sink.valid_bit);
  std::uint64_t cycles = 0;
  for (; cycles < most && (*status_ & watched) == source.ready_bit && event_.kind == ModelEvent::none; ++cycles) {
    source.present_next_middle_beat();
    tick<true>(control_bits);
  }
  now_ += cycles;
  if (cycles > 0) progress_at_ = now_;
  return cycles;
}

[[gnu::always_inline]] inline bool Bench::may_start_case(const Source& source) const {
  const Channel& input = source.channel;
  if (source.next_case >= configured_ || now_ < settled_at_) return false;
  if (input.after)
    return by_input_[*input.after]->next_case > source.next_case && (input.overlap || finished_ >= source.next_case);
  if (!input.overlap) return finished_ >= source.next_case;
  // A design that only counts beats takes idle ones for cases, so those must come whole.
  return source.idle_beats == 0 || input.first || input.last ||
         source.idle_beats % source.beats_of(source.next_case) == 0;
}

template <bool plain>
[[gnu::always_inline]] inline std::uint64_t Bench::present(Source& source, std::uint32_t stalls) {
  if ((stalls & stall::enable) != 0) [[unlikely]] {
    source.disturb_delays(junk());
    return source.present_junk(junk()) | (source.offering ? source.valid_bit : 0);
  }
  if (!source.offering && (!source.at_case_start() || may_start_case(source))) {
    source.offering = (stalls & source.stall_bit) == 0;
    if (!source.offering) withheld_at_ = now_;
    if (!source.offering && started_ > 0) activity.stalls |= source.stall_bit;
    if (source.offering && source.at_case_start()) {
      activity.back_to_back |= source.next_case > first_case_ && progress_at_ == now_;
      started_ = std::max(started_, source.next_case + 1);
      source.idle_beats = 0;
    }
  }
  std::uint64_t bits = 0;
  if (source.offering) [[likely]] {
    bits = source.present_beat() | source.valid_bit;
  } else if (!source.channel.overlap && source.at_case_start() && source.next_case > finished_) {
    bits = source.present_last_beat_again();
  } else if (source.channel.valid) {
    bits = source.present_junk(junk());
  } else {
    bits = source.present_idle(std::min(source.next_case, configured_ - 1));
  }
  if (!plain && source.has_delays()) source.advance_delays();
  return bits;
}

template <bool plain>
[[gnu::always_inline]] inline void Bench::take_inputs(std::uint64_t status_bits) {
  std::size_t taken = batch_size_;
  for (Source& source : each<plain>(sources_)) {
    if ((status_bits & source.ready_bit) != 0) {
      if (source.offering) {
        source.advance();
        progress_at_ = now_ + 1;
      } else if (!source.channel.valid) {
        ++source.idle_beats;
      }
    }
    taken = std::min(taken, source.next_case);
  }
  while (taken_ < taken) taken_at_[taken_++] = now_;
}

// Whether a beat was taken.
[[gnu::always_inline]] inline bool Bench::take_output(Sink& sink, std::uint64_t status_bits) {
  const Channel& output = sink.channel;
  if (output.latency) {
    if (sink.next_case >= taken_ || now_ < taken_at_[sink.next_case] + *output.latency) return false;
  } else if ((status_bits & sink.valid_bit) == 0) {
    if (sink.waiting) [[unlikely]]
      fail(Kind::handshake, fmt::format("A result on {} was withdrawn before ready took it.", output.name));
    return false;
  } else if (sink.next_case >= started_) [[unlikely]] {
    if (!free_running_)
      fail(Kind::handshake,
           fmt::format("There is an extra result on {}: valid is high with no case in flight.", output.name));
    return false;
  }
  const auto check_mark = [&](const std::optional<Control>& mark, std::uint64_t bit, bool expected, const char* role) {
    if (!mark || ((status_bits & bit) != 0) == expected) [[likely]]
      return;
    fail(Kind::handshake, fmt::format("On {}, {} ('{}') is {} in beat {} of {}.", output.name, role, mark->bit.signal,
                                      expected ? "not set" : "set", sink.beat_in_case + 1, sink.beats_per_case));
  };
  check_mark(output.first, sink.first_bit, sink.beat_in_case == 0, "first");
  check_mark(output.last, sink.last_bit, sink.beat_in_case + 1 == sink.beats_per_case, "last");
  if (!sink.waiting) {
    sink.sample();
  } else if (const Field* field = sink.changed()) {
    fail(Kind::handshake,
         fmt::format("On {}, {} ('{}') changed while it waited for ready.", output.name, field->name, field->port));
  }
  sink.waiting = !output.latency && (status_bits & sink.ready_bit) == 0;
  if (sink.waiting) {
    activity.stalls |= sink.stall_bit;
    if (output.ready->driven) withheld_at_ = now_;
    return false;
  }
  sink.advance();
  progress_at_ = now_ + 1;
  return true;
}

template <bool plain>
void Bench::drive_cycles(const Timing& timing, std::uint64_t most_cycles, bool idle_long) {
  const std::uint64_t patience = patience_for(design_);
  const std::size_t size = batch_size_, stall_count = timing.stalls.size();
  const std::uint64_t coasting_bits =
      plain && stall_count == 0 ? control::enable | all_ready_ | sources_.front().valid_bit : UINT64_MAX;
  std::uint64_t idle_until = UINT64_MAX;
  std::size_t stall_index = 0;
  progress_at_ = now_;
  for (std::uint64_t cycle = 0; cycle < most_cycles && now_ < idle_until && !fault_; ++cycle) {
    const std::uint32_t stalls = stall_index < stall_count ? timing.stalls[stall_index] & possible_stalls_ : 0;
    if (++stall_index == stall_count && timing.repeat) stall_index = 0;
    const bool enabled = (stalls & stall::enable) == 0;
    if (finished_ == configured_ && taken_ == configured_ && configured_ < size) [[unlikely]]
      reconfigure();

    std::uint64_t bits =
        (enabled ? control::enable : 0) | (all_ready_ & ~(std::uint64_t{stalls / stall::ready(0)} * control::ready(0)));
    for (Source& source : each<plain>(sources_)) bits |= present<plain>(source, stalls);
    for (Source& configuration : configurations_) {
      if (!plain && enabled && configuration.has_delays()) configuration.advance_delays();
    }
    tick<plain>(bits);
    if (bits == coasting_bits && !leaving_reset_) cycle += coast(bits, most_cycles - cycle - 1);
    // This edge closed the cycle before, which may have been the last of a reset.
    if (event_.kind != ModelEvent::none) [[unlikely]]
      judge_event(leaving_reset_);
    leaving_reset_ = false;

    const std::uint64_t status_bits = *status_;
    if (enabled) take_inputs<plain>(status_bits);
    if (!plain && watcher != nullptr) [[unlikely]]
      show_watcher(status_bits, true, enabled);
    if (!enabled) {
      if (started_ > 0) activity.stalls |= stall::enable;
      continue;
    }
    finished_ = size;
    for (Sink& sink : each<plain>(sinks_)) {
      const bool beat_taken = take_output(sink, status_bits);
      if (!plain && sink.longest_delay > 0) sink.collect_delayed(beat_taken);
      finished_ = std::min(finished_, sink.cases_out);
    }
    ++now_;
    if (finished_ < size || taken_ < size) [[likely]] {
      if (now_ - progress_at_ > patience && now_ - withheld_at_ > patience) [[unlikely]]
        hang();
    } else if (idle_until == UINT64_MAX) {
      activity.working_cycles += cycle + 1;
      idle_until = now_ + (idle_long ? long_idle + 2 * (now_ - taken_at_.back()) : short_idle);
    }
  }
}

void Bench::drive(const Timing& timing, std::uint64_t most_cycles, bool idle_long) {
  if (is_plain_ && watcher == nullptr) return drive_cycles<true>(timing, most_cycles, idle_long);
  drive_cycles<false>(timing, most_cycles, idle_long);
}

void Bench::show_watcher(std::uint64_t status_bits, bool judged, bool enabled) {
  std::vector<std::int64_t> beats;
  std::uint32_t taken = enabled ? stall::enable : 0;
  for (const Sink& sink : sinks_) {
    const std::optional<int>& latency = sink.channel.latency;
    const bool shown = judged && (latency ? sink.next_case < taken_ && now_ >= taken_at_[sink.next_case] + *latency
                                          : sink.next_case < started_ && (status_bits & sink.valid_bit) != 0);
    beats.push_back(shown ? static_cast<std::int64_t>(sink.beat) : -1);
    if (shown && enabled && (latency || (status_bits & sink.ready_bit) != 0)) taken |= sink.stall_bit;
  }
  if (progress_at_ >= now_) progress_cycle_ = activity.cycles;
  watcher->cycle(beats, taken);
}

void Bench::judge_event(bool in_reset) {
  const ModelEvent::Kind kind = event_.kind;
  if (kind == ModelEvent::none) return;
  if (kind == ModelEvent::missing_file) {
    throw InputError(fmt::format("the design reads '{}' with $readmem, and there is no such file", event_.text),
                     fmt::format("its path counts from the design file's folder, {}", design_.sources.folder.string()));
  }
  const std::string text = tidied(event_.text);
  if (kind == ModelEvent::fatal) {
    if (text.find("converge") == std::string::npos)
      return fail(Kind::crash, fmt::format("The model stopped with an error: {}", text));
    return fail(Kind::loop, "The logic never settles: the design has a combinational loop that oscillates.");
  }
  event_.kind = ModelEvent::none;
  if (kind == ModelEvent::finish) fail(Kind::assertion, fmt::format("The design ended the simulation: {}", text));
  if (kind == ModelEvent::assertion && !in_reset)
    fail(Kind::assertion, fmt::format("The design's own check failed: {}", text));
}

void Bench::hang() {
  std::vector<std::string> waits;
  for (const Source& source : sources_) {
    if (source.offering) waits.push_back(fmt::format("{} is never ready", source.channel.name));
  }
  for (const Sink& sink : sinks_) {
    if (sink.next_case < started_ && !sink.channel.latency) {
      waits.push_back(fmt::format("{} has given {} of {}", sink.channel.name, sink.next_case - first_case_,
                                  counted(started_ - first_case_, "result")));
    }
  }
  const bool inputs_flow =
      std::ranges::all_of(sources_, [](const Source& source) { return !source.offering && source.channel.overlap; });
  fail(inputs_flow && finished_ > first_case_ ? Kind::missing : Kind::hang,
       fmt::format("Nothing moved for {}: {}.", counted(patience_for(design_), "cycle"), join(waits, ", and ")));
}

void Bench::fail(ProtocolFault::Kind kind, std::string text) {
  if (!fault_) fault_ = {kind, std::move(text), started_};
}

}  // namespace bitexact
