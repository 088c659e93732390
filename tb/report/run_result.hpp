// What a run came to. Every report is made from this.
#pragma once

#include <optional>
#include <string>

#include "tb/design/description.hpp"
#include "tb/explain/failure.hpp"
#include "tb/run/runner.hpp"

namespace bitexact {

enum class Verdict { pass, fail, inconclusive };

struct RunResult {
  const Design& design;
  RunRecord record;
  std::uint64_t seed = 0;
  int jobs = 1;
  std::optional<Failure> failure;
  std::string wave_file, lcov_file;  // Of a run with --wave, and with --coverage.
  std::string known_doubt;           // A doubt that the record does not show.
  bool allow_skipped_vectors = false;

  // Why a run without a failure is no pass; empty if it is one.
  [[nodiscard]] std::string doubt() const;
  [[nodiscard]] Verdict verdict() const;
};

[[nodiscard]] std::string_view name_of(Verdict verdict);
[[nodiscard]] int exit_code_of(Verdict verdict);

// The content of result.json.
[[nodiscard]] Value result_value(const RunResult& result);

// The values that histogram_bin() puts in this bin.
[[nodiscard]] Range histogram_span(int bin);
[[nodiscard]] Value stage_value(const StageCount& count);

// One screen of text.
[[nodiscard]] std::string summary(const RunResult& result);
// One labelled line of it. Long text is folded under its first word.
[[nodiscard]] std::string summary_line(std::string_view label, std::string_view text, bool fold = true);
[[nodiscard]] std::string stage_text(const StageCount& count, bool observed);
// Its last lines.
[[nodiscard]] std::string verdict_summary(const RunResult& result);
// The lines of that which are about the failure.
[[nodiscard]] std::string failure_summary(const Failure& failure);

}  // namespace bitexact
