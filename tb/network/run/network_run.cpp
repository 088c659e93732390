#include "tb/network/run/network_run.hpp"

#include "tb/explain/investigate.hpp"
#include "tb/network/reference.hpp"
#include "tb/network/run/engine.hpp"
#include "tb/support/process.hpp"

namespace bitexact {
namespace {

// The MACs of one cycle when the design's longest sums follow each other as fast as its inputs can take them.
double peak_macs_per_cycle(const Design& design) {
  const Contract& contract = design.contract;
  std::size_t beats = 1;
  for (const Channel& input : design.binding.inputs) {
    beats = std::max(beats, beats_per_case(contract, input, contract.max_terms()));
  }
  return contract.multiplies ? 1.0 * contract.lanes() * contract.max_terms() / static_cast<double>(beats) : 0;
}

// One layer on one input, with everything that is known of it before the RTL runs.
struct LayerJob {
  LayerJob(const LayerFile& file, std::size_t input, std::size_t index, const Design& given, bool built_in)
      : input(input),
        index(index),
        layer(file.layer(input, index)),
        lowering(layer),
        reference(lowering),
        design(built_in ? engine_for(given, lowering, reference.sum_range) : given),
        fit(fit_layer(lowering, reference.sum_range, design.contract,
                      {design.binding.find(Result::raw) != nullptr, design.binding.find(Result::out) != nullptr})) {}

  const std::size_t input, index;
  const Layer layer;
  const Lowering lowering;
  const LayerReference reference;
  const Design design;
  const Fit fit;
};

class NetworkRunner {
 public:
  NetworkRunner(const LayerFile& file, const Design& design, const NetworkOptions& options)
      : file_(file), design_(design), options_(options), result_{file.provenance()} {}

  NetworkResult run(ResultsFolder& folder) && {
    const double start = seconds_now();
    bool going = true;
    for (std::size_t index = 0; index < file_.layer_count() && going; ++index) {
      LayerResult& row = result_.layers.emplace_back();
      for (std::size_t input = 0; input < result_.provenance.inputs.size() && going; ++input) {
        const LayerJob job(file_, input, index, design_, options_.built_in);
        if (!result_.design) result_.design = job.design;
        describe_layer(job, row);
        going = !job.fit.runs() || drive(job, row);
      }
    }
    result_.record.seconds = seconds_now() - start - build_seconds_;
    if (!result_.design) result_.design = design_;
    if (const auto& finding = result_.record.finding) {
      const Design& design = *result_.design;
      result_.failure =
          investigate(design, library_of(design), *finding, folder, {.wave = options_.wave, .seed = options_.run.seed});
      result_.failure->text = where_it_broke_ + " " + result_.failure->text;
    }
    return std::move(result_);
  }

 private:
  const ModelLibrary& library_of(const Design& design) {
    const auto [entry, is_new] = libraries_.try_emplace(design.overrides.parameters);
    if (is_new) {
      const double start = seconds_now();
      entry->second = build_model(design);
      build_seconds_ += seconds_now() - start;
    }
    return entry->second;
  }

  static void describe_layer(const LayerJob& job, LayerResult& row) {
    using enum LayerResult::Checked;
    const Layer& layer = job.layer;
    const LayerReference& reference = job.reference;
    row.name = layer.name, row.op = layer.op, row.key = layer.key, row.inexact = layer.inexact;
    row.checked = std::min(row.checked, job.fit.outputs ? outputs : job.fit.sums ? sums : nothing);
    if (row.obstacles.empty()) row.obstacles.insert(job.fit.obstacles.begin(), job.fit.obstacles.end());
    row.differences.insert(job.fit.differences.begin(), job.fit.differences.end());
    for (const auto& how : layer.conversions) row.recipes.emplace(recipe_names.at(static_cast<int>(how.recipe)));
    row.macs += job.lowering.macs();
    row.outputs += layer.y.size();
    row.native_changes += layer.native_changes;
    row.saturated_low += reference.saturated_low;
    row.saturated_high += reference.saturated_high;
    widen(row.pre_clip, reference.pre_clip);
    row.bits_seen = std::max(row.bits_seen, reference.sum_range.signed_bits());
    row.bits_needed = std::max(row.bits_needed, possible_sums(job.lowering).signed_bits());
    row.bits_present = job.design.contract[Key::acc].format.bits;
    if (reference.outputs == layer.y) return;
    for (std::int64_t index = 0; index < layer.y.size(); ++index)
      row.departed.add(layer.y[index], reference.outputs[index]);
  }

  // False if the design broke its protocol, after which nothing that it gives can be placed.
  bool drive(const LayerJob& job, LayerResult& row) {
    const std::size_t size = job.layer.y.size();
    const SharedValues sums(job.fit.sums ? size : 0), outputs(job.fit.outputs ? size : 0);
    const auto progress = [&](double share) {
      const auto inputs = static_cast<double>(result_.provenance.inputs.size());
      options_.progress(job.index, row.name, (static_cast<double>(job.input) + share) / inputs);
    };
    Tiling tiling(job.lowering, job.design.contract, job.fit, job.reference.sums);
    LayerDrive driven = drive_layer(job.design, library_of(job.design), tiling, options_.run,
                                    {sums.values(), outputs.values(), progress});

    const Tally& tally = driven.record.tally;
    row.raw += tally.raw;
    row.out += tally.out;
    row.cycles += driven.record.activity.working_cycles;
    row.peak_macs += peak_macs_per_cycle(job.design) * static_cast<double>(driven.record.activity.working_cycles);
    if (driven.record.finding && !result_.record.finding) keep_finding(job, driven);
    result_.record.add(tally, driven.record.activity, driven.record.profile);
    if (driven.complete) compare_with_runtime(job, sums.values(), outputs.values(), row);
    return driven.complete;
  }

