// Expected values are worked by hand, never pasted from a run.
#include "golden/conversion.hpp"

#include "golden/scale.hpp"
#include "tb/tests/catch.hpp"

namespace bitexact {

TEST_CASE("round_shift follows each rule on both sides of zero") {
  constexpr std::array quarters{-11, -10, -9, -8, -6, -2, 2, 6, 8, 9, 10, 11};
  const std::vector<std::pair<Rounding, std::array<int, quarters.size()>>> rows{
      {Rounding::floor, {-3, -3, -3, -2, -2, -1, 0, 1, 2, 2, 2, 2}},
      {Rounding::ceil, {-2, -2, -2, -2, -1, 0, 1, 2, 2, 3, 3, 3}},
      {Rounding::trunc, {-2, -2, -2, -2, -1, 0, 0, 1, 2, 2, 2, 2}},
      {Rounding::odd, {-3, -3, -3, -2, -1, -1, 1, 1, 2, 3, 3, 3}},
      {Rounding::half_up, {-3, -2, -2, -2, -1, 0, 1, 2, 2, 2, 3, 3}},
      {Rounding::half_down, {-3, -3, -2, -2, -2, -1, 0, 1, 2, 2, 2, 3}},
      {Rounding::half_away, {-3, -3, -2, -2, -2, -1, 1, 2, 2, 2, 3, 3}},
      {Rounding::half_zero, {-3, -2, -2, -2, -1, 0, 0, 1, 2, 2, 2, 3}},
      {Rounding::half_even, {-3, -2, -2, -2, -2, 0, 0, 2, 2, 2, 2, 3}}};
  for (const auto& [rounding, expected] : rows) {
    for (std::size_t i = 0; i < quarters.size(); ++i) {
      INFO(rounding_names.at(static_cast<int>(rounding)) << " of " << quarters[i] << " / 4");
      CHECK(round_shift<Wide>(quarters[i], 2, rounding) == expected[i]);
      CHECK(round_shift<std::int64_t>(quarters[i], 2, rounding) == expected[i]);
      CHECK(round_shift(Wide{quarters[i]} << 200, 202, rounding) == expected[i]);
    }
    CHECK(round_shift<Wide>(-7, 0, rounding) == -7);
    CHECK(round_shift<Wide>(-7, -2, rounding) == -28);
  }
}

TEST_CASE("four fraction bits") {
  CHECK(round_shift<Wide>(24 * 4 + -8 * 32, 4, Rounding::half_even) == -10);
  CHECK(round_shift<Wide>(-17, 4, Rounding::floor) == -2);
  CHECK(round_shift<Wide>(-17, 4, Rounding::trunc) == -1);
  CHECK(round_shift<Wide>(-17, 4, Rounding::half_even) == -1);
  CHECK(round_shift<Wide>(-24, 4, Rounding::half_even) == -2);
  CHECK(round_shift<Wide>(-40, 4, Rounding::half_even) == -2);
  // Two products of a half each round to 0, and their sum to 1.
  CHECK(round_shift<Wide>(8, 4, Rounding::half_even) * 2 == 0);
  CHECK(round_shift<Wide>(8 + 8, 4, Rounding::half_even) == 1);
}

TEST_CASE("the recipes differ where they should") {
  struct Row {
    Wide acc, multiplier;
    int shift;
    std::array<int, recipe_names.size()> expected;  // exact with half_even, single, double, double_up, float32
  };
  const Wide half = power_of_two(30);
  for (const Row& row : std::vector<Row>{{1, half, 32, {0, 0, 1, 1, 0}},
                                         {1, half, 33, {0, 0, 0, 0, 0}},
                                         {5, half, 31, {2, 3, 3, 3, 2}},
                                         {-1, half, 31, {0, 0, 0, 0, 0}},
                                         {-3, half, 32, {-1, -1, -1, 0, -1}},
                                         {-6, half, 32, {-2, -1, -2, -1, -2}},
                                         {power_of_two(24) + 1, half, 55, {1, 1, 1, 1, 0}},
                                         {3, 11184811, 26, {1, 1, 1, 1, 0}},
                                         {7984, 1583594044, 40, {11, 11, 12, 12, 11}}}) {
    for (std::size_t recipe = 0; recipe < recipe_names.size(); ++recipe) {
      INFO(recipe_names[recipe] << " of " << row.acc << " * " << row.multiplier << " / 2^" << row.shift);
      CHECK(rescale(row.acc, {row.multiplier, row.shift, static_cast<Recipe>(recipe)}) == row.expected[recipe]);
    }
  }
}

TEST_CASE("the zero point comes after the rounding, and the limits after that") {
  const Conversion<> to_uint8{.shift = 1, .zero_point = 128, .out_min = 0, .out_max = 255};
  CHECK(convert<Wide>(9, to_uint8).out == 132);
  CHECK(convert<Wide>(11, to_uint8).out == 134);
  CHECK(convert<Wide>(-3, to_uint8).out == 126);
  CHECK(convert<Wide>(5, {.shift = 1, .zero_point = 3}).out == 5);
  CHECK(convert<Wide>(300, {.shift = 1}).out == 127);
  CHECK(convert<Wide>(300, {.shift = 1}).pre_clip == 150);
  CHECK(convert<Wide>(300, {.shift = 1}).saturated());
  CHECK(convert<Wide>(-300, {.shift = 1}).out == -128);
  CHECK(convert<Wide>(-20, {.zero_point = -100, .relu = true}).out == -100);
  CHECK(convert<Wide>(-5, {.relu = true, .out_min = 0, .out_max = 255, .overflow = Overflow::wrap}).out == 0);
  CHECK(convert<Wide>(0, {.zero_point = 50, .relu = true, .clamp_max = 10}).out == 10);
}

TEST_CASE("overflow rules") {
  const auto out = [](int value, Overflow rule) { return convert<Wide>(value, {.overflow = rule}).out; };
  CHECK(out(130, Overflow::saturate) == 127);
  CHECK(out(130, Overflow::wrap) == -126);
  CHECK(out(-130, Overflow::saturate) == -128);
  CHECK(out(-130, Overflow::wrap) == 126);
  CHECK(out(-128, Overflow::saturate_symmetric) == -127);
  CHECK(convert<Wide>(-1, {.out_min = 0, .out_max = 255, .overflow = Overflow::saturate_symmetric}).out == 0);
  // A clamp at the type's own limit leaves wrapping alone; any other comes first.
  CHECK(convert<Wide>(130, {.clamp_min = -100, .overflow = Overflow::wrap}).out == -126);
  CHECK(convert<Wide>(-130, {.clamp_min = -100, .overflow = Overflow::wrap}).out == -100);
}

TEST_CASE("negating the most negative value does not overflow") {
  const Wide least = -power_of_two(127);
  CHECK(convert(least, {.multiplier = -1}).pre_clip == power_of_two(127));
  CHECK(convert(least, {.multiplier = -1}).out == 127);
}

TEST_CASE("real scales become a multiplier and a shift") {
  CHECK(to_q31(Scale::of(0.1)) == Scale{1717986918, 34});
  CHECK(reduce_to_q15(to_q31(Scale::of(0.1))) == Scale{26214, 18});
  CHECK(to_q31(Scale::of(0.5)) == Scale{power_of_two(30), 31});
  CHECK(to_q31(Scale::of(1 - 0x1p-40)) == Scale{power_of_two(30), 30});
  CHECK(to_q31(Scale::of(0x1p-32)) == Scale{power_of_two(30), 62});
  CHECK(to_q31(Scale::of(0x1p-33)) == Scale{0, 31});
  CHECK(to_q31(Scale::of(0)) == Scale{0, 31});
  CHECK(reduce_to_q15({power_of_two(31) - 1, 31}) == Scale{32767, 15});
  CHECK(to_float32(Scale::of(0.75)) == Scale{3 << 22, 24});
}

TEST_CASE("it matters where the product of the scales is rounded") {
  const auto scaled = [](ScaleFormula formula) {
    const Scale scale = to_q31(real_scale(0.27F, 0.029F, 0.2F, formula));
    return rescale<Wide>(625, {scale.multiplier, scale.shift, Recipe::double_away});
  };
  CHECK(scaled(ScaleFormula::float64) == 24);
  CHECK(scaled(ScaleFormula::float32_product) == 25);
}

TEST_CASE("scale formulas in integers equal the host's floating point") {
  for (int i = 1; i < 500; ++i) {
    const float x = 0.37F / static_cast<float>(i), w = 0.0011F * static_cast<float>(i % 37 + 1),
                y = 0.3F + 0.013F * static_cast<float>(i);
    const float product = x * w, reciprocal = 1 / y;
    CHECK(real_scale(x, w, y, ScaleFormula::float64) == Scale::of(double{x} * w / y));
    CHECK(real_scale(x, w, y, ScaleFormula::float32_product) == Scale::of(double{product} / y));
    CHECK(real_scale(x, w, y, ScaleFormula::float32) == to_float32(Scale::of(product / y)));
    CHECK(real_scale(x, w, y, ScaleFormula::float32_reciprocal) == to_float32(Scale::of(product * reciprocal)));
  }
}

}  // namespace bitexact
