#include "tb/sim/bench.hpp"

#include "tb/check/reference.hpp"
#include "tb/dut/port_nets.hpp"
#include "tb/dut/wrapper.hpp"
#include "tb/sim/traffic.hpp"
#include "tb/sim/workers.hpp"
#include "tb/support/random.hpp"

namespace bitexact {
namespace {

using Kind = ProtocolFault::Kind;

constexpr std::size_t warm_up_cases = 4200, warm_up_terms = 150000, warm_up_products = 5'000'000;
constexpr std::size_t junk_offsets = 1024, junk_margin = 256;

// One line, without the time and the wrapper that Verilator puts in it.
std::string tidied(const char* message) {
  std::string text = join(split(message), " ");
  if (const std::size_t start = text.find("] %"); text.starts_with('[') && start != std::string::npos)
    text.erase(0, text.find(' ', start + 2) + 1);
  text = replace_all(text, fmt::format("TOP.{}.", wrapper_module), "");
  return replace_all(text, fmt::format(" {}.", wrapper_module), " ");
}

// By the words in which Verilator's versions report one.
bool is_unique_check(std::string_view message) {
  return std::ranges::any_of(std::array{", but non-match found", ", but none matched", ", but multiple matches found",
                                        "'unique if' statement violated"},
                             [&](const char* words) { return message.find(words) != std::string_view::npos; });
}

bool differ(const Results& a, const Results& b) {
  return std::ranges::any_of(a.all(), [&](Result result) {
    return with_host(a[result].host(),
                     [&]<class T>() { return a[result].template as<T>() != b[result].template as<T>(); });
  });
}

}  // namespace

std::uint64_t patience_for(const Design& design) {
  if (design.binding.timeout) return *design.binding.timeout;
  // A serial design may take several cycles for each product after its last input.
  const std::uint64_t products = static_cast<std::uint64_t>(design.contract.lanes()) * design.contract.max_terms();
  std::uint64_t cycles = 10000 + std::min<std::uint64_t>(4 * products, 100000);
  for (const Channel& output : design.binding.outputs) cycles += output.latency.value_or(0);
  return cycles;
}

Bench::Bench(const Design& design, const ModelInterface& model)
    : design_(design),
      model_(model),
      possible_stalls_(possible_stalls(design.binding)),
      free_running_(design.binding.free_running()),
      patience_(patience_for(design)),
      ports_(port_list(design.binding, true).size()) {
  const Binding& binding = design.binding;
  sources_.reserve(binding.inputs.size());  // So that they stay where by_input_ points.
  for (std::size_t i = 0; i < binding.inputs.size(); ++i) {
    const Channel& input = binding.inputs[i];
    std::vector<Source>& group = input.configuration ? configurations_ : sources_;
    const Source& source = group.emplace_back(design.contract, input, i);
    by_input_.push_back(input.configuration ? nullptr : &source);
  }
  for (std::size_t i = 0; i < binding.outputs.size(); ++i) {
    sinks_.emplace_back(design.contract, binding.outputs[i], i);
    all_ready_ |= control::ready(i);
    if (binding.outputs[i].waits_for_ready) awaited_ready_ |= outputs_sharing_ready(binding, i);
  }
  if (binding.bus) {
    all_ready_ |= control::bus_goes;
    awaited_ready_ |= stall::bus_holds;
  }
  const auto is_prompt = [](const Channel& channel) {
    return channel.pacing == Pacing{} &&
           std::ranges::all_of(channel.fields, [](const Field& field) { return field.longest_delay() == 0; });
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
  pulse->is_powering_up = true;
  const InModel in_model;
  // Verilator's generator is linear in its seed, so under small seeds some bits would always power up the same way.
  const int mixed = seed <= 0 ? seed : static_cast<int>(Random(seed).next() >> 34) + 1;
  model_.power_up(mixed, ports_.data(), &event_);
  void* const* port = ports_.data();
  control_ = static_cast<std::uint64_t*>(*port++);
  status_ = static_cast<const std::uint64_t*>(*port++);
  if (design_.binding.bus) bus_status_ = *port++;
  *control_ = 0;
  for (const Tie& tie : design_.binding.ties)
    store(tie.value, static_cast<unsigned char*>(*port++), slot_bytes(tie.bits.width()));
  auto next_source = sources_.begin();
  auto next_configuration = configurations_.begin();
  for (const Channel& input : design_.binding.inputs) {
    Source& source = input.configuration ? *next_configuration++ : *next_source++;
    source.connect(port);
  }
  for (Sink& sink : sinks_) sink.connect(port);
  model_.start();
  pulse->is_powering_up = false;
  age_ = 0;
  seed_ = seed;
  needs_reset_ = true;
  noted_assertion_ = noted_unique_check_ = false;
  ++activity.power_ups;
}

std::optional<ProtocolFault> Bench::run(const Batch& batch, const Timing& timing, bool is_last, Results& results) {
  fault_.reset();
  odd_lap_.reset();
  started_ = 0;
  all_ready_ &= ~control::junk;
  if (scrutiny == Scrutiny::results) all_ready_ |= control::junk;
  judge_event(Moment::power_up);
  if (scrutiny == Scrutiny::unique_checks && age_ == 0) warm_up(batch);
  if (!fault_) drive_laps(batch, timing, is_last);
  if (bus_status_ != nullptr) activity.stalls |= bus_waits_met(bus_status_);
  if (is_last && !fault_) run_final_blocks();

  const double unpacking_start = seconds_now();
  results.clear(batch.host());
  unpack(0, results);
  for (std::size_t lap = 1; lap < timing.laps && !fault_ && !odd_lap_; ++lap) {
    if (std::ranges::all_of(sinks_, [&](const Sink& sink) { return sink.repeats_first_lap(lap); })) continue;
    // The bits may differ only in lanes that carry nothing.
    odd_results_.clear(batch.host());
    unpack(lap, odd_results_);
    if (!fault_) copy_unsettled(batch, results, odd_results_);
    if (!fault_ && differ(results, odd_results_)) odd_lap_ = lap;
  }
  packing_seconds += seconds_now() - unpacking_start;
  return fault_;
}

std::optional<std::size_t> Bench::take_odd_lap(Results& results) {
  if (odd_lap_) std::swap(results, odd_results_);
  return std::exchange(odd_lap_, std::nullopt);
}

// Sends enough work through the design to overwrite what its stages and queues held at power-up.
void Bench::warm_up(const Batch& batch) {
  const std::size_t terms = std::min(warm_up_terms, warm_up_products / design_.contract.lanes());
  const std::size_t laps = std::min(warm_up_cases / batch.size(), terms / batch.first_term.back()) + 1;
  warming_up_ = true;
  drive_laps(batch, {.laps = laps}, false);
  warming_up_ = false;
}

void Bench::drive_laps(const Batch& batch, const Timing& timing, bool is_last) {
  const double packing_start = seconds_now();
  batch_size_ = batch.size();
  run_size_ = batch.size() * timing.laps;
  taken_at_.resize(run_size_);
  for (auto* group : {&sources_, &configurations_}) {
    for (Source& source : *group) {
      source.load(batch);
      activity.junk_padding |= source.padded_with_junk();
    }
  }
  for (Sink& sink : sinks_) sink.load(batch, timing.laps);
  packing_seconds += seconds_now() - packing_start;

  const auto start_at = [&](std::size_t index) {
    if (std::exchange(needs_reset_, false) || free_running_) return reset(index);
    rewind(index);
  };
  if (timing.reset_after > 0 && design_.binding.reset) {
    start_at(run_size_ / 2);
    drive(timing, Ending::reset);
    if (started_ > first_case_) ++activity.resets_in_flight;
    needs_reset_ = true;
  }
  if (!fault_) start_at(0);
  drive(timing, is_last ? Ending::long_idle : Ending::short_idle);
  gave_result_ = true;
}

void Bench::unpack(std::size_t lap, Results& results) {
  for (Sink& sink : sinks_) {
    if (fault_) break;
    if (const auto index = sink.unpack(lap, results)) {
      started_ = lap * batch_size_ + *index + 1;
      fail(Kind::handshake,
           fmt::format("A value that {} repeats over the beats of a case changed between them.", sink.channel.name));
    }
  }
}

std::optional<Bench::Recheck> Bench::recheck_assertions(std::size_t parts, bool failed, const PartRunner& run_part) {
  std::vector<Scrutiny> passes;
  if (noted_assertion_) passes.push_back(Scrutiny::assertions);
  if (noted_unique_check_) passes.push_back(Scrutiny::unique_checks);
  if (passes.empty()) return std::nullopt;
  Activity before = activity;
  std::optional<Recheck> found;
  Results ignored;
  for (auto pass = passes.begin(); pass != passes.end() && !found; ++pass) {
    scrutiny = *pass;
    power_up(seed_);
    for (std::size_t part = 0; part < parts && !found; ++part) {
      if (auto fault = run_part(part, ignored)) found = {.part = part, .fault = std::move(*fault)};
    }
  }
  before.cycles = activity.cycles;
  before.excused_assertions |= !found;
  activity = before;
  if (found && failed && found->fault.kind != Kind::assertion) found.reset();
  if (!found) scrutiny = Scrutiny::results;
  return found;
}

void Bench::run_final_blocks() {
  {
    const InModel in_model(started_);
    model_.finish();
  }
  if (event_.kind == ModelEvent::finish) event_.kind = ModelEvent::none;  // The run has ended anyway.
  judge_event(Moment::work);
}

// A missing file, a fatal error and $finish end the run at any moment. Failed checks are ignored in a reset. Outside
// one, an adapter's is a break of the protocol at once, and the design's own count as far as the Scrutiny says.
void Bench::judge_event(Moment moment) {
  const ModelEvent::Kind kind = event_.kind;
  if (kind == ModelEvent::none) return;
  if (kind == ModelEvent::missing_file) {
    throw InputError(fmt::format("the design reads '{}' with $readmem, and there is no such file", event_.text),
                     fmt::format("its path counts from the design file's folder, {}", design_.sources.folder.string()));
  }
  if (kind == ModelEvent::fatal) {
    const std::string text = tidied(event_.text);
    if (text.find("converge") == std::string::npos)
      return fail(Kind::crash, fmt::format("The model stopped with an error: {}", text));
    return fail(Kind::loop, "The logic never settles: the design has a combinational loop that oscillates.");
  }
  event_.kind = ModelEvent::none;
  if (kind == ModelEvent::finish)
    return fail(Kind::assertion, fmt::format("The design ended the simulation: {}", tidied(event_.text)));
  if (moment == Moment::reset) return;
  if (const auto adapter = std::string_view(event_.text).find(adapter_prefix); adapter != std::string_view::npos) {
    const std::string text = tidied(event_.text + adapter);
    return fail(Kind::handshake, text.substr(text.find(' ') + 1));
  }
  if (moment == Moment::work) {
    const bool unique_check = is_unique_check(event_.text);
    noted_unique_check_ |= unique_check;
    noted_assertion_ |= !unique_check;
    const bool work_came_through = !warming_up_ && (gave_result_ || finished_ > first_case_);
    const bool counts =
        unique_check ? scrutiny == Scrutiny::unique_checks && work_came_through : scrutiny != Scrutiny::results;
    if (!counts) return;
  }
  fail(Kind::assertion, fmt::format("The design's own check failed: {}", tidied(event_.text)));
}

void Bench::hang() {
  std::vector<std::string> waits;
  if (const auto step = stuck_step(design_.binding, bus_status_)) waits.push_back(*step);
  const bool has_step = !waits.empty();
  for (const Source& source : sources_) {
    if (source.offering && !(has_step && source.channel.addresses))
      waits.push_back(fmt::format("{} is never ready", source.channel.name));
  }
  for (const Sink& sink : sinks_) {
    if (sink.next_case < started_ && !sink.channel.latency && !(has_step && sink.channel.addresses)) {
      waits.push_back(fmt::format("{} has given {} of {}", sink.channel.name, sink.next_case - first_case_,
                                  counted(started_ - first_case_, "result")));
    }
  }
  const bool inputs_flow =
      std::ranges::all_of(sources_, [](const Source& source) { return !source.offering && source.channel.overlap; });
  fail(inputs_flow && finished_ > first_case_ ? Kind::missing : Kind::hang,
       fmt::format("Nothing moved for {}: {}.", counted(patience_, "cycle"), join(waits, ", and ")));
}

void Bench::fail(ProtocolFault::Kind kind, std::string text) {
  if (!fault_) fault_ = {.kind = kind, .text = std::move(text), .cases_started = started_};
}

}  // namespace bitexact
