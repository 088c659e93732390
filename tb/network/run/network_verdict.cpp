#include "tb/network/run/network_verdict.hpp"

namespace bitexact {
namespace {

// Empty if every MAC layer was captured.
std::string left_out(const NetworkResult& result) {
  const std::size_t count = result.provenance.unchecked_mac_layers();
  return count == 0
             ? ""
             : fmt::format("{} of {} cannot be checked", count, counted(count + result.layers.size(), "MAC layer"));
}

// Empty if no input can overflow the accumulator.
std::string narrow_accumulator(const NetworkResult& result) {
  const auto worst = std::ranges::max_element(result.layers, {}, [](const LayerResult& layer) {
    return std::pair{layer.can_overflow, layer.bits_needed};
  });
  if (!worst->can_overflow) return {};
  return fmt::format("other inputs can overflow the {}-bit accumulator: layer {} needs {} bits", worst->bits_present,
                     worst->name, worst->bits_needed);
}

// Empty unless a longer input might overflow the accumulator before it does the runtime's int32.
std::string limited_length(const Provenance& provenance, const LayerResult& total) {
  const bool can_grow = !provenance.free_sums.empty() || !provenance.free_axes.value_or("").empty();
  if (!can_grow || !total.computed_weights || total.can_overflow || total.bits_present >= 32) return {};
  return fmt::format("{} bits are known to be enough only for {}", total.bits_present,
                     inputs_covered(provenance, true));
}

// No layer gave anything but what the runtime gave for the same operands.
bool layers_are_exact(const LayerResult& total) { return total.changed.count == 0 && total.departed.count == 0; }

std::string doubt_of(const NetworkResult& result, const NetworkOptions& options,
                     const std::optional<DesignSweep>& sweep) {
  const std::string& runtime = result.provenance.runtime;
  if (result.layers.empty()) return why_no_layers(result.provenance);
  if (std::string beyond = beyond_design(result); !beyond.empty()) return beyond;
  const auto departing = std::ranges::find_if_not(result.layers, &LayerResult::departure_explained);
  if (departing != result.layers.end()) {
    return fmt::format("the RTL equals the reference, but {} departs from its own recipe, first in layer {}", runtime,
                       departing->name);
  }
  if (result.end_to_end && result.end_to_end->finals.outputs == 0 && !result.first_wrong)
    return "the model gave no final output of numbers, so nothing was compared at its end";
  if (sweep && sweep->chosen().result != result.end_to_end) return "the RTL does not end as the sweep's reference did";
  if (result.end_to_end && result.end_to_end->finals.changed > 0 && !result.first_wrong &&
      layers_are_exact(result.total())) {
    return fmt::format("every layer is right, but {} ends otherwise when the operators between them run apart",
                       runtime);
  }
  if (const std::string narrow = narrow_accumulator(result); !narrow.empty() && result.provenance.inputs_are_random())
    return narrow + "; random inputs seldom come near that, so give real ones with --input";
  const std::string rest = left_out(result);
  if (rest.empty() || options.allow_unchecked) return {};
  return rest + "; the others are right, and --allow-unchecked lets that pass";
}

}  // namespace

Claim claim_of(const NetworkResult& result, const NetworkOptions& options, const std::optional<DesignSweep>& sweep) {
  Claim claim{.doubt = doubt_of(result, options, sweep)};
  if (!claim.doubt.empty()) return claim;
  const auto reserve = [&](bool applies, const std::string& text) {
    if (applies && !text.empty()) claim.reservations.push_back(text);
  };
  const LayerResult total = result.total();
  const std::uint64_t finals_changed = result.end_to_end ? result.end_to_end->finals.changed : 0;
  reserve(true, left_out(result));
  reserve(!result.design.value().contract.multiplies, "only conversions are checked, since the design forms no sums");
  reserve(total.pre_clip && total.out.compared == 0, "only sums are checked, since the design converts none");
  reserve(true, narrow_accumulator(result));
  reserve(true, limited_length(result.provenance, total));
  reserve(total.wrapped > 0, "the network relies on sums that wrap at 32 bits");
  reserve(total.changed.count > 0,
          fmt::format("this point changes {} and {}", counted(total.changed.count, "layer output"),
                      counted(finals_changed, "final output")));
  reserve(total.changed.count == 0 && finals_changed > 0,
          fmt::format("the runtime's own departures change {}", counted(finals_changed, "final output")));
  return claim;
}

std::string why_no_layers(const Provenance& provenance) {
  if (provenance.unchecked_mac_layers() == 0) return "the model has no convolution or matrix product to check";
  const bool in_float = std::ranges::all_of(provenance.unchecked, [](const UncheckedOperator& op) {
    return !op.is_mac_layer() || op.reason.find(" is float") != std::string::npos;
  });
  return in_float ? "the model's MAC layers run in float; quantize it to integers, activations included"
                  : "none of the model's MAC layers can be checked";
}

std::string beyond_design(const NetworkResult& result) {
  const auto count = std::ranges::count_if(result.layers, [](const auto& layer) { return !layer.obstacles.empty(); });
  return count == 0 ? ""
                    : fmt::format("the design cannot express {} of {}", count, counted(result.layers.size(), "layer"));
}

// The sums of a layer with constant weights are as long as those are. Computed ones can have any length.
std::string inputs_covered(const Provenance& provenance, bool computed_weights) {
  if (!computed_weights) return "any input";
  if (!provenance.free_sums.empty())
    return fmt::format("inputs that make the sums of {} no longer than here", join(provenance.free_sums));
  if (!provenance.free_axes) return "inputs of the captured shapes";
  return provenance.free_axes->empty() ? "any input" : "inputs no larger than " + *provenance.free_axes;
}

}  // namespace bitexact
