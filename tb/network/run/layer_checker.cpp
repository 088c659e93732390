#include "tb/network/run/layer_checker.hpp"

#include "golden/width.hpp"
#include "tb/dut/synthesized.hpp"
#include "tb/network/run/drive.hpp"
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

// Whether some input takes a sum out of the design's accumulator. One that wraps just as the runtime's does is safe,
// and so is one that holds all that its own contract allows, since longer sums and larger biases are left to the host.
bool can_overflow(const Layer& layer, const LayerSetup& setup) {
  const Contract& contract = setup.design.contract;
  const Range& held = contract[Key::acc].range;
  if (held.contains(setup.possible_sums)) return false;
  if (!contract.multiplies) return !held.contains(layer.sum_type.range());
  const bool saturates = contract[Key::acc_overflow].choices.front() == static_cast<int>(AccOverflow::saturate);
  return !held.contains(sum_width(contract).sums) && (saturates || held != layer.sum_type.range());
}

LayerResult::Checked checked_by(const Fit& fit) {
  if (fit.outputs) return LayerResult::Checked::outputs;
  return fit.sums ? LayerResult::Checked::sums : LayerResult::Checked::nothing;
}

// One layer on one input. It is made with everything that is known before the RTL runs.
class LayerJob {
 public:
  LayerJob(const Lowering& lowering, const LayerSetup& setup, std::size_t input, NetworkResult& result)
      : layer_(lowering.layer()),
        lowering_(lowering),
        reference_(lowering),
        design_(setup.design),
        fit_(fit_layer(lowering, reference_.runtime_sum_range, design_.contract, observed_in(design_))),
        input_(input),
        result_(result) {
    describe(setup);
  }

  [[nodiscard]] bool runs() const { return fit_.runs(); }
  [[nodiscard]] const LayerResult& row() const { return row_; }

  // `text` is the design as it is simulated.
  std::optional<Tensor> drive(const Design& text, const ModelLibrary& library, const RunOptions& options,
                              const std::function<void(double)>& progress) {
    const SharedValues sums(fit_.sums ? layer_.y.size() : 0);
    const SharedValues outputs(fit_.outputs ? layer_.y.size() : 0);
    Tiling tiling(lowering_, text.contract, fit_, reference_.runtime_sums);
    LayerDrive driven = drive_layer(text, library, tiling, options,
                                    {.sums = sums.values(), .outputs = outputs.values(), .progress = progress});

    const Tally& tally = driven.record.tally;
    row_.raw = tally.raw;
    row_.out = tally.out;
    row_.cycles = driven.record.activity.working_cycles;
    row_.peak_macs = static_cast<std::uint64_t>(peak_macs_per_cycle(design_) * static_cast<double>(row_.cycles));
    if (driven.record.finding && !result_.record.finding) keep_finding(driven);
    result_.record.add(tally, driven.record.activity, driven.record.profile);
    if (!driven.complete) return std::nullopt;

    row_.macs_checked = design_.contract.multiplies ? row_.macs : 0;
    Tensor computed = layer_output(lowering_, sums.values(), outputs.values());
    compare_with_runtime(sums.values(), computed);
    const bool sums_only = row_.checked == LayerResult::Checked::sums && !layer_.conversions.empty();
    if (sums_only) {
      result_.outputs[output_key(layer_.key + ".raw", input_)] = {Format{.bits = 64}, layer_.y.shape(), sums.values()};
      row_.runtime = {};  // The conversion was the reference's, so the RTL gets no credit for it.
    } else {
      result_.outputs[output_key(layer_.key, input_)] = computed;
    }
    return computed;
  }

 private:
  void describe(const LayerSetup& setup) {
    row_ = {.name = layer_.name,
            .op = layer_.op,
            .key = layer_.key,
            .checked = checked_by(fit_),
            .obstacles = {fit_.obstacles.begin(), fit_.obstacles.end()},
            .differences = fit_.differences,
            .inexact = layer_.inexact,
            .computed_weights = !layer_.constant_weights,
            .macs = lowering_.macs(),
            .outputs = static_cast<std::uint64_t>(layer_.y.size()),
            .native_changes = static_cast<std::uint64_t>(layer_.native_changes),
            .saturated_low = reference_.saturated_low,
            .saturated_high = reference_.saturated_high,
            .wrapped = reference_.wrapped,
            .pre_clip = reference_.pre_clip,
            .histogram = reference_.histogram,
            .bits_seen = reference_.sum_range.signed_bits(),
            .bits_needed = setup.possible_sums.signed_bits(),
            .bits_present = design_.contract[Key::acc].format.bits,
            .can_overflow = fit_.runs() && can_overflow(layer_, setup)};
    if (row_.pre_clip) row_.limits = layer_.y.type().range();
    for (const auto& how : layer_.conversions) row_.recipes.emplace(recipe_names.at(static_cast<int>(how.recipe)));
    if (reference_.outputs == layer_.y) return;
    for (std::int64_t index = layer_.y.size(); index-- > 0;)
      row_.departed.add(layer_.y[index], reference_.outputs[index]);
  }

