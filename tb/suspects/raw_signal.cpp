#include "tb/suspects/raw_signal.hpp"

#include "tb/formula/operator.hpp"
#include "tb/support/text.hpp"

namespace bitexact {
namespace {

// The slices of all lanes, in the order of the matched one's number: side by side in its variable, or one in each
// instance of its declaration. None if the match does not lie where such a layout puts it.
std::vector<Slice> slices_of_lanes(const FlatDesign& flat, const Slice& slice, int lane, int lanes) {
  const Variable& variable = flat.variables[slice.variable];
  std::vector<Slice> slices;
  if (lanes == 1) return {slice};
  if (variable.bits == lanes * slice.bits) {
    for (int low = 0; low < variable.bits; low += slice.bits) {
      slices.push_back({.variable = slice.variable,
                        .element = low / variable.element_bits,
                        .low = low % variable.element_bits,
                        .bits = slice.bits});
    }
  } else {
    for (int id = 0; id < std::ssize(flat.variables); ++id) {
      if (flat.variables[id].origin == variable.origin)
        slices.push_back({.variable = id, .element = slice.element, .low = slice.low, .bits = slice.bits});
    }
  }
  return std::ssize(slices) == lanes && slices[lane] == slice ? slices : std::vector<Slice>();
}

// The value of `raw` in a design file; empty if the other lanes were not found, or are too many to list.
std::string raw_field(const Contract& contract, const FlatDesign& flat, const Slice& slice, const Mismatch& lane) {
  constexpr std::size_t most_listed = 16;
  const Axes axes = contract.formula->find(Result::raw)->axes;
  const std::vector<Slice> slices =
      slices_of_lanes(flat, slice, static_cast<int>(contract.position(axes, lane.row, lane.col)),
                      static_cast<int>(contract.width(axes)));
  const auto quoted = [&](const Slice& one) { return fmt::format("\"{}\"", name_of(flat, one)); };
  if (slices.size() <= 1) return slices.empty() ? "" : quoted(slice);
  std::vector<std::string> ports, lanes;
  if (slices.front().variable == slices.back().variable) {
    const std::string element =
        name_of(flat, {.variable = slice.variable, .bits = flat.variables[slice.variable].element_bits});
    ports = {fmt::format("\"{}\"", element.substr(0, element.find('[', element.rfind('.') + 1)))};
  } else {
    std::ranges::transform(slices, std::back_inserter(ports), quoted);
  }
  if (axes.row && contract.rows > 1) lanes.emplace_back("row");
  if (axes.col && contract.cols > 1) lanes.emplace_back("col");
  if (ports.size() > most_listed) return {};
  return fmt::format("{{ port = {}, lanes = \"{}\" }}", ports.size() == 1 ? ports[0] : "[" + join(ports) + "]",
                     join(lanes, " "));
}

int bits_needed(const Formula& formula, const Match& match) {
  return Format::narrowest_for(match.landmark.range(formula)).bits;
}

std::string advice_on_raw(const Design& design, const FlatDesign& flat, const Match& match, const Mismatch& lane) {
  const int needed = bits_needed(*design.contract.formula, match);
  if (match.slice.bits < needed)
    return fmt::format("It has {}, and the sums need {}.", counted(match.slice.bits, "bit"), needed);
  const std::string field = raw_field(design.contract, flat, match.slice, lane);
  if (field.empty() || !match.lead || !design.binding.adapters.empty()) return "Bind it as raw to have it checked.";
  const Field& result = *design.binding.find(lane.result);
  const Channel& output = *std::ranges::find_if(design.binding.outputs, [&](const Channel& channel) {
    return std::ranges::count(channel.fields, result.name, &Field::name) > 0;
  });
  const bool is_one_beat = beats_per_case(design.contract, output, 1) == 1 && result.longest_delay() == 0;
  if (is_one_beat && *match.lead == 0)
    return fmt::format("To have it checked, add to the [[output]] of {}: raw = {}", result.name, field);
  if (is_one_beat && output.latency && *output.latency >= *match.lead)
    return fmt::format("To have it checked, add an [[output]] with latency = {} and raw = {}",
                       *output.latency - *match.lead, field);
  return fmt::format("To have it checked, add an [[output]] with the valid and ready of its stage, and raw = {}",
                     field);
}

}  // namespace

std::optional<RawSignal> find_raw(const Design& design, const FlatDesign& flat, const Matches& matches,
                                  const Mismatch& lane) {
  const Formula& formula = *design.contract.formula;
  const Line* raw = formula.find(Result::raw);
  if (raw == nullptr || design.binding.find(Result::raw) != nullptr || lane.is_raw_stage ||
      is_a(formula[formula[raw->node].operands[0]], OpKind::input))
    return std::nullopt;
  for (const bool is_right : {true, false}) {
    // The nearest in time to the result.
    const Match* best = nullptr;
    for (const Match& match : is_right ? matches.right : matches.wrong) {
      if (match.landmark.node != raw->node || match.landmark.form != Landmark::Form::value || match.places != 0)
        continue;
      // It may be right only because the traced sums were small.
      if (is_right && match.slice.bits < bits_needed(formula, match)) continue;
      if (best == nullptr || match.lead.value_or(INT32_MAX) < best->lead.value_or(INT32_MAX)) best = &match;
    }
    if (best == nullptr) continue;
    const char* holds = is_right ? "the right sum" : "a wrong sum, from which the outputs follow as the contract says";
    return RawSignal{.is_right = is_right,
                     .says = fmt::format("{} holds {}. {}", name_of(flat, best->slice), holds,
                                         advice_on_raw(design, flat, *best, lane))};
  }
  return std::nullopt;
}

}  // namespace bitexact
