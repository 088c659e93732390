// Fitting and tiling, with the golden reference playing designs of many shapes.
#include "tb/network/tiling.hpp"

#include "golden/sums.hpp"
#include "tb/network/layer_file.hpp"
#include "tb/network/reference.hpp"
#include "tb/support/random.hpp"
#include "tb/tests/support.hpp"

namespace bitexact {
namespace {

LayerFile forms(const std::string& name) { return {test::in_repository("tb/network/testdata/" + name + ".npz"), name}; }

// An int8 design that can be set to do everything.
Contract full_contract() {
  Contract contract;
  contract.multiplies = true;
  contract.set_out(Format{.bits = 8});
  for (const Key key : {Key::x, Key::w, Key::x_zero, Key::w_zero, Key::zero_point, Key::clamp_min, Key::clamp_max}) {
    contract[key].set(Format{.bits = 8});
  }
  contract[Key::terms].set(Range{1, 100});
  contract[Key::bias].set(Format{});
  contract[Key::bias].per_column = true;
  contract[Key::multiplier].set(Range{0, INT32_MAX});
  contract[Key::shift].set(Range{0, 62});
  contract[Key::recipe].set_choices({0, 1, 2, 3, 4});
  return contract;
}

Contract drawn_contract(Random& random) {
  const auto below = [&](int count) { return static_cast<int>(random.next() % count); };
  Contract contract = full_contract();
  contract.rows = 1 + below(5);
  contract.cols = 1 + below(9);
  contract.multiplies = below(5) > 0;
  for (const Key key : {Key::w_zero, Key::multiplier, Key::shift}) contract[key].per_column = below(2) == 0;
  if (below(2) == 0) {
    for (const Key key : {Key::x, Key::x_zero}) contract[key].set(Format{.bits = 8, .is_signed = false});
  }
  if (below(3) == 0) contract[Key::x_zero].set(Range{});
  if (below(4) == 0) contract[Key::bias].set(Range{});
  if (below(2) == 0) {
    const int longest = 1 + below(40);
    contract[Key::terms].set(Range{below(2) == 0 ? longest : 1, longest});
  }
  if (!contract.multiplies) contract[Key::terms].set(Range{1, 1});
  return contract;
}

struct Played {
  std::vector<std::int64_t> sums, outputs;
  bool within_contract = true;
};

Played play(const Lowering& lowering, const LayerReference& reference, const Contract& contract, const Fit& fit) {
  Played played{std::vector<std::int64_t>(reference.sums.size()), std::vector<std::int64_t>(reference.sums.size())};
  Tiling tiling(lowering, contract, fit, reference.sums);
  Batch batch(contract, Host::int128);
  const std::vector<std::size_t> starts = tiling.batch_starts();
  for (std::size_t part = 0; part + 1 < starts.size(); ++part) {
    tiling.fill(batch, starts[part], starts[part + 1]);
    played.within_contract &= !first_misfit(contract, batch[0]) && !first_misfit(contract, batch[batch.size() - 1]);
    Column raw;
    raw_sums(batch, raw);
    Column out = raw;
    const ConversionView<Int128> conversions(batch);
    for (std::size_t lane = 0; lane < out.size(); ++lane) {
      Int128& value = out.as<Int128>()[lane];
      value = convert(value, conversions(lane / contract.lanes(), lane % contract.cols)).out;
    }
    tiling.add_sums(starts[part], raw, played.sums);
    tiling.set_outputs(starts[part], out, played.outputs);
  }
  return played;
}

TEST_CASE("tiles of any shape keep to the contract and add up to the runtime's outputs") {
  const LayerFile file = forms(GENERATE("optimized", "onnx"));
  Random random(5);
  int with_outputs = 0, with_sums_only = 0;
  for (std::size_t index = 0; index < file.layer_count(); ++index) {
    const Layer layer = file.layer(0, index);
    const Lowering lowering(layer);
    const LayerReference reference(lowering);
    std::vector<std::int64_t> runtime(layer.y.size());
    for (std::int64_t at = 0; at < layer.y.size(); ++at) runtime[at] = layer.y[at];
    for (int draw = 0; draw < 12 && layer.x.type().bits == 8; ++draw) {
      INFO(layer.name << ", draw " << draw);
      const Contract contract = drawn_contract(random);
      const Fit fit = fit_layer(lowering, reference.sum_range, contract, {});
      if (!fit.runs() && !contract.multiplies && layer.conversions.empty()) continue;
      REQUIRE(fit.runs());
      const Played played = play(lowering, reference, contract, fit);
      CHECK(played.within_contract);
      CHECK(played.sums == reference.sums);
      CHECK(fit.differences.empty());
      if (fit.outputs) CHECK(played.outputs == runtime);
      ++(fit.outputs ? with_outputs : with_sums_only);
    }
  }
  CHECK(with_outputs > 100);
  CHECK(with_sums_only > 30);
}

TEST_CASE("what a design lacks is named") {
  const LayerFile file = forms("reference");
  const auto fit_of = [&](std::size_t index, const Contract& contract, Observed observed = {}) {
    const Layer layer = file.layer(0, index);
    const Lowering lowering(layer);
    return fit_layer(lowering, LayerReference(lowering).sum_range, contract, observed);
  };
  constexpr std::size_t conv = 0;
  constexpr std::size_t dense_with_relu = 1;
  constexpr std::size_t uint8_conv = 4;
  constexpr std::size_t int16_conv = 8;
  Contract contract = full_contract();

  SECTION("operand types") {
    CHECK_THAT(join(fit_of(int16_conv, contract).obstacles), ContainsSubstring("x is int16"));
    contract[Key::w].set(Format{.bits = 3});
    CHECK_FALSE(fit_of(uint8_conv, contract).runs());
  }
  SECTION("a long sum is checked in passes, if sums can be seen") {
    contract[Key::terms].set(Range{1, 26});
    const Fit fit = fit_of(conv, contract);
    CHECK((fit.sums && !fit.outputs));
    CHECK(join(fit.obstacles) == "a sum has 27 terms, and the design takes 26");
    CHECK_FALSE(fit_of(conv, contract, {.raw = false}).runs());
  }
  SECTION("ReLU comes from a clamp or from relu") {
    contract[Key::clamp_min].set(Range{-128, -128});
    CHECK(fit_of(conv, contract).outputs);
    CHECK_THAT(join(fit_of(dense_with_relu, contract).obstacles), ContainsSubstring("outputs are limited to"));
    contract[Key::relu].set_choices({0, 1});
    CHECK(fit_of(dense_with_relu, contract).outputs);
  }
  SECTION("a short multiplier comes near a scale, and a shift alone does not") {
    contract[Key::multiplier].set(Range{0, 65535});
    CHECK(
        fit_of(conv, contract).differences.at("the design's multiplier and shift only come near the runtime's scale") ==
        Cause::scale);
    contract[Key::multiplier].set(Range{1, 1});
    CHECK_THAT(join(fit_of(conv, contract).obstacles), ContainsSubstring("a scale is"));
  }
  SECTION("another rounding is a difference, not an obstacle") {
    contract[Key::recipe].set_choices({static_cast<int>(Recipe::exact)});
    const Fit fit = fit_of(conv, contract);
    CHECK(fit.outputs);
    CHECK(fit.differences.size() == 1);
    CHECK(fit.differences.at("the design rounds by half_even and the runtime by double") == Cause::rounding);
  }
  SECTION("a conversion block must hold the sums") {
    contract.multiplies = false;
    contract[Key::acc].set(Format{.bits = 8});
    CHECK_THAT(join(fit_of(conv, contract).obstacles), ContainsSubstring("its sums are"));
  }
}

}  // namespace
}  // namespace bitexact