  // The design's accumulator holds this sum otherwise than the runtime's. `sums` are the design's, if it shows them.
  [[nodiscard]] bool sum_differs(std::span<const std::int64_t> sums, std::int64_t index) const {
    if (!sums.empty()) return sums[index] != reference_.runtime_sums[index];
    if (!design_.contract.multiplies) return false;
    const Domain& acc = design_.contract[Key::acc];
    const Wide sum = reference_.sums[index];
    return (acc.range.contains(sum) ? sum : acc.format.wrap(sum)) != Wide{reference_.runtime_sums[index]};
  }

  void compare_with_runtime(std::span<const std::int64_t> sums, const Tensor& computed) {
    const std::int64_t size = layer_.y.size();
    row_.runtime.compared = size;
    for (std::int64_t index = 0; index < size; ++index) {
      const std::int64_t value = computed[index];
      // A lost sum is a failure even where clipping hides it.
      const bool lost = !sums.empty() && sums[index] != reference_.sums[index] && sum_differs(sums, index);
      if (lost) keep_difference(index, value, true);
      if (value == layer_.y[index]) continue;
      ++row_.runtime.mismatches;
      if (value == reference_.outputs[index]) continue;
      const std::int64_t channel = index / lowering_.y_channel_step() % layer_.channels();
      const Cause cause = !fit_.outputs || sum_differs(sums, index) || fit_.differences.empty()
                              ? Cause::accumulator
                              : cause_of(layer_, fit_, channel, reference_.runtime_sums[index], value);
      row_.changed.add(value, layer_.y[index]);
      ++row_.changed_by.at(static_cast<int>(cause));
      keep_difference(index, value, cause == Cause::accumulator);
    }
  }

  // Records the place of the failure, and gives it in words.
  std::string blame(std::optional<std::int64_t> output) {
    result_.design = design_;
    result_.first_wrong = {.layer = layer_.name, .position = output ? position_in(layer_.y.shape(), *output) : ""};
    const std::vector<std::string>& inputs = result_.provenance.inputs;
    return fmt::format("layer {}{}{}", layer_.name, output ? ", at " + result_.first_wrong->position : "",
                       inputs.size() > 1 ? fmt::format(" for the input {}", inputs[input_]) : "");
  }

  [[nodiscard]] std::string overflow_text(const WrongLane& wrong) const {
    const Domain& acc = design_.contract[Key::acc];
    const Wide sum = wrong.result == Result::raw ? wrong.expected : Wide{reference_.sums[wrong.output]};
    if (acc.range.contains(sum) || !design_.contract.multiplies) return {};
    const std::string hint = acc.range == layer_.sum_type.range()
                                 ? " The runtime's own sum wraps there; if the design's does too, write acc_overflow "
                                   "= \"wrap\" in [contract]."
                                 : "";
    return fmt::format(" The sum {} overflows the accumulator: it takes {} bits, and {} has {}.{}", sum,
                       signed_bits(sum), acc.format.name(), acc.format.bits, hint);
  }

  // The RTL broke its own contract, which comes before any difference from the runtime.
  void keep_finding(LayerDrive& driven) {
    result_.record.finding = std::move(driven.record.finding);
    result_.record.finding->case_number += result_.record.tally.cases;
    const std::optional<WrongLane>& wrong = driven.wrong;
    const std::string place = blame(wrong ? std::optional(wrong->output) : std::nullopt);
    result_.first_wrong->text =
        wrong ? fmt::format("The first wrong value is in {}: {} is {}, expected {}.{}", place, name_of(wrong->result),
                            wrong->got, wrong->expected, overflow_text(*wrong))
              : fmt::format("The run ended in {}.", place);
  }

  // The RTL does as its contract says, and that is not what the runtime does.
  void keep_difference(std::int64_t index, std::int64_t value, bool overflowed) {
    if (result_.first_wrong) return;
    const std::string place = blame(index);
    result_.first_wrong->overflowed = overflowed;
    result_.first_wrong->text = fmt::format("It first shows in {}: the sum {} gives {}, and {} in {}.", place,
                                            reference_.sums[index], value, layer_.y[index], result_.provenance.runtime);
  }

  const Layer& layer_;
  const Lowering& lowering_;
  const LayerReference reference_;
  const Design& design_;
  const Fit fit_;
  const std::size_t input_;
  NetworkResult& result_;
  LayerResult row_;
};

}  // namespace

std::optional<Tensor> LayerChecker::check(const Layer& layer, std::size_t input, std::size_t index,
                                          NetworkResult& result) {
  const Lowering lowering(layer);
  const LayerSetup setup = setups_.of(lowering, index);
  if (!result.design) result.design = setup.design;
  LayerJob job(lowering, setup, input, result);
  std::optional<Tensor> output = layer.y;
  if (job.runs()) {
    const Built& text = built(setup.design);
    output = job.drive(text.design, text.library, options, progress);
  }
  result.layers.resize(std::max(result.layers.size(), index + 1));
  result.layers[index].add(job.row());
  return output;
}

const LayerChecker::Built& LayerChecker::built(const Design& design) {
  if (const auto found = built_.find(&design); found != built_.end()) return found->second;
  const double start = seconds_now();
  const Design text = simulation_.synthesized ? synthesized(design).design.value_or(design) : design;
  const std::vector<std::string>& parameters = design.overrides.parameters;
  if (!libraries_.contains(parameters)) libraries_[parameters] = build_model(text, simulation_.build);
  build_seconds += seconds_now() - start;
  return built_.emplace(&design, Built{.design = text, .library = libraries_[parameters]}).first->second;
}

}  // namespace bitexact
