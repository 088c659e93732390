#include "tb/run/episode.hpp"

namespace bitexact {
namespace {

// Counts the rows of the vectors that expect another output, and gives the first.
std::optional<Objection> compare_vectors(const Plan& plan, const Part& part, const Column& outputs,
                                         std::uint64_t& wrong_rows) {
  std::optional<Objection> first;
  const std::size_t lanes = outputs.size() / part.count;
  for (std::size_t index = 0; index < part.count; ++index) {
    const VectorRow& row = *plan.vector_rows[part.first + index];
    const Wide expected = row.expected.value();
    std::size_t lane = 0;
    while (lane < lanes && outputs[index * lanes + lane] == expected) ++lane;
    if (lane == lanes) continue;
    ++wrong_rows;
    if (first) continue;
    first = {
        .index = index,
        .text = fmt::format("Line {} of the vectors expects {}, but the design and the golden reference both give {}.",
                            row.line, expected, outputs[index * lanes + lane])};
  }
  return first;
}

std::optional<EpisodeReport::Failure> episode_failure(const Outcome& outcome) {
  using Failure = EpisodeReport::Failure;
  if (outcome.fault) return Failure::of(outcome.segment, *outcome.fault);
  if (outcome.mismatch)
    return Failure{.part = outcome.segment, .index = outcome.case_in_run, .wrong_raw = outcome.has_wrong_sum()};
  if (!outcome.objection) return std::nullopt;
  return Failure{.part = outcome.segment, .index = outcome.objection->index, .wrong_vector = outcome.objection->text};
}

}  // namespace

EpisodeReport take_report(Player& player, const Outcome& outcome) {
  return {.tally = std::exchange(player.tally, {}),
          .activity = std::exchange(player.bench.activity, {}),
          .profile = player.take_profile(),
          .failure = episode_failure(outcome)};
}

EpisodeReport EpisodeRunner::run(Plan& plan, const Episode& episode, bool stop_at_failure) {
  std::set<std::size_t> goals_hit;
  std::uint64_t wrong_vectors = 0;
  const auto compared = [&](std::size_t index) -> std::optional<Objection> {
    if (index == 0) player_.checker.sample(player_.tally);
    goals_hit.insert(plan.goals_hit().begin(), plan.goals_hit().end());
    const Part& part = episode.parts[index];
    if (part.source != Part::Source::vectors) return std::nullopt;
    return compare_vectors(plan, part, player_.observed[Result::out], wrong_vectors);
  };
  const Outcome outcome =
      player_.play_lazy({.power_up = episode.power_up,
                         .segments = episode.parts.size(),
                         .batch = [&](std::size_t index) -> const Batch& { return plan.draw(episode.parts[index]); },
                         .timing = [&](std::size_t index) { return plan.timing(episode.parts[index]); },
                         .compared = compared,
                         .stop_at_failure = stop_at_failure});
  EpisodeReport report = take_report(player_, outcome);
  report.goals_hit = std::move(goals_hit);
  report.wrong_vectors = wrong_vectors;
  return report;
}

}  // namespace bitexact
