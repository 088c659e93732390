#include "tb/explain/waveform.hpp"

#include <deque>

#include "tb/dut/wrapper.hpp"
#include "tb/explain/exhibit.hpp"
#include "tb/explain/gtkw.hpp"
#include "tb/sim/player.hpp"
#include "tb/sim/workers.hpp"

namespace bitexact {
namespace {

constexpr std::uint64_t cycle_ns = 10;
constexpr std::uint64_t most_cycles = 400, cycles_after_marker = 6, cycles_on_screen = 24, diagram_cycles = 14;

class Recorder : public Watcher {
 public:
  Recorder(const Design& design, const ModelInterface& model, const Bench& bench, std::vector<Trace> traces)
      : design_(design),
        model_(model),
        bench_(bench),
        traces_(std::move(traces)),
        values_(traces_.size()),
        taken_(design.binding.outputs.size()) {
    const std::vector<WrapperPort> ports = port_list(design.binding, true);
    for (std::size_t i = 0; i < ports.size(); ++i) port_index_[ports[i].name] = i;
    for (const Channel& output : design.binding.outputs) {
      for (const Field& field : output.fields) widened_[&field] = as_expected(field);
    }
  }

  std::uint64_t now = 0, last_beat = 0;
  std::uint64_t from = UINT64_MAX, until = 0, diagram_from = UINT64_MAX;  // What is recorded, in cycles.
  std::string file;
  std::optional<std::uint64_t> first_mismatch;

  // What the outputs should show from now on.
  void expect(const Results* results) {
    expected_.clear();
    for (const Channel& output : design_.binding.outputs) {
      for (const Field& field : output.fields) {
        std::memset(port(expected_port(field)), 0, beat_bytes(widened_.at(&field)));  // It powers up as junk.
        if (results != nullptr)
          Packer(design_.contract, output, widened_.at(&field), false)
              .pack((*results)[field.result], expected_[&field]);
      }
    }
  }

  // What the design does at the falling edge must be done before the bench looks, which is just before the next rise.
  void tick() override {
    model_.set_clock(true);
    if (two_phases_) end_high_phase();
  }

  void cycle(std::span<const std::int64_t> beats, std::uint32_t taken) override {
    bool mismatch = false;
    for (std::size_t i = 0; i < beats.size(); ++i) {
      if (beats[i] >= 0) last_beat = now;
      if ((taken & stall::enable) == 0) continue;
      taken_[i].push_front((taken & stall::ready(i)) != 0 ? beats[i] : -1);
      for (const Field& field : design_.binding.outputs[i].fields) mismatch |= show_expected(i, field, beats[i]);
    }
    *port("bx_mismatch") = mismatch ? 1 : 0;
    if (mismatch && !first_mismatch) first_mismatch = now;
    if (!two_phases_) end_high_phase();
    if (is_recorded()) model_.record(now * cycle_ns + cycle_ns / 2);
    if (now == until && is_recorded()) model_.record((now + 1) * cycle_ns);
    if (now >= diagram_from && now < diagram_from + diagram_cycles) {
      for (std::size_t i = 0; i < traces_.size(); ++i) values_[i].push_back(text_of(traces_[i]));
    }
    ++now;
  }

  [[nodiscard]] TimingDiagram diagram(std::uint64_t marker) const {
    TimingDiagram diagram{.first_cycle = diagram_from, .marker = marker};
    for (std::size_t i = 0; i < traces_.size(); ++i) {
      const Trace& trace = traces_[i];
      if (trace.name == "clock") continue;
      diagram.signals.push_back(
          {.name = trace.name, .group = trace.group, .bit = trace.field == nullptr, .values = values_[i]});
    }
    return diagram;
  }

 private:
  [[nodiscard]] bool is_recorded() const { return now >= from && now <= until; }

  void end_high_phase() {
    if (now == from) model_.open_trace(file.c_str());
    if (is_recorded()) model_.record(now * cycle_ns);
    model_.set_clock(false);
  }

  [[nodiscard]] unsigned char* port(const std::string& name) const {
    return static_cast<unsigned char*>(bench_.ports()[port_index_.at(name)]);
  }

  // Writes the lanes that are due to the ports for expected values. True if the design's differ.
  bool show_expected(std::size_t output, const Field& field, std::int64_t shown_beat) {
    const auto expected = expected_.find(&field);
    if (expected == expected_.end()) return false;
    Packer packer(design_.contract, design_.binding.outputs[output], field, false);
    const std::vector<int>& positions = packer.positions(1);
    const Field& widened = widened_.at(&field);
    const std::size_t slot = slot_bytes(widened.width), lanes = field.lanes.size();
    unsigned char* shown = port(expected_port(field));
    bool differs = false;
    for (std::size_t lane = 0; lane < lanes; ++lane) {
      const std::size_t delay = field.delay_of(lane);
      const std::int64_t beat = field.longest_delay() == 0      ? shown_beat
                                : delay < taken_[output].size() ? taken_[output][delay]
                                                                : -1;
      const std::size_t at = beat * lanes + lane;
      if (beat < 0 || (at + 1) * slot > expected->second.size() || positions[at % positions.size()] < 0) continue;
      std::memcpy(shown + lane * slot, &expected->second[at * slot], slot);
      differs |= carried_value(widened, shown, lane) != carried_value(field, port(field_port(field)), lane);
    }
    return differs;
  }

  [[nodiscard]] std::string text_of(const Trace& trace) const {
    if (trace.field != nullptr) {
      const unsigned char* beat = port(trace.expected ? expected_port(*trace.field) : field_port(*trace.field));
      return carried_value(trace.expected ? widened_.at(trace.field) : *trace.field, beat, trace.lane).str();
    }
    if (trace.name == "mismatch") return std::to_string(*port("bx_mismatch"));
    std::uint64_t word = 0;
    std::memcpy(&word, port(trace.control_bit != 0 ? "bx_control" : "bx_status"), sizeof word);
    return (word & (trace.control_bit | trace.status_bit)) != 0 ? "1" : "0";
  }

