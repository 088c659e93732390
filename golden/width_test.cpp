#include "golden/width.hpp"

#include "golden/case.hpp"
#include "golden/host.hpp"
#include "tb/tests/catch.hpp"

namespace bitexact {
namespace {

Contract int8_mac(int terms, int acc_bits) {
  Contract contract;
  contract.multiplies = true;
  contract[Key::x].set(Format{8});
  contract[Key::w].set(Format{8});
  contract[Key::terms].set(Range{terms, terms});
  contract[Key::acc].set(Format{acc_bits});
  return contract;
}

}  // namespace

TEST_CASE("widths of int8 sums") {
  struct Row {
    int terms, x_zero, bias, bound, bits, min, max, tight_bits;
  };
  const Range int8{-128, 127};
  for (const Row& row : std::vector<Row>{{27, 0, 0, 442368, 20, -438912, 442368, 20},
                                         {27, 0, 1000, 443368, 20, -437912, 443368, 20},
                                         {27, -128, 0, 881280, 21, -881280, 874395, 21},
                                         {32, 0, 0, 524288, 21, -520192, 524288, 21},
                                         {32, 0, -1, 524289, 21, -520193, 524287, 20}}) {
    const SumWidth width =
        sum_width({row.terms, row.terms}, int8 - Range{row.x_zero, row.x_zero}, int8, {row.bias, row.bias});
    CHECK(width.bound == row.bound);
    CHECK(width.bits() == row.bits);
    CHECK(width.sums == Range{row.min, row.max});
    CHECK(width.tight_bits() == row.tight_bits);
  }
  CHECK(sum_width({1, 1}, {0, 255}, int8, {}).bound == 255 * 128);
  CHECK(sums_with_weights(int8, std::vector<std::int64_t>{3, -2, 1}, 0) == Range{-766, 764});
}

TEST_CASE("27 terms of -128 * -128 need 20 bits") {
  const auto sum = [](int acc_bits, AccOverflow rule) {
    Contract contract = int8_mac(27, acc_bits);
    contract[Key::acc_overflow].set_choices({static_cast<int>(rule)});
    Case tile(contract);
    tile.x.assign(27, -128);
    tile.w.assign(27, -128);
    return raw_sum(contract, tile, 0, 0);
  };
  CHECK(sum(19, AccOverflow::never) == 442368);
  CHECK(sum(20, AccOverflow::wrap) == 442368);
  CHECK(sum(19, AccOverflow::wrap) == 442368 - 524288);
  CHECK(sum(19, AccOverflow::saturate) == 262143);
}

TEST_CASE("a saturating accumulator limits after each beat") {
  Contract contract = int8_mac(2, 8);
  contract[Key::acc_overflow].set_choices({static_cast<int>(AccOverflow::saturate)});
  Case tile(contract);
  tile.x = {100, -100};
  tile.w = {2, 1};
  CHECK(raw_sum(contract, tile, 0, 0) == 27);
  contract.terms_per_beat = 2;
  CHECK(raw_sum(contract, tile, 0, 0) == 100);
}

TEST_CASE("a host integer is used only as far as the bounds allow") {
  const auto host = [](int acc_bits, int multiplier_bits, int shift) {
    Contract contract;
    contract.set_out(Format{8});
    contract[Key::acc].set(Format{acc_bits});
    contract[Key::multiplier].set(Format{multiplier_bits});
    contract[Key::shift].set(Range{shift, shift});
    return host_for(contract);
  };
  CHECK(host(32, 32, 63) == Host::int64);
  CHECK(host(32, 32, 64) == Host::int128);
  CHECK(host(32, 32, -1) == Host::int128);
  CHECK(host(33, 32, 0) == Host::int128);
  CHECK(host(64, 64, 0) == Host::int128);
  CHECK(host(65, 64, 0) == Host::gmp);
}

TEST_CASE("types and numbers as text") {
  CHECK(Format::parse("uint12") == Format{12, false});
  for (const char* bad : {"int", "int0", "int-8", "int8x", "float32", "", "int99999999999"})
    CHECK_FALSE(Format::parse(bad));
  CHECK(Format{8}.wrap(200) == -56);
  CHECK(Format{8, false}.wrap(-1) == 255);
  CHECK(decimal(-17, 4) == "-1.0625");
  CHECK(decimal(1, 20, 3) == "0.000...");
  CHECK(Wide::parse("-0x10") == Wide{-16});
  CHECK(Wide{-(Int128{1} << 100)}.str() == "-1267650600228229401496703205376");
  CHECK(static_cast<Int128>(-power_of_two(100) - 5) == -(Int128{1} << 100) - 5);
}

}  // namespace bitexact
