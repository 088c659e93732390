#include "tb/network/run/network_run.hpp"

#include "tb/explain/confirm.hpp"
#include "tb/explain/investigate.hpp"
#include "tb/support/process.hpp"

namespace bitexact {
namespace {

std::uint64_t changed_by(const LayerResult& total, Cause cause) { return total.changed_by.at(static_cast<int>(cause)); }

// How the design differs from the runtime in this respect.
std::string account_of(Cause cause, const LayerResult& total, const Design& design) {
  if (cause == Cause::accumulator) {
    const Format& acc = design.contract[Key::acc].format;
    return total.wrapped > 0 && acc.bits > 32
               ? fmt::format("the runtime's int32 sums wrap, and the design's {} ones do not", acc.name())
               : fmt::format("its {} accumulator overflows", acc.name());
  }
  std::vector<std::string> texts;
  for (const auto& [text, its_cause] : total.differences) {
    if (its_cause == cause) texts.push_back(text);
  }
  return join(texts, "; ");
}

// Only what did change an output is named, not all that might have.
Failure difference_failure(const NetworkResult& result) {
  const LayerResult total = result.total();
  const FirstWrong& first = result.first_wrong.value();
  const Design& design = result.design.value();
  const std::uint64_t both = changed_by(total, Cause::scale_and_rounding);
  const std::uint64_t scale = changed_by(total, Cause::scale) + both;
  const std::uint64_t rounding = changed_by(total, Cause::rounding) + both;
  const std::uint64_t overflow = changed_by(total, Cause::overflow);

  std::vector<std::string> causes;
  const auto name = [&](Cause cause, std::string_view what, std::uint64_t count) {
    const std::string account = account_of(cause, total, design);
    if (count > 0) {
      causes.push_back(
          fmt::format("{} changes {}{}", what, counted(count, "output"), account.empty() ? "" : " (" + account + ")"));
    }
  };
  if (first.overflowed || changed_by(total, Cause::accumulator) > 0)
    causes.push_back(account_of(Cause::accumulator, total, design));
  name(Cause::scale, "its scale", scale);
  name(Cause::rounding, "its rounding", rounding);
  name(Cause::overflow, "its overflow rule", overflow);

  Failure failure{.stage = first.overflowed ? Failure::Stage::raw : Failure::Stage::output};
  if (first.overflowed) {
    failure.kind = FaultKind::acc_width;
  } else if (overflow > std::max(scale, rounding)) {
    failure.kind = FaultKind::overflow;
  } else if (scale >= rounding) {
    failure.kind = FaultKind::shift;
  } else {
    failure.kind = design.contract[Key::recipe].range.max == static_cast<int>(Recipe::exact) ? FaultKind::rounding
                                                                                             : FaultKind::recipe;
  }
  failure.text = fmt::format("The RTL meets its contract, but that is not the runtime's arithmetic: {}. {}",
                             join(causes, ", and "), first.text);
  return failure;
}

}  // namespace

NetworkResult check_captured(const LayerFile& file, LayerChecker& checker, const ShowProgress& progress) {
  NetworkResult result{.provenance = file.provenance()};
  const std::size_t inputs = result.provenance.inputs.size();
  for (std::size_t index = 0; index < file.layer_count(); ++index) {
    for (std::size_t input = 0; input < inputs; ++input) {
      const Layer layer = file.layer(input, index);
      checker.progress = [&](double share) {
        const double percent = 100 * (static_cast<double>(input) + share) / static_cast<double>(inputs);
        progress(fmt::format("layer {} of {}, {:.0f}%: {:.40}", index + 1, file.layer_count(), percent, layer.name),
                 {});
      };
      if (!checker.check(layer, input, index, result)) return result;
    }
  }
  return result;
}

// The engine's contract differs from layer to layer, and a finding holds only under its own. So the first pass comes
// first, and what is confirmed is the design as it was set up for the layer that failed.
NetworkResult run_network(const NetworkPass& pass, const Design& design, const NetworkOptions& options,
                          ResultsFolder& folder) {
  LayerSetups setups(design, options.built_in);
  std::map<Simulation, NetworkResult> passes;
  const auto result_of = [&](const Simulation& simulation) -> NetworkResult& {
    if (!passes.contains(simulation)) {
      const double start = seconds_now();
      LayerChecker checker(setups, options.run, simulation);
      passes[simulation] = pass(checker);
      NetworkResult& result = passes[simulation];
      result.record.seconds = seconds_now() - start - checker.build_seconds;
      if (!result.design) result.design = design;
    }
    return passes[simulation];
  };
  if (NetworkResult& first = result_of({}); first.record.activity.power_ups == 0 && !first.record.finding)
    return std::move(first);

  const Design subject = result_of({}).design.value();
  const auto simulation_of = [&](const Design& text, const ModelLibrary& library) {
    return Simulation{.build = library.build, .synthesized = text.netlist.digest != subject.netlist.digest};
  };
  const auto trial = [&](const Design& text, const ModelLibrary& library) {
    return result_of(simulation_of(text, library)).record;
  };
  const Confirmed confirmed =
      confirmed_run(subject, trial, {.second = options.wave ? Build::traced : Build::conservative});
  const Simulation simulation = simulation_of(*confirmed.design, confirmed.library);
  NetworkResult result = std::move(result_of(simulation));
  result.record = confirmed.record;

  if (const auto& finding = result.record.finding) {
    const Design& failed = simulation.synthesized ? *confirmed.design : result.design.value();
    result.failure = investigate(failed, build_model(failed, simulation.build), *finding, folder,
                                 {.wave = options.wave, .seed = options.run.seed, .stalls = options.run.stalls});
    result.failure->text = result.first_wrong.value().text + " " + result.failure->text;
  } else if (result.first_wrong) {
    result.failure = difference_failure(result);
  }
  return result;
}

}  // namespace bitexact
