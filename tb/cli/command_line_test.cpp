// Arguments, as a shell hands them over.
#include "tb/tests/support.hpp"

namespace bitexact::test {
namespace {

TEST_CASE("an empty argument is refused, and never stands for the default") {
  const Workspace work;
  const std::string model = in_repository("examples/network/shapes.npz");
  for (const auto& [words, message] : {std::pair{Words{"check", ""}, "DESIGN.toml is empty"},
                                       {{"check", "--vectors", ""}, "--vectors is empty"},
                                       {{"model", model, "--design", ""}, "--design is empty"}}) {
    const Run run = work.run(words);
    CHECK(run.status == exit_bad_input);
    CHECK_THAT(run.output, ContainsSubstring(message));
  }
}

}  // namespace
}  // namespace bitexact::test
