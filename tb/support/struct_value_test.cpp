#include "tb/support/struct_value.hpp"

#include <map>
#include <set>

#include "tb/tests/catch.hpp"

namespace bitexact {
namespace {

enum class Shade { light, dark };
constexpr std::array<std::string_view, 2> enum_names(Shade) { return {"light", "dark"}; }

struct Swatch {
  Shade shade = Shade::light;
  std::string note;
  std::optional<Range> span;
  std::uint64_t count = 7;
  BITEXACT_MEMBERS(shade, note, span, count)
};

struct Palette : Swatch {
  std::string file;
  std::vector<Swatch> swatches;
  std::map<int, std::set<std::string>> names;
  std::optional<std::vector<double>> weights;

  using Base = Swatch;
  static constexpr bool omits_empty = true;
  static constexpr std::array renamed{Renamed{.member = "file", .key = "case"}};
  BITEXACT_SOME_MEMBERS(file, swatches, names, weights)
};

TEST_CASE("a struct is written by the names of its members, and comes back whole") {
  const std::string text =
      R"({"shade":"dark","note":"n","span":{"min":-1,"max":"18446744073709551616"},"count":"18446744073709551615",)"
      R"("case":"f","swatches":[{"shade":"light","note":"","count":1}],"names":[[-2,["a","b"]]],"weights":[0.5]})";
  const auto palette = from_value<Palette>(parse_json(text, "text"));
  CHECK(palette.shade == Shade::dark);
  CHECK(palette.span.value().max == power_of_two(64));
  CHECK(palette.count == UINT64_MAX);
  CHECK(palette.file == "f");
  CHECK(palette.names.at(-2).contains("b"));
  CHECK(to_json(to_value(palette), -1) == text);
}

TEST_CASE("what a struct lacks is left out, and what a table lacks keeps its default") {
  auto palette = from_value<Palette>(parse_json(R"({"note": null, "newer": 1})", "text"));
  CHECK(to_json(to_value(palette), -1) == R"({"shade":"light","note":"","count":7})");
  palette.weights.emplace();
  CHECK(to_json(to_value(palette), -1) == R"({"shade":"light","note":"","count":7,"weights":[]})");
}

TEST_CASE("a member of the wrong kind is refused") {
  for (const char* text : {R"({"shade": "pink"})", R"({"count": "many"})", R"({"names": [[1]]})", "[]"})
    CHECK_THROWS_AS(from_value<Palette>(parse_json(text, "text")), InputError);
}

}  // namespace
}  // namespace bitexact
