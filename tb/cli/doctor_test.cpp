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

TEST_CASE("doctor does not advise installing again a Verilator that is too old") {
  const Workspace work;
  const Run run = work.run({"doctor"}, {work.intercept_verilator("echo Verilator 4.038 2020-07-11; exit")});
  CHECK(run.status == 2);
  CHECK_THAT(run.output, ContainsSubstring("conda-forge verilator") && !ContainsSubstring("apt-get install verilator"));
}

TEST_CASE("doctor takes a Yosys on PATH only if it has the slang front end") {
  const Workspace work;
  const auto [help, found] = GENERATE(table<std::string, std::string>({
      {"read_slang --no-implicit-memories", "ok       Yosys      Yosys 9.9"},
      {"No such command or cell type: read_slang", "missing  Yosys      no Yosys on PATH has read_slang"},
  }));
  work.write_script("yosys", "echo ' Yosys 9.9 (mock)'; echo " + help);
  const Run run =
      work.run({"doctor"}, {"PATH=" + work.path().string(), "BITEXACT_CACHE=" + (work.path() / "cache").string()});
  CHECK_THAT(run.output, ContainsSubstring(found));
}

}  // namespace
}  // namespace bitexact::test
