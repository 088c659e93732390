#include "tb/network/provenance.hpp"

#include "tb/network/operators.hpp"

namespace bitexact {
namespace {

// Why an operator that was not captured stands in the way of a pass. Empty only if it is known to hold no MACs.
std::string reason_of(const Value& entry, const std::string& op, bool counted) {
  if (!entry.at("reason").text().empty()) return entry.at("reason").text();
  if (holds_no_macs(op)) return {};
  if (const Value* blocked = entry.find("blocked")) return fmt::format("{}: {}", op, printable_name(*blocked));
  if (const Value* inside = entry.find("inside"); inside != nullptr && is_control_flow(op)) {
    std::vector<std::string> suspects;
    for (const Value& inner : inside->items()) {
      if (!holds_no_macs(inner.text()) && !is_control_flow(inner.text())) suspects.push_back(printable_name(inner));
    }
    return suspects.empty() ? "" : fmt::format("{} has {} in a subgraph", op, join(suspects));
  }
  return op + (counted ? " keeps its sums to itself" : " is not known to be free of MACs");
}

}  // namespace

Provenance Provenance::from_manifest(const Value& manifest) {
  Provenance from{.model = manifest.at("model").text(),
                  .runtime = manifest.at("runtime").text(),
                  .runtime_version = manifest.at("runtime_version").text(),
                  .kernels = manifest.at("kernels").text()};
  if (const Value* options = manifest.find("options")) from.options = printable_name(*options);
  if (const Value* axes = manifest.find("free_axes")) from.free_axes = printable_name(*axes);
  if (const Value* layers = manifest.find("free_sums")) {
    for (const Value& name : layers->items()) from.free_sums.push_back(printable_name(name));
  }
  for (const Value& entry : manifest.at("unchecked").items()) {
    const std::string op = printable_name(entry.at("op"));
    const bool counted = entry.find("counted") != nullptr && entry.at("counted").boolean();
    from.unchecked.push_back({.name = printable_name(entry.at("name")),
                              .op = op,
                              .reason = reason_of(entry, op, counted),
                              .counted = counted});
  }
  for (const Value& run : manifest.at("runs").items()) from.inputs.push_back(printable_name(run.at("input")));
  return from;
}

void Provenance::add_run(const Value& run) {
  if (const Value* macs = run.find("other_macs")) other_macs += macs->integer(0, INT64_MAX);
  if (const Value* compared = run.find("default_setup")) {
    default_outputs += compared->at("outputs").integer(0, INT64_MAX);
    default_changed += compared->at("changed").integer(0, INT64_MAX);
  }
}

std::size_t Provenance::uncounted_mac_layers() const {
  return std::ranges::count_if(unchecked, [](const UncheckedOperator& op) { return op.is_mac_layer() && !op.counted; });
}

bool Provenance::inputs_are_random() const {
  return std::ranges::all_of(inputs,
                             [](const std::string& label) { return label.find("random (seed") != std::string::npos; });
}

std::string printable_name(const Value& name) {
  std::string text = name.text();
  std::ranges::replace_if(
      text, [](unsigned char byte) { return byte < ' ' || byte == 0x7f; }, '?');
  return text;
}

}  // namespace bitexact
