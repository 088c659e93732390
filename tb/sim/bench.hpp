// The clock loop: drives a batch through a model under a timing, and watches the protocol.
#pragma once

#include <span>

#include "tb/dut/model.hpp"
#include "tb/sim/fault.hpp"
#include "tb/sim/scenario.hpp"
#include "tb/sim/sink.hpp"
#include "tb/sim/source.hpp"

namespace bitexact {

// From a change of configuration to the next beat, for designs that register it.
inline constexpr int settle_cycles = 2;

// What the design was really put through.
struct Activity {
  std::uint64_t cycles = 0, power_ups = 0, resets_in_flight = 0;
  // As a stall mask: an enable that was low after work began, a valid that was low between beats, a result that
  // waited.
  std::uint32_t stalls = 0;
  bool back_to_back = false;         // A case was offered as early as the channels allow.
  std::uint64_t working_cycles = 0;  // From each batch's first cycle to its last result.

  void add(const Activity& other);
};

// Sees every cycle, and moves the clock in the bench's place.
class Watcher {
 public:
  virtual ~Watcher() = default;
  virtual void tick() = 0;
  // `beats` has, for each output, the beat of the batch that it shows in this cycle, or -1. `taken` is a stall mask
  // with `enable` and with the ready of each output whose beat is taken.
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
  // Drives every case and fills in `results`, unless there is a fault. After a fault, power up again.
  // The last batch of a power-up is followed by many idle cycles, the others by a few.
  [[nodiscard]] std::optional<ProtocolFault> run(const Batch& batch, const Timing& timing, bool is_last,
                                                 Results& results);

  // The address of each port in port_list().
  [[nodiscard]] const std::vector<void*>& ports() const { return ports_; }

  // Known only while there is a watcher.
  [[nodiscard]] std::uint64_t cycles_without_progress() const { return activity.cycles - progress_cycle_; }

  Activity activity;
  Watcher* watcher = nullptr;
  double packing_seconds = 0;
  double model_seconds = 0;  // Estimated from a sample of the cycles.

 private:
  void run_final_blocks();
  void rewind(std::size_t index);
  void reset(std::size_t first_case);
  void drive(const Timing& timing, std::uint64_t most_cycles, bool idle_long);
  // The loop is compiled twice. `plain` promises `is_plain_` and no watcher, and then what cannot happen is left out.
  template <bool plain>
  void drive_cycles(const Timing& timing, std::uint64_t most_cycles, bool idle_long);

  void reconfigure();
  [[nodiscard]] bool may_start_case(const Source& source) const;
  template <bool plain>
  [[nodiscard]] std::uint64_t present(Source& source, std::uint32_t stalls);
  template <bool plain = false>
  void tick(std::uint64_t control_bits);
  void timed_tick();
  [[nodiscard]] std::uint64_t coast(std::uint64_t control_bits, std::uint64_t most_cycles);
  template <bool plain>
  void take_inputs(std::uint64_t status_bits);
  [[nodiscard]] bool take_output(Sink& sink, std::uint64_t status_bits);
  void show_watcher(std::uint64_t status_bits, bool judged, bool enabled);
  void judge_event(bool in_reset);
  void hang();
  void fail(ProtocolFault::Kind kind, std::string text);
  [[nodiscard]] const unsigned char* junk() const { return &junk_[(age_ * 0x9e3779b97f4a7c15) >> 54]; }

  const Design& design_;
  const ModelInterface& model_;
  const std::uint32_t possible_stalls_;
  const bool free_running_;
  std::vector<Source> sources_, configurations_;
  std::vector<const Source*> by_input_;  // Null for configuration.
  std::vector<Sink> sinks_;
  std::vector<void*> ports_;
  std::uint64_t* control_ = nullptr;
  const std::uint64_t* status_ = nullptr;
  std::uint64_t all_ready_ = 0, refresh_ = 0;
  bool is_plain_ = false;  // One source, one sink, and no delayed lanes.
  int until_timed_ = 1;
  ModelEvent event_;
  Bytes junk_;
  std::uint64_t age_ = 0;  // Cycles since power-up.
  bool needs_reset_ = true, leaving_reset_ = false;

  // Of the batch that is being driven. Each count is of cases from the batch's start.
  std::size_t batch_size_ = 0, first_case_ = 0, started_ = 0, taken_ = 0, finished_ = 0;
  std::size_t configured_ = 0;  // Cases before this one can run under the configuration that is applied.
  std::uint64_t now_ = 0;       // Enabled cycles.
  std::uint64_t settled_at_ = 0, progress_at_ = 0, progress_cycle_ = 0;
  std::uint64_t withheld_at_ = 0;  // The harness's own stalls do not count towards a hang.
  std::vector<std::uint64_t> taken_at_;
  std::optional<ProtocolFault> fault_;
};

}  // namespace bitexact
