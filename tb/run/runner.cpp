#include "tb/run/runner.hpp"

#include <memory>

#include "tb/run/episode.hpp"
#include "tb/run/timing_goals.hpp"
#include "tb/sim/workers.hpp"
#include "tb/support/progress.hpp"

namespace bitexact {
namespace {

using Status = GoalResult::Status;

// A break of the protocol leaves its own batch uncompared, and so out of the tally. Its cases were driven all the same.
std::uint64_t cases_before_break(const Episode& episode, const EpisodeReport& report) {
  if (!report.failure || !report.failure->fault) return 0;
  std::uint64_t cases = report.failure->fault->cases_started;
  for (std::size_t part = 0; part < report.failure->part; ++part) cases += episode.parts[part].count;
  return cases;
}

class Runner {
 public:
  Runner(const Design& design, const ModelLibrary& library, const RunOptions& options)
      : design_(design), library_(library), options_(options), plan_(std::make_shared<Plan>(design, options)) {
    const Goals& goals = plan_->goals();
    for (std::size_t goal = 0; goal < goals.size(); ++goal) {
      const std::string proof = goals.plain_proof(goal);
      record_.goals.push_back(
          {.name = goals[goal].name, .status = proof.empty() ? Status::missed : Status::unreachable, .reason = proof});
    }
  }

  RunRecord run() {
    const Waiting waiting("checking: the directed cases");
    if (options_.vectors) record_.vectors = {.rows = options_.vectors->size()};
    run_phase(Phase::directed);
    if (!record_.finding && !options_.uniform) {
      plan_->close(open_goals());
      run_phase(Phase::closing);
    }
    if (!record_.finding && has_drills(design_, options_)) run_drills();
    if (!record_.finding) run_phase(Phase::random);
    if (!record_.finding && options_.uniform) std::ignore = open_goals();
    if (swept_ > 0 && swept_ == plan_->sweep().cases()) record_.sweep = plan_->sweep().description();
    std::ranges::move(timing_goals(design_, options_, record_), std::back_inserter(record_.goals));
    record_.seconds = seconds_now() - start_;
    return std::move(record_);
  }

 private:
  // Each phase is sized by what those before it have measured.
  void run_drills() {
    run_phase(Phase::measuring);
    if (record_.finding) return;
    const std::uint64_t one = measured_cycles_.at(0), further = std::max(measured_cycles_.at(1), one + 1) - one;
    Pace pace{.latency = one, .period = (further + measured_cases - 2) / (measured_cases - 1)};
    plan_->set_pace(pace);
    run_phase(Phase::long_runs);
    if (record_.finding) return;
    pace.capacity = record_.activity.capacity;
    plan_->set_pace(pace);
    run_phase(Phase::pacing);
    const Binding& binding = design_.binding;
    if ((possible_stalls(binding) & stall::outputs) != 0 && !comes_to_rest(binding, stall::outputs)) {
      record_.notes.emplace_back(
          "An input has no ready, so the design cannot push back. Its outputs were stalled for a few hundred cycles at "
          "most while that input went on.");
    }
  }

  // The goals that are neither hit nor, when the solver has looked into them, proved unreachable.
  std::vector<std::size_t> open_goals() {
    std::vector<std::size_t> open;
    for (std::size_t goal = 0; goal < record_.goals.size(); ++goal) {
      GoalResult& result = record_.goals[goal];
      if (result.status != Status::missed) continue;
      const Finish& finish = plan_->goals().finish(goal);
      if (finish.witness) {
        open.push_back(goal);
      } else if (finish.proof.empty()) {
        result.reason = "the solver finds neither a case nor a proof that there is none";
      } else {
        result.status = Status::unreachable;
        result.reason = finish.proof;
      }
    }
    return open;
  }

  void run_phase(Phase phase) {
    if (plan_->episode(phase, 0).parts.empty()) return;

    const bool stop_at_mismatch = options_.stop_at_first || (phase != Phase::directed && phase != Phase::closing);
    const auto start_worker = [&]() -> Jobs<EpisodeReport>::Work {
      const ModelInterface& model = load_model(design_, library_);
      return [&, runner = std::make_shared<EpisodeRunner>(design_, model)](
                 std::size_t index) -> std::optional<EpisodeReport> {
        const Episode episode = plan_->episode(phase, index);
        if (episode.parts.empty() || (episode.parts.front().source == Part::Source::random && is_out_of_time()))
          return std::nullopt;
        EpisodeReport report = runner->run(*plan_, episode, stop_at_mismatch);
        if (!options_.coverage_folder.empty())
          model.power_down(
              (options_.coverage_folder / fmt::format("{}-{}.dat", static_cast<int>(phase), index)).c_str());
        return report;
      };
    };
    const auto add_report = [&](std::size_t index, const EpisodeReport& report) {
      for (const std::size_t goal : report.goals_hit)
        record_.goals[goal] = {.name = record_.goals[goal].name, .status = Status::hit};
      add(plan_->episode(phase, index), report);
      show_progress(phase);
      return !report.failure || !(report.failure->fault || stop_at_mismatch);
    };
    if (const auto death =
            run_jobs(Jobs<EpisodeReport>{.start = start_worker, .done = add_report, .workers = options_.jobs})) {
      add(plan_->episode(phase, death->job), {.failure = EpisodeReport::Failure::of(death->part, death->fault)});
    }
  }

