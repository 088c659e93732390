// What a run of a design came to, and the Report of that.
#pragma once

#include <map>

#include "tb/report/report.hpp"

namespace bitexact {

struct RunResult {
  const Design& design;
  RunRecord record;
  std::uint64_t seed = 0;
  int jobs = 1;
  std::optional<Failure> failure;
  std::string wave_file, lcov_file;  // Of a run with --wave, and with --coverage.
  std::string known_doubt;           // A doubt that the record does not show.
  bool allow_skipped_vectors = false;
};

[[nodiscard]] Report report_of(const RunResult& result);

// `bins` has the counts, by histogram_bin(); `empty` stands for those between that it lacks. Every bin from limit to
// limit is given, so that a chart of them has a true axis.
[[nodiscard]] reported::PreClip pre_clip_of(const Range& seen, const Range& limits, std::map<int, reported::Bin> bins,
                                            const reported::Bin& empty);

}  // namespace bitexact
