#include "tb/network/run/drive.hpp"

#include <sys/mman.h>

#include <memory>

#include "tb/run/episode.hpp"
#include "tb/run/stalls.hpp"
#include "tb/sim/workers.hpp"

namespace bitexact {
namespace {

constexpr std::size_t batches_per_job = 4;

struct JobReport {
  EpisodeReport episode;
  std::optional<WrongLane> wrong;
  BITEXACT_MEMBERS(episode, wrong)
};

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
    const auto start_worker = [&]() -> Jobs<JobReport>::Work {
      const auto player = std::make_shared<Player>(design_, load_model(design_, library_));
      return [=, this](std::size_t job) { return job < jobs ? std::optional(work(job, *player)) : std::nullopt; };
    };
    const auto add_report = [&](std::size_t job, const JobReport& report) {
      add(job, report);
      target_.progress(static_cast<double>(job + 1) / static_cast<double>(jobs));
      return drive_.complete;
    };
    const auto workers = static_cast<int>(std::min<std::size_t>(options_.jobs, jobs));
    const auto death = run_jobs(Jobs<JobReport>{.start = start_worker, .done = add_report, .workers = workers});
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

  JobReport work(std::size_t job, Player& player) {
    const std::size_t first = job * batches_per_job;
    const auto keep_results = [&](std::size_t segment) {
      const std::size_t start = starts_[first + segment];
      if (segment == 0) player.checker.sample(player.tally);
      if (!target_.sums.empty()) tiling_.add_sums(start, player.observed[Result::raw], target_.sums);
      if (!target_.outputs.empty()) tiling_.set_outputs(start, player.observed[Result::out], target_.outputs);
      return std::optional<Objection>();
    };
    const Outcome outcome =
        player.play_lazy({.power_up = power_up(job),
                          .segments = std::min(batches_per_job, batches() - first),
                          .batch = [&](std::size_t segment) -> const Batch& { return fill(first + segment); },
                          .timing = [&](std::size_t segment) { return timing(first + segment); },
                          .compared = keep_results,
                          .stop_at_failure = false,
                          .fault_comes_first = true});
    JobReport report{.episode = take_report(player, outcome)};
    if (const std::optional<Mismatch>& mismatch = outcome.mismatch) {
      const std::size_t tile = starts_[first + outcome.segment] + mismatch->index;
      report.wrong = {.output = tiling_.output_of(tile, mismatch->row, mismatch->col),
                      .result = mismatch->result,
                      .expected = mismatch->expected,
                      .got = mismatch->got};
    }
    return report;
  }

  void add(std::size_t job, const JobReport& report) {
    const EpisodeReport& episode = report.episode;
    drive_.record.add(episode.tally, episode.activity, episode.profile);
    if (episode.failure) note(job, *episode.failure, report.wrong);
  }

  void note(std::size_t job, const EpisodeReport::Failure& failure, const std::optional<WrongLane>& wrong) {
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
    drive_.wrong = wrong;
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