  const Design& design_;
  const ModelInterface& model_;
  const Bench& bench_;
  const bool two_phases_ = needs_two_phases(design_);
  std::vector<Trace> traces_;
  std::vector<std::vector<std::string>> values_;
  std::map<std::string, std::size_t> port_index_;
  std::map<const Field*, Field> widened_;
  std::map<const Field*, Bytes> expected_;
  std::vector<std::deque<std::int64_t>>
      taken_;  // For each output, the beat taken in each enabled cycle, the latest first.
};

struct Traced {
  std::string layout;
  TimingDiagram timing;
  BITEXACT_MEMBERS(layout, timing)
};

class Tracer {
 public:
  Tracer(const Design& design, const ModelInterface& model, Scenario scenario)
      : design_(design), model_(model), scenario_(std::move(scenario)), player_(design, model) {}

  // Plays three times: for the expected values, for the cycle of the failure, and with the trace open around that.
  Traced trace(bool expect_failure, const std::vector<TellingSignal>& signals, const fs::path& draft,
               const fs::path& file) {
    outcome_ = expect_failure ? play_until_it_fails(player_, scenario_) : player_.play(scenario_);
    scenario_.segments.resize(outcome_.segment + 1);
    find_expected();
    const int row = outcome_.mismatch ? outcome_.mismatch->row : 0,
              col = outcome_.mismatch ? outcome_.mismatch->col : 0;

    Recorder scout(design_, model_, player_.bench, {});
    play(scout);
    const std::uint64_t end = std::max<std::uint64_t>(scout.now, 1) - 1;
    const bool hangs = is_a_hang(outcome_);
    const std::uint64_t marker = !outcome_.fault ? scout.first_mismatch.value_or(scout.last_beat)
                                 : hangs         ? end - std::min(end, player_.bench.cycles_without_progress())
                                                 : end;

    Recorder recorder(design_, model_, player_.bench, traces_to_show(design_, row, col, 1));
    recorder.file = draft;
    recorder.until = std::min(end, marker + (hangs ? cycles_on_screen / 2 : cycles_after_marker));
    recorder.from = outcome_.failed() ? recorder.until - std::min(recorder.until, most_cycles) : 0;
    recorder.diagram_from = marker - std::min(marker, diagram_cycles - 4);
    play(recorder);
    model_.power_down(nullptr);

    const std::uint64_t first_shown =
        outcome_.failed() ? recorder.until - std::min(recorder.until, cycles_on_screen) : 0;
    const std::uint64_t last_shown = std::min(recorder.until, first_shown + cycles_on_screen);
    const auto marker_ns = outcome_.failed() ? std::optional(marker * cycle_ns + cycle_ns / 2) : std::nullopt;
    return {.layout = gtkw_text(layout(row, col, signals), file, first_shown * cycle_ns, (last_shown + 1) * cycle_ns,
                                marker_ns),
            .timing = recorder.diagram(marker)};
  }

 private:
  // The signals from inside the design go before the results that they lead to.
  [[nodiscard]] std::vector<Trace> layout(int row, int col, const std::vector<TellingSignal>& signals) const {
    std::vector<Trace> traces = with_traffic(traces_to_show(design_, row, col, 2), design_.binding);
    const auto is_result = [](const Trace& trace) { return trace.group == "raw" || trace.group == "outputs"; };
    for (const TellingSignal& signal : signals) {
      traces.insert(std::ranges::find_if(traces, is_result),
                    {.name = signal.name,
                     .group = signal.is_right ? "still right" : "already wrong",
                     .inside = Trace::Inside{.is_signed = signal.is_signed, .is_wrong = !signal.is_right}});
    }
    return traces;
  }

  // After a break of the protocol there are no observed sums, so the outputs are expected from the true ones.
  void find_expected() {
    Tally ignored;
    if (outcome_.fault) player_.checker.compare(player_.batch, Results(), ignored);
    player_.checker.expect_saturated();
    expected_ = player_.checker.expected();
  }

  void play(Recorder& recorder) {
    player_.bench.watcher = &recorder;
    player_.bench.power_up(scenario_.power_up);
    for (const Segment& segment : scenario_.segments) {
      const bool is_last = &segment == &scenario_.segments.back();
      recorder.expect(is_last ? &expected_ : nullptr);
      player_.play(segment, is_last);
    }
  }

  const Design& design_;
  const ModelInterface& model_;
  Scenario scenario_;
  Player player_;
  Outcome outcome_;
  Results expected_;
};

}  // namespace

Waveform write_waveform(const Design& design, const Scenario& scenario, bool expect_failure, ResultsFolder& folder,
                        const std::string& name, const std::vector<TellingSignal>& signals) {
  const ModelLibrary library = build_model(design, Build::traced);
  // Verilator's writer does not notice a full disk, so it writes a draft, and the folder gets a checked copy.
  const ScratchFolder scratch;
  const fs::path draft = scratch.path() / "draft.fst";
  const fs::path file = fs::absolute(folder.path() / (name + ".fst"));
  const Isolated traced = run_isolated([&] {
    return Tracer(design, load_model(design, library), scenario).trace(expect_failure, signals, draft, file);
  });
  if (traced.death || !fs::exists(draft)) return {};  // A design may stop before its first cycle.
  folder.write(name + ".fst", read_file(draft));
  folder.write(name + ".gtkw", traced.result.layout);
  return {shown(file), traced.result.timing};
}

}  // namespace bitexact
