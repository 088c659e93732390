#include "tb/run/episode.hpp"

#include "tb/sim/workers.hpp"

namespace bitexact {

Value EpisodeReport::to_value() const {
  Value value = Value::table({{"tally", tally.to_value()},
                              {"activity", activity.to_value()},
                              {"profile", Value::list({profile.stimulus, profile.packing, profile.driving,
                                                       profile.model, profile.reference, profile.comparing})},
                              {"goals", Value::list_of(goals_hit)},
                              {"wrong_vectors", wrong_vectors}});
  if (failure)
    value.set("failure", Value::list({failure->part, failure->index, failure->wrong_raw, failure->wrong_vector}));
  if (failure && failure->fault)
    value.set("fault", Value::list({static_cast<int>(failure->fault->kind), failure->fault->text}));
  return value;
}

EpisodeReport EpisodeReport::from_value(const Value& value) {
  const auto count = [](const Value& number) { return static_cast<std::uint64_t>(number.integer()); };
  const std::vector<Value>& profile = value.at("profile").items();
  EpisodeReport report{.tally = Tally::from_value(value.at("tally")),
                       .activity = Activity::from_value(value.at("activity")),
                       .profile = {profile[0].real(), profile[1].real(), profile[2].real(), profile[3].real(),
                                   profile[4].real(), profile[5].real()},
                       .wrong_vectors = count(value.at("wrong_vectors"))};
  for (const Value& goal : value.at("goals").items()) report.goals_hit.insert(count(goal));
  const Value *failure = value.find("failure"), *fault = value.find("fault");
  if (failure == nullptr) return report;
  const std::vector<Value>& items = failure->items();
  report.failure = {count(items[0]), count(items[1]), {}, items[2].boolean(), items[3].text()};
  if (fault != nullptr)
    report.failure->fault = {static_cast<ProtocolFault::Kind>(count(fault->items()[0])), fault->items()[1].text(),
                             count(items[1]) + 1};
  return report;
}

EpisodeReport EpisodeRunner::run(const Script& script) {
  EpisodeReport report;
  bench_.activity = {};

  double clock = seconds_now();
  const auto charge = [&](double& seconds) {
    const double start = std::exchange(clock, seconds_now());
    seconds += clock - start;
  };
  pulse->part = 0;
  bench_.scrutiny = Scrutiny::results;
  bench_.power_up(script.power_up);
  std::size_t parts_run = 0;
  charge(report.profile.driving);
  for (std::size_t part = 0; part < script.parts && !(report.failure && script.stop_at_failure); ++part) {
    pulse->part = part;
    ++parts_run;
    const Batch& batch = script.batch(part);
    const Timing timing = script.timing(part);
    charge(report.profile.stimulus);
    const auto fault = bench_.run(batch, timing, part + 1 == script.parts, observed_);
    charge(report.profile.driving);
    if (fault) {
      if (!report.failure || script.fault_comes_first) report.failure = EpisodeReport::Failure::of(part, *fault);
      break;
    }
    const Outcome outcome = compare_laps(bench_, checker_, batch, observed_, report.tally);
    std::optional<Mismatch> mismatch = outcome.mismatch;
    const bool wrong_raw = mismatch && mismatch->is_raw_stage;
    if (report.failure && (!wrong_raw || report.failure->wrong_raw)) mismatch.reset();
    if (mismatch)
      report.failure = {.part = part, .index = outcome.lap * batch.size() + mismatch->index, .wrong_raw = wrong_raw};
    if (part == 0) checker_.sample(report.tally);
    script.compared(part, batch, mismatch, report);
    charge(report.profile.comparing);
  }
  const auto recheck =
      bench_.recheck_assertions(parts_run, report.failure.has_value(), [&](std::size_t part, Results& results) {
        pulse->part = part;
        return bench_.run(script.batch(part), script.timing(part), part + 1 == script.parts, results);
      });
  if (recheck && (!report.failure || recheck->part <= report.failure->part || script.fault_comes_first))
    report.failure = EpisodeReport::Failure::of(recheck->part, recheck->fault);
  charge(report.profile.driving);
  report.activity = bench_.activity;
  report.profile.split_off(bench_, checker_);
  return report;
}

EpisodeReport EpisodeRunner::run(Plan& plan, const Episode& episode, bool stop_at_failure) {
  const auto compared = [&](std::size_t part, const Batch&, const std::optional<Mismatch>&, EpisodeReport& report) {
    if (episode.parts[part].source == Part::Source::vectors) compare_vectors(plan, episode.parts[part], part, report);
    report.goals_hit.insert(plan.goals_hit().begin(), plan.goals_hit().end());
  };
  return run({.power_up = episode.power_up,
              .parts = episode.parts.size(),
              .batch = [&](std::size_t part) -> const Batch& { return plan.draw(episode.parts[part]); },
              .timing = [&](std::size_t part) { return plan.timing(episode.parts[part]); },
              .compared = compared,
              .stop_at_failure = stop_at_failure});
}

void EpisodeRunner::compare_vectors(const Plan& plan, const Part& part, std::size_t part_index,
                                    EpisodeReport& report) const {
  const Column& outputs = observed_[Result::out];
  const std::size_t lanes = outputs.size() / part.count;
  for (std::size_t index = 0; index < part.count; ++index) {
    const VectorRow& row = *plan.vector_rows[part.first + index];
    const Wide expected = row.expected.value();
    std::size_t lane = 0;
    while (lane < lanes && outputs[index * lanes + lane] == expected) ++lane;
    if (lane == lanes) continue;
    ++report.wrong_vectors;
    if (report.failure) continue;
    report.failure = {
        part_index,
        index,
        {},
        false,
        fmt::format("Line {} of the vectors expects {}, but the design and the golden reference both give {}.",
                    row.line, expected, outputs[index * lanes + lane])};
  }
}

}  // namespace bitexact
