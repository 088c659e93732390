#include "tb/dut/units.hpp"

#include <algorithm>

#include "tb/tests/catch.hpp"

namespace bitexact {
namespace {

// Files that run once come first here, which the units must not follow.
std::vector<GeneratedFile> generated(int count, std::uintmax_t bytes) {
  std::vector<GeneratedFile> files;
  for (const bool runs_once : {true, false}) {
    for (int i = 0; i < count; ++i)
      files.push_back(
          {.name = (runs_once ? "cold" : "hot") + std::to_string(i), .bytes = bytes, .runs_once = runs_once});
  }
  return files;
}

}  // namespace

TEST_CASE("a small model is one unit, fully optimised unless it must not be") {
  for (const Optimisation wanted : {Optimisation::none, Optimisation::quick, Optimisation::full}) {
    const std::vector<Unit> units = plan_units(generated(4, 10'000), wanted, 8);
    REQUIRE(units.size() == 1);
    CHECK(units.front().level == (wanted == Optimisation::none ? wanted : Optimisation::full));
  }
}

TEST_CASE("each file of a large model is compiled once, and what runs once is not optimised") {
  const int jobs = GENERATE(1, 2, 16);
  const std::vector<Unit> units = plan_units(generated(100, 100'000), Optimisation::quick, jobs);
  CHECK(std::ssize(units) >= jobs);
  CHECK(units.front().level == Optimisation::quick);
  std::vector<std::string> names;
  for (const Unit& unit : units) {
    CHECK(unit.files.size() <= 64);  // Or the compiler's memory would grow with the design.
    for (const std::string& name : unit.files) {
      CHECK(unit.level == (name.starts_with("hot") ? Optimisation::quick : Optimisation::none));
      names.push_back(name);
    }
  }
  std::ranges::sort(names);
  CHECK(std::ranges::adjacent_find(names) == names.end());
  CHECK(names.size() == 200);
}

}  // namespace bitexact
