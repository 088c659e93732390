#include "tb/vectors/vectors.hpp"

#include "tb/tests/catch.hpp"

namespace bitexact {
namespace {

// The acc of each row that is read. In `text`, @ stands for the other headings and $ for their cells.
std::vector<int> sums_in(const std::string& text) {
  const std::string headed = replace_all(text, "@", "multiplier,shift,zero_point,qmin,qmax,recipe,rounding,overflow");
  std::vector<int> sums;
  parse_vectors(
      replace_all(headed, "$", "1,1,0,-128,127,exact,floor,saturate"), "rows.csv", [](const Cells&) {},
      [&](const Cells&, const VectorRow& row) { sums.push_back(static_cast<int>(row.acc)); });
  return sums;
}

TEST_CASE("a comment is skipped, and a row whose name starts with # is not") {
  CHECK(sums_in("acc,@\n# a note, with a comma\n1,$\n#2,$\n3,$\n") == std::vector{1, 3});
  CHECK(sums_in("id,acc,@\n# a note, with a comma\n#1,1,$\n# padded,,,,,,,,,\nb,2,$\n") == std::vector{1, 2});
  CHECK_THROWS_WITH(sums_in("acc,@\n#N/A,$\n"), ContainsSubstring("acc is '#N/A'"));
}

TEST_CASE("a misspelt 'expected' is refused, and another column that starts like it is not") {
  for (const std::string heading : {"epxected", "xpected", "Expected Out", "out_expected", "exp"}) {
    INFO(heading);
    CHECK_THROWS_WITH(sums_in("acc,@," + heading + "\n1,$,0\n"), ContainsSubstring("no column 'expected'"));
  }
  CHECK(sums_in("acc,@,exponent,experiment\n7,$,3,a\n") == std::vector{7});
}

}  // namespace
}  // namespace bitexact
