#include "tb/run/runner.hpp"

#include <memory>

#include "tb/run/episode.hpp"
#include "tb/sim/workers.hpp"
#include "tb/stimulus/coverage.hpp"

namespace bitexact {
namespace {

using Status = GoalResult::Status;

class Runner {
 public:
  Runner(const Design& design, const ModelLibrary& library, const RunOptions& options)
      : design_(design),
        library_(library),
        options_(options),
        plan_(std::make_shared<Plan>(design, options)),
        goals_(value_goals(design.contract)) {
    for (const Goal& goal : goals_)
      record_.goals.push_back({goal.name, goal.proof.empty() ? Status::missed : Status::unreachable, goal.proof});
  }

  RunRecord run() {
    if (options_.vectors) record_.vectors = {.rows = options_.vectors->size()};
    run_phase(Phase::directed);
    if (!record_.finding && !options_.uniform) {
      plan_->closing_cases = witnesses();
      run_phase(Phase::closing);
    }
    if (!record_.finding) run_phase(Phase::random);
    if (!record_.finding && options_.uniform) std::ignore = witnesses();
    if (swept_ > 0 && swept_ == plan_->sweep().cases()) record_.sweep = plan_->sweep().description();
    add_timing_goals();
    record_.seconds = seconds_now() - start_;
    return std::move(record_);
  }

 private:
  // A case for each goal that is still open. A goal that the solver finds none for is unreachable.
  std::vector<Case> witnesses() {
    std::vector<Case> cases;
    for (std::size_t index = 0; index < goals_.size(); ++index) {
      GoalResult& result = record_.goals[index];
      if (result.status != Status::missed) continue;
      Random random(options_.seed, ~index);
      if (auto witness = find_witness(goals_[index], design_.contract, plan_->solver(), random)) {
        cases.push_back(std::move(*witness));
      } else {
        result = {result.name, Status::unreachable, "the solver finds no operands and settings that give it"};
      }
    }
    return cases;
  }

  void run_phase(Phase phase) {
    if (plan_->episode(phase, 0).parts.empty()) return;
    std::vector<Goal> open_goals;
    std::vector<std::size_t> open_indices;
    for (std::size_t index = 0; index < goals_.size(); ++index) {
      if (record_.goals[index].status == Status::missed)
        open_goals.push_back(goals_[index]), open_indices.push_back(index);
    }
    const bool stop_at_mismatch = options_.stop_at_first || phase == Phase::random;
    const auto start_worker = [&]() -> std::function<Value(std::size_t)> {
      const ModelInterface& model = load_model(design_, library_);
      return [&, runner = std::make_shared<EpisodeRunner>(design_, model)](std::size_t index) {
        const Episode episode = plan_->episode(phase, index);
        if (episode.parts.empty() || (episode.parts.front().source == Part::Source::random && is_out_of_time()))
          return Value();
        const EpisodeReport report = runner->run(*plan_, episode, open_goals, stop_at_mismatch);
        if (!options_.coverage_folder.empty())
          model.power_down(
              (options_.coverage_folder / fmt::format("{}-{}.dat", static_cast<int>(phase), index)).c_str());
        return report.to_value();
      };
    };
    const auto take_report = [&](std::size_t index, const Value& value) {
      const EpisodeReport report = EpisodeReport::from_value(value);
      for (const std::size_t goal : report.goals_hit) record_.goals[open_indices[goal]].status = Status::hit;
      add(plan_->episode(phase, index), report);
      return !report.failure || !(report.failure->fault || stop_at_mismatch);
    };
    if (const auto death = run_jobs({start_worker, take_report, options_.jobs})) {
      add(plan_->episode(phase, death->job), {.failure = EpisodeReport::Failure::of(death->part, death->fault)});
    }
  }

  [[nodiscard]] bool is_out_of_time() const { return options_.seconds && seconds_now() - start_ > *options_.seconds; }

  void add(const Episode& episode, const EpisodeReport& report) {
    if (report.failure &&
        (!record_.finding || (report.failure->wrong_raw && !record_.finding->wrong_raw && !record_.finding->fault))) {
      record_.finding = finding_of(episode, *report.failure);
    }
    record_.add(report.tally, report.activity, report.profile);
    const Part::Source source = episode.parts.front().source;
    if (source == Part::Source::vectors && record_.vectors) {
      record_.vectors->driven += report.tally.cases;
      record_.vectors->mismatches += report.wrong_vectors;
    } else {
      (source == Part::Source::random  ? record_.random_cases
       : source == Part::Source::sweep ? swept_
                                       : record_.directed_cases) += report.tally.cases;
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

  void add_timing_goals() {
    const Binding& binding = design_.binding;
    const Activity& activity = record_.activity;
    const auto add_goal = [&](std::string name, bool hit, std::string unreachable, std::string hint = {}) {
      const Status status = hit ? Status::hit : unreachable.empty() ? Status::missed : Status::unreachable;
      record_.goals.push_back({std::move(name), status,
                               hit                   ? ""
                               : unreachable.empty() ? std::move(hint)
                                                     : std::move(unreachable)});
    };
    const auto add_stall = [&](std::uint32_t bit, std::string name, std::string hint = {}) {
      if ((possible_stalls(binding) & bit) != 0)
        add_goal(std::move(name), (activity.stalls & bit) != 0, options_.stalls == 0 ? "--stalls is 0" : "",
                 std::move(hint));
    };
    add_stall(stall::enable, "enable low between cycles of work");
    for (std::size_t i = 0; i < binding.inputs.size(); ++i)
      add_stall(stall::valid(i), "a gap in " + binding.inputs[i].name);
    for (std::size_t i = 0; i < binding.outputs.size(); ++i) {
      add_stall(stall::ready(i), "a result that waits on " + binding.outputs[i].name,
                "valid was never high while ready was low; it must not wait for ready");
    }
    if (binding.reset) add_goal("a reset with work in flight", activity.resets_in_flight > 0, "");
    const bool one_at_a_time = std::ranges::any_of(binding.inputs, [](const Channel& input) { return !input.overlap; });
    add_goal("cases back to back", activity.back_to_back, one_at_a_time ? "overlap is false" : "");
  }

  const double start_ = seconds_now();
  const Design& design_;
  const ModelLibrary& library_;
  const RunOptions& options_;
  std::shared_ptr<Plan> plan_;
  std::vector<Goal> goals_;
  RunRecord record_;
  std::uint64_t swept_ = 0;
};

}  // namespace

void RunRecord::add(const Tally& more_tally, const Activity& more_activity, const Profile& more_profile) {
  tally.add(more_tally);
  activity.add(more_activity);
  for (const auto part : {&Profile::stimulus, &Profile::packing, &Profile::driving, &Profile::model,
                          &Profile::reference, &Profile::comparing}) {
    profile.*part += more_profile.*part;
  }
}

RunRecord run_stimulus(const Design& design, const ModelLibrary& library, const RunOptions& options) {
  return Runner(design, library, options).run();
}

}  // namespace bitexact
