#include "tb/network/run/engine.hpp"

#include "tb/design/contract_table.hpp"
#include "tb/dut/elaborate.hpp"
#include "tb/network/widths.hpp"

namespace bitexact {
namespace {

// Every 8-bit layer runs on the engine as it is, uint8 moved down by 128, so that one build serves them all.
std::vector<std::string> parameters_for(const EngineNeeds& needs) {
  std::vector<std::string> parameters;
  if (needs.wide_data) parameters = {"XWidth=16", "OutWidth=16"};
  if (needs.wide_weights) parameters.emplace_back("WWidth=16");
  const int bits = hull(needs.sums, needs.biases).signed_bits();
  if ((needs.wide_data || bits > 32) && !needs.wraps) {
    for (const char* name : {"AccWidth", "BiasWidth"})
      parameters.push_back(fmt::format("{}={}", name, bits > 48 ? 64 : 48));
  }
  return parameters;
}

std::vector<std::string> contract_keys_for(const EngineNeeds& needs, const Design& given) {
  const Contract& contract = given.contract;
  const std::int64_t terms = std::clamp<std::int64_t>(needs.terms, contract.max_terms(), longest_sum(contract));
  std::vector<std::string> keys{fmt::format("terms=[1, {}]", terms), "shift=uint$ShiftWidth"};
  // The design file's own bias keeps the reference in 64-bit integers, which is faster.
  if (!contract[Key::bias].range.contains(needs.biases)) keys.emplace_back("bias=int$BiasWidth");
  if (needs.wraps) keys.emplace_back("acc_overflow=wrap");
  // A rounding that the user chose would have no effect under the runtime's recipe.
  const auto is_rounding = [](const std::string& text) { return trim(text.substr(0, text.find('='))) == "rounding"; };
  if (needs.recipes.empty() || std::ranges::any_of(given.overrides.contract, is_rounding)) return keys;
  Value recipes = Value::list();
  for (const Recipe recipe : needs.recipes) recipes.push_back(recipe_names.at(static_cast<int>(recipe)));
  keys.push_back("recipe=" + to_toml(needs.recipes.size() == 1 ? recipes.items().front() : recipes));
  return keys;
}

std::vector<std::string> followed_by(std::vector<std::string> ours, const std::vector<std::string>& users) {
  ours.insert(ours.end(), users.begin(), users.end());
  return ours;
}

}  // namespace

// The design file takes a Q31 multiplier, a bias of 31 bits and a shift of 6, so only narrower ports change it.
Overrides engine_overrides(Overrides given) {
  std::map<std::string, Value> parameters;
  for (const std::string& text : given.parameters) {
    const Value value = parse_assignment("-P", text);
    parameters[value.key] = value;
  }
  std::vector<std::string> keys;
  for (const auto& [name, value] : parameters) {
    if (!value.is(Value::Kind::integer)) continue;
    const Wide number = value.integer();
    if (name == "MultiplierWidth" && number > 1 && number < 32)
      keys.push_back(fmt::format("multiplier=uint{}", number - 1));
    if (name == "AccSaturate" && number != 0) keys.emplace_back("acc_overflow=saturate");
    if (name == "BiasWidth" && number < 31) keys.emplace_back("bias=int$BiasWidth");
    if (name == "ShiftWidth" && number < 6) keys.emplace_back("shift=uint$ShiftWidth");
  }
  given.contract = followed_by(keys, given.contract);
  return given;
}

Design load_design_or_engine(const fs::path& path, const Overrides& overrides) {
  return path.empty() ? load_design(built_in_engine(), engine_overrides(overrides)) : load_design(path, overrides);
}

void EngineNeeds::add(const Lowering& lowering, const Range& possible_sums) {
  const Layer& layer = lowering.layer();
  wide_data |= layer.x.type().bits > 8 || (!layer.conversions.empty() && layer.y.type().bits > 8);
  wide_weights |= layer.w.type().bits > 8;
  wraps |= !layer.sum_type.range().contains(possible_sums);
  sums = hull(sums, possible_sums);
  const auto [least_bias, greatest_bias] = std::ranges::minmax(layer.bias);
  biases = hull(biases, {least_bias, greatest_bias});
  terms = std::max(terms, lowering.longest_sum());
  for (const Conversion<Int128>& how : layer.conversions) recipes.insert(how.recipe);
}

Observed observed_in(const Design& design) {
  return {.raw = design.binding.find(Result::raw) != nullptr, .out = design.binding.find(Result::out) != nullptr};
}

LayerSetup LayerSetups::of(const Lowering& lowering, std::size_t index) {
  if (!lowering.layer().constant_weights || !possible_sums_.contains(index))
    possible_sums_[index] = possible_sums(lowering);
  const Range& sums = possible_sums_[index];
  EngineNeeds needs;
  needs.add(lowering, sums);
  return {.design = design_for(needs), .possible_sums = sums};
}

const Design& LayerSetups::design_for(const EngineNeeds& needs) {
  if (!built_in_) return given_;
  const Words parameters = parameters_for(needs);
  const Words keys = contract_keys_for(needs, given_);
  if (const auto found = engines_.find({parameters, keys}); found != engines_.end()) return found->second;

  if (!parameters.empty() && !by_parameters_.contains(parameters)) {
    Overrides overrides = given_.overrides;
    overrides.parameters = followed_by(parameters, overrides.parameters);
    by_parameters_.emplace(parameters, load_design(given_.path, overrides));
  }
  const Design& built = parameters.empty() ? given_ : by_parameters_.at(parameters);
  DesignFile file = built;
  file.overrides.contract = followed_by(keys, given_.overrides.contract);
  return engines_.emplace(std::pair{parameters, keys}, bind(std::move(file), built.netlist)).first->second;
}

}  // namespace bitexact
