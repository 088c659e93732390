#include "tb/network/run/engine.hpp"

#include <set>

#include "tb/design/contract_table.hpp"
#include "tb/dut/elaborate.hpp"

namespace bitexact {
namespace {

// Every 8-bit layer runs on the engine as it is, uint8 moved down by 128, so that one build serves them all.
std::vector<std::string> parameters_for(const Layer& layer, const Range& sums, const Range& biases) {
  std::vector<std::string> parameters;
  const bool wide_data = layer.x.type().bits > 8 || (!layer.conversions.empty() && layer.y.type().bits > 8);
  if (wide_data) parameters = {"XWidth=16", "OutWidth=16"};
  if (layer.w.type().bits > 8) parameters.emplace_back("WWidth=16");
  const int bits = hull(sums, biases).signed_bits();
  if (wide_data || bits > 32) {
    for (const char* name : {"AccWidth", "BiasWidth"})
      parameters.push_back(fmt::format("{}={}", name, bits > 48 ? 64 : 48));
  }
  return parameters;
}

std::string recipes_of(const Layer& layer) {
  std::set<std::string_view> names;
  for (const auto& how : layer.conversions) names.insert(recipe_names.at(static_cast<int>(how.recipe)));
  return to_toml(names.size() == 1 ? Value(*names.begin()) : Value::list_of(names));
}

}  // namespace

Design engine_for(const Design& engine, const Lowering& lowering, const Range& sums) {
  const Layer& layer = lowering.layer();
  const auto [least_bias, greatest_bias] = std::ranges::minmax(layer.bias);
  const Range biases{least_bias, greatest_bias};
  const auto before_users = [](std::vector<std::string> ours, const std::vector<std::string>& users) {
    ours.insert(ours.end(), users.begin(), users.end());
    return ours;
  };

  DesignFile file = engine;
  Netlist netlist = engine.netlist;
  if (const auto parameters = parameters_for(layer, sums, biases); !parameters.empty()) {
    Overrides overrides = engine.overrides;
    overrides.parameters = before_users(parameters, overrides.parameters);
    file = read_design_file(engine.path, overrides);
    netlist = elaborate(file.sources);
  }

  const std::int64_t terms =
      std::clamp<std::int64_t>(lowering.longest_sum(), engine.contract.max_terms(), longest_sum(engine.contract));
  std::vector<std::string> settings{fmt::format("terms=[1, {}]", terms), "shift=uint$ShiftWidth"};
  // The design file's own bias keeps the reference in 64-bit integers, which is faster.
  if (!engine.contract[Key::bias].range.contains(biases)) settings.emplace_back("bias=int$BiasWidth");
  // A rounding that the user chose would have no effect under the runtime's recipe.
  const auto is_rounding = [](const std::string& text) { return trim(text.substr(0, text.find('='))) == "rounding"; };
  if (!layer.conversions.empty() && std::ranges::none_of(engine.overrides.contract, is_rounding)) {
    settings.push_back("recipe=" + recipes_of(layer));
  }
  file.overrides.contract = before_users(settings, engine.overrides.contract);
  return bind(std::move(file), std::move(netlist));
}

}  // namespace bitexact
