#include "tb/network/run/drive.hpp"

#include <sys/mman.h>

#include <memory>

#include "tb/run/episode.hpp"
#include "tb/run/stalls.hpp"
#include "tb/sim/workers.hpp"

namespace bitexact {
namespace {

constexpr std::size_t batches_per_job = 4;

// A job is a power-up and a few batches. It depends on the seed and its number alone, whichever worker does it.
class LayerDriver {
 public:
  LayerDriver(const Design& design, const ModelLibrary& library, Tiling& tiling, const RunOptions& options,
              const DriveTarget& target)
      : design_(design),
        library_(library),
        tiling_(tiling),
        options_(options),
        target_(target),
        starts_(tiling.batch_starts()),
        batch_(design.contract, host_for(design)) {}

  LayerDrive run() && {
    const std::size_t jobs = (batches() + batches_per_job - 1) / batches_per_job;
    const auto start_worker = [&]() -> std::function<Value(std::size_t)> {
      const auto bench = std::make_shared<Bench>(design_, load_model(design_, library_));
      return [=, this](std::size_t job) { return job < jobs ? work(job, *bench) : Value(); };
    };
    const auto take_report = [&](std::size_t job, const Value& report) {
      add(job, report);
      target_.progress(static_cast<double>(job + 1) / static_cast<double>(jobs));
      return drive_.complete;
    };
    const auto death =
        run_jobs({start_worker, take_report, static_cast<int>(std::min<std::size_t>(options_.jobs, jobs))});
    if (death)
      note(death->job, {death->part, std::max<std::size_t>(death->fault.cases_started, 1) - 1, death->fault}, {});
    return std::move(drive_);
  }

 private:
  [[nodiscard]] std::size_t batches() const { return starts_.size() - 1; }

  [[nodiscard]] int power_up(std::size_t job) const {
    return static_cast<int>(Random(options_.seed, job).next() % INT32_MAX) + 1;
  }

  [[nodiscard]] Timing timing(std::size_t batch) const {
    Random random(options_.seed, ~batch);
    return options_.stalls.value_or(0) == 0 ? Timing{} : steady_stalls(design_.binding, *options_.stalls, random);
  }

  Value work(std::size_t job, Bench& bench) {
    EpisodeReport report;
    Value wrong;
    bench.activity = {};
    bench.working_cycles = 0;

    double clock = seconds_now();
    const auto charge = [&](double& seconds) { seconds -= std::exchange(clock, seconds_now()), seconds += clock; };
    pulse->part = 0;
    bench.power_up(power_up(job));
    const std::size_t first = job * batches_per_job, end = std::min(first + batches_per_job, batches());
    for (std::size_t batch = first; batch < end; ++batch) {
      pulse->part = batch - first;
      tiling_.fill(batch_, starts_[batch], starts_[batch + 1]);
      charge(report.profile.stimulus);
      const auto fault = bench.run(batch_, timing(batch), batch + 1 == end, observed_);
      charge(report.profile.driving);
      if (fault) {
        report.failure = {batch - first, std::max<std::size_t>(fault->cases_started, 1) - 1, fault};
        break;
      }
      const auto mismatch = checker_.compare(batch_, observed_, report.tally);
      const bool wrong_raw = mismatch && mismatch->result == Result::raw;
      if (mismatch && (!report.failure || (wrong_raw && !report.failure->wrong_raw))) {
        report.failure = {batch - first, mismatch->index, {}, wrong_raw};
        wrong = Value::list({tiling_.output_of(starts_[batch] + mismatch->index, mismatch->row, mismatch->col),
                             name_of(mismatch->result), mismatch->expected, mismatch->got});
      }
      if (batch == first) checker_.sample(report.tally);
      if (!target_.sums.empty()) tiling_.add_sums(starts_[batch], observed_[Result::raw], target_.sums);
      if (!target_.outputs.empty()) tiling_.set_outputs(starts_[batch], observed_[Result::out], target_.outputs);
      charge(report.profile.comparing);
    }
    report.activity = bench.activity;
    report.profile.split_off(bench, checker_);
    return Value::list({report.to_value(), bench.working_cycles, wrong});
  }

  void add(std::size_t job, const Value& message) {
    const std::vector<Value>& items = message.items();
    const EpisodeReport report = EpisodeReport::from_value(items[0]);
    drive_.record.add(report.tally, report.activity, report.profile);
    drive_.working_cycles += static_cast<std::uint64_t>(items[1].integer());
    if (report.failure) note(job, *report.failure, items[2]);
  }

  void note(std::size_t job, const EpisodeReport::Failure& failure, const Value& wrong) {
    drive_.complete = !failure.fault;
    std::optional<Finding>& finding = drive_.record.finding;
    if (finding && !failure.fault && (finding->wrong_raw || !failure.wrong_raw)) return;

    Scenario episode{power_up(job)};
    const std::size_t last = job * batches_per_job + failure.part;
    for (std::size_t batch = job * batches_per_job; batch <= last; ++batch) {
      tiling_.fill(batch_, starts_[batch], starts_[batch + 1]);
      Segment& segment = episode.segments.emplace_back(Segment{.timing = timing(batch)});
      for (std::size_t index = 0; index < batch_.size(); ++index) segment.cases.push_back(batch_[index]);
    }
    finding = {.scenario = {episode.power_up, {episode.segments.back()}},
               .fault = failure.fault,
               .wrong_raw = failure.wrong_raw,
               .case_number = starts_[last] + failure.index + 1};
    if (failure.part > 0) finding->whole_episode = [episode = std::move(episode)] { return episode; };
    drive_.wrong.reset();
    if (failure.fault) return;
    const std::vector<Value>& lane = wrong.items();
    drive_.wrong = {static_cast<std::int64_t>(lane[0].integer()), lane[1].text(), lane[2].integer(), lane[3].integer()};
  }

  const Design& design_;
  const ModelLibrary& library_;
  Tiling& tiling_;
  const RunOptions& options_;
  const DriveTarget& target_;
  const std::vector<std::size_t> starts_;
  Batch batch_;
  Results observed_;
  Checker checker_;
  LayerDrive drive_;
};

}  // namespace

SharedValues::SharedValues(std::size_t size) {
  if (size == 0) return;
  void* memory = mmap(nullptr, size * sizeof(std::int64_t), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) throw std::bad_alloc();
  values_ = {static_cast<std::int64_t*>(memory), size};
}

SharedValues::~SharedValues() {
  if (!values_.empty()) munmap(values_.data(), values_.size_bytes());
}

LayerDrive drive_layer(const Design& design, const ModelLibrary& library, Tiling& tiling, const RunOptions& options,
                       const DriveTarget& target) {
  return LayerDriver(design, library, tiling, options, target).run();
}

}  // namespace bitexact