  void compare_with_runtime(const LayerJob& job, std::span<const std::int64_t> sums,
                            std::span<const std::int64_t> outputs, LayerResult& row) {
    const Layer& layer = job.layer;
    const bool sums_only = outputs.empty() && !layer.conversions.empty();
    Tensor computed(sums_only ? Format{.bits = 64} : layer.y.type(), layer.y.shape());
    for (std::int64_t index = 0; index < layer.y.size(); ++index) {
      std::int64_t value = outputs.empty() ? sums[index] : outputs[index];
      computed.set(index, value);
      if (sums_only) {  // The reference stands in for the conversion.
        const auto& how = layer.conversions[index / job.lowering.y_channel_step() % layer.channels()];
        value = static_cast<std::int64_t>(convert<Int128>(value, how).out);
      }
      const bool overflowed = !sums.empty() && sums[index] != job.reference.sums[index];
      if (overflowed && result_.failed_layer.empty()) keep_difference(job, index, value, true);
      if (value == layer.y[index]) continue;
      ++row.runtime.mismatches;
      if (value == (layer.conversions.empty() ? job.reference.sums[index] : job.reference.outputs[index])) continue;
      row.changed.add(value, layer.y[index]);
      if (result_.failed_layer.empty()) {
        const Range& acc = job.design.contract[Key::acc].range;
        keep_difference(job, index, value, sums.empty() && !acc.contains(job.reference.sums[index]));
      }
    }
    row.runtime.compared += layer.y.size();
    const std::string input = job.input == 0 ? "" : fmt::format("#{}", job.input + 1);
    result_.outputs[layer.key + (sums_only ? ".raw" : "") + input] = std::move(computed);
  }

  // Records the place of the failure, and gives it in words.
  std::string blame(const LayerJob& job, std::optional<std::int64_t> output) {
    result_.design = job.design;
    result_.failed_layer = job.layer.name;
    result_.failed_position = output ? position_in(job.layer.y.shape(), *output) : "";
    const std::vector<std::string>& inputs = result_.provenance.inputs;
    return fmt::format("layer {}{}{}", job.layer.name, output ? ", at " + result_.failed_position : "",
                       inputs.size() > 1 ? fmt::format(" for the input {}", inputs[job.input]) : "");
  }

  // The RTL broke its own contract, which comes before any difference from the runtime.
  void keep_finding(const LayerJob& job, LayerDrive& driven) {
    result_.record.finding = std::move(driven.record.finding);
    result_.record.finding->case_number += result_.record.tally.cases;
    if (!driven.wrong) {
      where_it_broke_ = fmt::format("The run ended in {}.", blame(job, {}));
      return;
    }
    const WrongLane& wrong = *driven.wrong;
    const Domain& acc = job.design.contract[Key::acc];
    const Wide sum = wrong.result == "raw" ? wrong.expected : Wide{job.reference.sums[wrong.output]};
    const std::string overflow =
        acc.range.contains(sum) ? ""
                                : fmt::format(" The sum {} overflows the accumulator: it takes {} bits, and {} has {}.",
                                              sum, signed_bits(sum), acc.format.name(), acc.format.bits);
    where_it_broke_ = fmt::format("The first wrong value is in {}: {} is {}, expected {}.{}", blame(job, wrong.output),
                                  wrong.result, wrong.got, wrong.expected, overflow);
  }

  // The RTL does as its contract says, and that is not what the runtime does.
  void keep_difference(const LayerJob& job, std::int64_t index, std::int64_t value, bool overflowed) {
    const Domain& acc = job.design.contract[Key::acc];
    const std::int64_t sum = job.reference.sums[index];
    Failure failure{.stage = "output", .kind = job.fit.difference_kind};
    std::string cause = join(job.fit.differences, "; ");
    if (overflowed) {
      failure = {.stage = "raw", .kind = "acc_width"};
      cause = fmt::format("its {} accumulator overflows", acc.format.name());
    }
    failure.text = fmt::format(
        "The RTL meets its contract, but that is not the runtime's arithmetic: {}. It first shows in "
        "{}: the sum {} gives {}, and {} in {}.",
        cause, blame(job, index), sum, value, job.layer.y[index], result_.provenance.runtime);
    result_.failure = std::move(failure);
  }

  const LayerFile& file_;
  const Design& design_;
  const NetworkOptions& options_;
  NetworkResult result_;
  std::map<std::vector<std::string>, ModelLibrary> libraries_;  // By parameters.
  double build_seconds_ = 0;
  std::string where_it_broke_;
};

}  // namespace

void Differences::add(std::int64_t one, std::int64_t other) {
  const auto [least, greatest] = std::minmax(one, other);
  add({one == other ? 0U : 1U, static_cast<std::uint64_t>(greatest) - static_cast<std::uint64_t>(least)});
}

void Differences::add(const Differences& more) {
  count += more.count;
  largest = std::max(largest, more.largest);
}

NetworkResult run_network(const LayerFile& file, const Design& design, const NetworkOptions& options,
                          ResultsFolder& folder) {
  return NetworkRunner(file, design, options).run(folder);
}

}  // namespace bitexact
