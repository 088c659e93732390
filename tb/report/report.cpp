#include "tb/report/report.hpp"

namespace bitexact {

ExitCode exit_code_of(Verdict verdict) {
  switch (verdict) {
    case Verdict::pass: return exit_pass;
    case Verdict::fail: return exit_wrong_design;
    case Verdict::inconclusive: break;
  }
  return exit_inconclusive;
}

Value result_value(const Report& report) { return to_value(report); }

std::optional<Report> read_report(const Value& result) {
  if (!result.is(Value::Kind::table) || result.find("verdict") == nullptr) return std::nullopt;
  return from_value<Report>(result);
}

}  // namespace bitexact
