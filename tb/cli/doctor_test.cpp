#include "tb/tests/support.hpp"

namespace bitexact::test {
namespace {

TEST_CASE("doctor passes where designs can be checked, and says how to get a missing tool") {
  const Workspace work;
  CHECK(work.run({"doctor"}).status == 0);

  const Run bare = work.run({"doctor"}, {"PATH=" + work.path().string()});
  CHECK(bare.status == 2);
  CHECK_THAT(bare.output, ContainsSubstring("MISSING  Verilator") && ContainsSubstring("apt-get install verilator"));

  CHECK_THAT(work.run({"doctor"}, {"CXX=false"}).output, ContainsSubstring("MISSING  compiler"));
  const std::string below_a_file = work.write("file", "") / "cache";
  CHECK_THAT(work.run({"doctor"}, {"BITEXACT_CACHE=" + below_a_file}).output, ContainsSubstring("MISSING  cache"));
}

}  // namespace
}  // namespace bitexact::test
