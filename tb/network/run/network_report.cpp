#include "tb/network/run/network_report.hpp"

#include "tb/network/run/network_text.hpp"
#include "tb/network/run/network_value.hpp"
#include "tb/network/run/network_verdict.hpp"

namespace bitexact {

NetworkReport report_network(const NetworkResult& result, const NetworkOptions& options,
                             const std::string& outputs_file, const std::optional<DesignSweep>& sweep) {
  const Claim claim = claim_of(result, options, sweep);
  RunResult run{.design = result.design.value(),
                .record = result.record,
                .seed = options.run.seed,
                .jobs = options.run.jobs,
                .failure = result.failure,
                .known_doubt = claim.doubt};
  // A sweep looks for arithmetic that is not the runtime's and still serves. Only a broken contract fails such a point.
  if (sweep && sweep->holds(sweep->chosen()) && !result.record.finding) run.failure.reset();
  if (!result.total().pre_clip) run.record.tally.pre_clip.reset();  // The engine converts even where a layer does not.

  NetworkReport report{.verdict = run.verdict(), .value = network_value(result, run)};
  report.value.set("outputs", outputs_file);
  if (sweep) {
    report.value.set("sweep", sweep_value(*sweep));
    report.summary = sweep_text(*sweep);
  }
  report.summary += network_text(result, run, outputs_file);
  if (report.verdict == Verdict::pass && !claim.reservations.empty()) {
    report.value.set("reservations", Value::list_of(claim.reservations));
    report.summary += fmt::format("PASS, but {}\n", join(claim.reservations, "; and "));
  } else {
    report.summary += verdict_summary(run);
  }
  return report;
}

}  // namespace bitexact
