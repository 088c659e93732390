#include "tb/explain/diagnose.hpp"

namespace bitexact {

Failure plain_failure(const Design& design, const Finding& finding) {
  if (!finding.fault) {
    const bool sums_known =
        !design.contract.multiplies || design.binding.find(Result::raw) != nullptr || !finding.wrong_vector.empty();
    return {.stage = finding.wrong_raw ? "raw"
                     : sums_known      ? "output"
                                       : "unobserved",
            .text = finding.wrong_vector.empty() ? "A value is wrong." : finding.wrong_vector};
  }
  using Kind = ProtocolFault::Kind;
  const Kind kind = finding.fault->kind;
  return {.kind = kind == Kind::handshake                          ? "handshake"
                  : kind == Kind::assertion || kind == Kind::crash ? "assertion"
                                                                   : "hang",
          .text = finding.fault->text};
}

Diagnosis diagnose(const Design& design, const ModelInterface&, const Finding& finding, bool, std::uint64_t) {
  return {plain_failure(design, finding), finding.scenario};
}

}  // namespace bitexact