  void show_progress(Phase phase) const {
    const std::string done = counted(record_.tally.cases, "case");
    if (phase != Phase::random) return Waiting::update(fmt::format("checking: {}, directed so far", done));
    const double of_cases = static_cast<double>(record_.random_cases) / static_cast<double>(plan_->random_cases() + 1);
    const double of_time = options_.seconds ? (seconds_now() - start_) / *options_.seconds : 0;
    Waiting::update("checking: " + done, std::min(std::max(of_cases, of_time), 1.0));
  }

  [[nodiscard]] bool is_out_of_time() const { return options_.seconds && seconds_now() - start_ > *options_.seconds; }

  void add(const Episode& episode, const EpisodeReport& report) {
    if (report.failure &&
        (!record_.finding || (report.failure->wrong_raw && !record_.finding->wrong_raw && !record_.finding->fault))) {
      record_.finding = finding_of(episode, *report.failure);
    }
    // What a repeat finds right is not counted twice.
    if (episode.is_repeat && !report.failure) return record_.add({}, report.activity, report.profile);
    Tally tally = report.tally;
    tally.cases = std::max(tally.cases, cases_before_break(episode, report));
    record_.add(tally, report.activity, report.profile);
    const Part::Source source = episode.parts.front().source;
    if (source == Part::Source::measuring) measured_cycles_.push_back(report.activity.working_cycles);
    if (source == Part::Source::long_run && !report.failure)
      record_.long_run = std::max(record_.long_run, plan_->length(episode.parts.front()));
    if (source == Part::Source::vectors && record_.vectors) {
      record_.vectors->driven += episode.is_repeat ? 0 : tally.cases;
      record_.vectors->mismatches += report.wrong_vectors;
    } else if (source == Part::Source::sweep) {
      swept_ += episode.is_repeat ? 0 : report.tally.cases;  // Only what was compared.
    } else {
      (source == Part::Source::random ? record_.random_cases : record_.directed_cases) += tally.cases;
    }
  }

  [[nodiscard]] Finding finding_of(Episode episode, const EpisodeReport::Failure& failure) const {
    episode.parts.resize(failure.part + 1);
    Finding finding{.scenario = {episode.power_up, {plan_->segment(episode.parts.back())}},
                    .fault = failure.fault,
                    .wrong_raw = failure.wrong_raw,
                    .wrong_vector = failure.wrong_vector,
                    .case_number = record_.tally.cases + failure.index + 1};
    for (std::size_t part = 0; part < failure.part; ++part) finding.case_number += episode.parts[part].count;
    std::vector<Case>& cases = finding.scenario.segments.front().cases;
    if (!failure.wrong_vector.empty()) cases = {Case(cases[failure.index])};
    if (failure.part == 0) return finding;
    finding.whole_episode = [plan = plan_, episode] {
      Scenario scenario{episode.power_up};
      for (const Part& part : episode.parts) scenario.segments.push_back(plan->segment(part));
      return scenario;
    };
    return finding;
  }

  const double start_ = seconds_now();
  const Design& design_;
  const ModelLibrary& library_;
  const RunOptions& options_;
  std::shared_ptr<Plan> plan_;

  RunRecord record_;
  std::uint64_t swept_ = 0;
  std::vector<std::uint64_t> measured_cycles_;
};

}  // namespace

void RunRecord::add(const Tally& more_tally, const Activity& more_activity, const Profile& more_profile) {
  tally.add(more_tally);
  if (more_activity.excused_assertions && !activity.excused_assertions) {
    notes.emplace_back(
        "Checks in the design fired on the junk of idle cycles, or on registers that no work had reached. Only what "
        "fires on real data counts.");
  }
  activity.add(more_activity);
  for (const auto part : {&Profile::stimulus, &Profile::packing, &Profile::driving, &Profile::model,
                          &Profile::reference, &Profile::comparing}) {
    profile.*part += more_profile.*part;
  }
}

std::string doubt_about(const RunRecord& record, bool allow_skipped_vectors) {
  if (!record.doubt.empty()) return record.doubt;
  if (record.tally.raw.compared + record.tally.out.compared == 0) return "nothing was compared";
  if (record.vectors && record.vectors->driven == 0) return "no row of the vectors can be given to this design";
  if (record.vectors && record.vectors->driven < record.vectors->rows && !allow_skipped_vectors) {
    return fmt::format("{} of {} of the vectors cannot be given to this design; --allow-skipped accepts that",
                       grouped(record.vectors->rows - record.vectors->driven), counted(record.vectors->rows, "row"));
  }
  const auto missed = std::ranges::count(record.goals, Status::missed, &GoalResult::status);
  return missed == 0 ? "" : fmt::format("{} missed", counted(missed, "coverage goal"));
}

RunRecord run_stimulus(const Design& design, const ModelLibrary& library, const RunOptions& options) {
  return Runner(design, library, options).run();
}

}  // namespace bitexact
