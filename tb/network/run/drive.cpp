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
      const auto runner = std::make_shared<EpisodeRunner>(design_, load_model(design_, library_));
      return [=, this](std::size_t job) { return job < jobs ? work(job, *runner) : Value(); };
    };
    const auto take_report = [&](std::size_t job, const Value& report) {
      add(job, report);
      target_.progress(static_cast<double>(job + 1) / static_cast<double>(jobs));
      return drive_.complete;
    };
    const auto death =
        run_jobs({start_worker, take_report, static_cast<int>(std::min<std::size_t>(options_.jobs, jobs))});
    if (death) note(death->job, EpisodeReport::Failure::of(death->part, death->fault), {});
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

  const Batch& fill(std::size_t batch) {
    tiling_.fill(batch_, starts_[batch], starts_[batch + 1]);
    return batch_;
  }

  Value work(std::size_t job, EpisodeRunner& runner) {
    const std::size_t first = job * batches_per_job;
    Value wrong;
    const auto compared = [&](std::size_t part, const Batch&, const std::optional<Mismatch>& mismatch, EpisodeReport&) {
      const std::size_t start = starts_[first + part];
      if (mismatch) {
        wrong = Value::list({tiling_.output_of(start + mismatch->index, mismatch->row, mismatch->col),
                             name_of(mismatch->result), mismatch->expected, mismatch->got});
      }
      if (!target_.sums.empty()) tiling_.add_sums(start, runner.observed()[Result::raw], target_.sums);
      if (!target_.outputs.empty()) tiling_.set_outputs(start, runner.observed()[Result::out], target_.outputs);
    };
    const EpisodeReport report =
        runner.run({.power_up = power_up(job),
                    .parts = std::min(batches_per_job, batches() - first),
                    .batch = [&](std::size_t part) -> const Batch& { return fill(first + part); },
                    .timing = [&](std::size_t part) { return timing(first + part); },
                    .compared = compared,
                    .fault_comes_first = true});
    return Value::list({report.to_value(), wrong});
  }

  void add(std::size_t job, const Value& message) {
    const std::vector<Value>& items = message.items();
    const EpisodeReport report = EpisodeReport::from_value(items[0]);
    drive_.record.add(report.tally, report.activity, report.profile);
    if (report.failure) note(job, *report.failure, items[1]);
  }

  void note(std::size_t job, const EpisodeReport::Failure& failure, const Value& wrong) {
    drive_.complete = !failure.fault;
    std::optional<Finding>& finding = drive_.record.finding;
    if (finding && !failure.fault && (finding->wrong_raw || !failure.wrong_raw)) return;

    Scenario episode{power_up(job)};
    const std::size_t last = job * batches_per_job + failure.part;
    for (std::size_t batch = job * batches_per_job; batch <= last; ++batch) {
      fill(batch);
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
