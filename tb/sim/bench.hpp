// Drives a batch through a model under a timing, and watches the protocol.
#pragma once

#include <functional>
#include <span>

#include "tb/dut/model.hpp"
#include "tb/sim/activity.hpp"
#include "tb/sim/fault.hpp"
#include "tb/sim/pacer.hpp"

namespace bitexact {

// From a change of configuration to the next beat, for designs that register it.
inline constexpr int settle_cycles = 2;

// The cycles without progress that count as a hang.
[[nodiscard]] std::uint64_t patience_for(const Design& design);

// What a bench holds against a design. An assertion may fire on the junk of an idle cycle, and a `unique` or `priority`
// check on a register that no work has reached yet, though nothing depends on either. So they are first only noted, and
// count if they fire again where neither can be the cause.
enum class Scrutiny {
  results,        // Idle cycles carry junk. Assertions are noted.
  assertions,     // Idle cycles carry the next beat. Assertions count, but for unique and priority checks.
  unique_checks,  // These count too, once a warm-up has filled the registers, and from each reset's first result on.
};

// Sees every cycle, and moves the clock in the bench's place.
class Watcher {
 public:
  virtual ~Watcher() = default;
  virtual void tick() = 0;
  // `beats` has, for each output, the beat of the batch (in any lap) that it shows in this cycle, or -1. `taken` is a
  // stall mask with `enable` and with the ready of each output whose beat is taken.
  virtual void cycle(std::span<const std::int64_t> beats, std::uint32_t taken) = 0;
};

// The design and the model must outlive it. Only one bench may use a model at a time.
class Bench {
 public:
  Bench(const Design& design, const ModelInterface& model);
  Bench(const Bench&) = delete;
  Bench& operator=(const Bench&) = delete;

  // The reset that follows is part of the next run().
  void power_up(int seed);
  // Drives every case and fills in `results` from the first lap, unless there is a fault. After a fault, power up
  // again. The last batch of a power-up is followed by many idle cycles, the others by a few.
  [[nodiscard]] std::optional<ProtocolFault> run(const Batch& batch, const Timing& timing, bool is_last,
                                                 Results& results);

  // If a later lap of that run gave other results than the first: puts them in `results`, and gives its number.
  [[nodiscard]] std::optional<std::size_t> take_odd_lap(Results& results);

  struct Recheck {
    std::size_t part = 0;
    ProtocolFault fault;
  };
  using PartRunner = std::function<std::optional<ProtocolFault>(std::size_t part, Results&)>;
  // Settles the assertions that were noted since the last power-up, which `parts` runs have followed. run_part() must
  // repeat one of those. Where they `failed`, only an assertion is news. After a fault, `scrutiny` stays as it was
  // then.
  [[nodiscard]] std::optional<Recheck> recheck_assertions(std::size_t parts, bool failed, const PartRunner& run_part);

  // The address of each port in port_list().
  [[nodiscard]] const std::vector<void*>& ports() const { return ports_; }

  // Known only while there is a watcher.
  [[nodiscard]] std::uint64_t cycles_without_progress() const { return activity.cycles - progress_cycle_; }

  Activity activity;
  Scrutiny scrutiny = Scrutiny::results;
  bool valid_follows_reset = false, quiet_idle = false;  // As in a Scenario.
  Watcher* watcher = nullptr;
  double packing_seconds = 0;
  double model_seconds = 0;  // Estimated from a sample of the cycles.

 private:
  enum class Moment { power_up, reset, work };
  // How a pass ends: by a reset, or after its last result and a few or many idle cycles.
  enum class Ending { reset, short_idle, long_idle };

  void warm_up(const Batch& batch);
  void drive_laps(const Batch& batch, const Timing& timing, bool is_last);
  void unpack(std::size_t lap, Results& results);
  void run_final_blocks();
  void judge_event(Moment moment);
  void hang();
  void fail(ProtocolFault::Kind kind, std::string text);

  // The rest is in clock_loop.cpp.
  void rewind(std::size_t index);
  void reset(std::size_t first_case);
  void drive(const Timing& timing, Ending ending);
  // The loop is compiled twice. `plain` promises `is_plain_`, idle junk and no watcher, and then what cannot happen is
  // left out.
  template <bool plain>
  void drive_cycles(const Timing& timing, Ending ending);
  [[nodiscard]] bool follow(Pacer& pacer, std::uint64_t status_bits, Ending ending);

  [[nodiscard]] bool idles_on_junk() const { return scrutiny == Scrutiny::results && !quiet_idle; }
  void reconfigure();
  [[nodiscard]] bool may_start_case(const Source& source) const;
  template <bool plain>
  [[nodiscard]] std::uint64_t present(Source& source, std::uint32_t stalls);
  template <bool plain = false>
  void tick(std::uint64_t control_bits);
  void timed_tick();
  [[nodiscard]] std::uint64_t run_middle_beats(std::uint64_t control_bits, std::uint64_t most_cycles);
  template <bool plain>
  void take_inputs(std::uint64_t status_bits);
  [[nodiscard]] bool take_output(Sink& sink, std::uint64_t status_bits);
  void show_watcher(std::uint64_t status_bits, bool judged, bool enabled);
  [[nodiscard]] const unsigned char* junk() const { return &junk_[(age_ * 0x9e3779b97f4a7c15) >> 54]; }

  const Design& design_;
  const ModelInterface& model_;
  const std::uint32_t possible_stalls_;
  const bool free_running_;
  const std::uint64_t patience_;     // Cycles without progress that are no hang yet.
  std::uint32_t awaited_ready_ = 0;  // The stalls that the design may wait out: of a bus, and of some readies.
  std::vector<Source> sources_, configurations_;
  std::vector<const Source*> by_input_;  // Null for configuration.
  std::vector<Sink> sinks_;
  std::vector<void*> ports_;
  std::uint64_t* control_ = nullptr;
  const std::uint64_t* status_ = nullptr;
  const void* bus_status_ = nullptr;
  // Bits of `control`.
  std::uint64_t all_ready_ = 0;  // Of a cycle without stalls: every ready, the bus's go, and the adapters' junk.
  std::uint64_t refresh_ = 0;    // For the next tick alone, after a change of configuration.
  bool is_plain_ = false;        // One source and one sink, with no pacing and no delayed lanes.
  int until_timed_ = 1;
  ModelEvent event_;
  Bytes junk_;
  std::uint64_t age_ = 0;  // Cycles since power-up.
  int seed_ = 0;
  bool needs_reset_ = true, leaving_reset_ = false;
  bool warming_up_ = false;
  bool gave_result_ = false;  // In an earlier run since the last reset.
  bool noted_assertion_ = false, noted_unique_check_ = false;

  // Of the run that is being driven. Each count is of cases from its start, through all laps.
  std::size_t batch_size_ = 0, run_size_ = 0, first_case_ = 0, started_ = 0, taken_ = 0, finished_ = 0;
  std::size_t configured_ = 0;  // Cases before this one can run under the configuration that is applied.
  std::uint64_t now_ = 0;       // Enabled cycles.
  std::uint64_t settled_at_ = 0, progress_at_ = 0, progress_cycle_ = 0;
  std::uint64_t withheld_at_ = 0;        // The harness's own stalls do not count towards a hang.
  std::vector<std::uint64_t> taken_at_;  // For each case, the cycle in which the last of its beats was taken.
  std::optional<ProtocolFault> fault_;
  std::optional<std::size_t> odd_lap_;
  Results odd_results_;
};

}  // namespace bitexact
