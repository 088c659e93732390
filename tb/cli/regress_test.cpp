// Suites of real designs, from the command line.
#include "tb/tests/support.hpp"

namespace bitexact::test {
namespace {

constexpr std::string_view halver_design = R"(
rtl = { top = "halver", sources = ["halver.sv"] }
contract = { acc = "int8", shift = 1, rounding = "floor", out = "int8" }
input = [{ acc = "a" }]
output = [{ latency = 0, out = "y" }]
)";

void write_halver(const Workspace& work, const std::string& folder, std::string_view expression) {
  work.write(folder + "/design.toml", halver_design);
  work.write(folder + "/halver.sv",
             fmt::format("module halver(input signed [7:0] a, output signed [7:0] y); assign y = {}; endmodule\n",
                         expression));
}

TEST_CASE("a wrong design fails its suite and both reports, and its case is kept until it is mended") {
  const Workspace work;
  write_halver(work, "project/a\"; rm <b>", "a / 2");
  work.write("project/corpus/README", "");
  work.write("project/suite.toml",
             "corpus = 'corpus'\n[[check]]\ndesign = 'a\"; rm <b>/design.toml'\nargs = ['--no-wave']");

  const Run failed = work.run_for_result({"regress", "project/suite.toml", "--keep-failures"});
  INFO(failed.output);
  CHECK(failed.status == 1);
  CHECK(failed.result.at("verdict").text() == "fail");
  CHECK_THAT(read_file(work.path() / "out/junit.xml"), ContainsSubstring("<failure"));
  CHECK_THAT(read_file(work.path() / "out/report.html"),
             ContainsSubstring("failed</span><span>check a\"; rm &lt;b&gt;"));

  fs::rename(work.path() / "project", work.path() / "moved");
  CHECK(work.run({"regress", "moved/suite.toml", "--filter", "corpus"}).status == 1);
  write_halver(work, "moved/a\"; rm <b>", "a >>> 1");
  const Run mended = work.run_for_result({"regress", "moved/suite.toml"});
  CHECK(mended.status == 0);
  CHECK_THAT(mended.output, ContainsSubstring("suite: 2 passed"));

  work.write("moved/suite.toml", "[[chekc]]");
  CHECK(work.run_for_result({"regress", "moved/suite.toml"}).status == 2);
  for (const char* name : {"result.json", "junit.xml", "report.html"}) CHECK(!fs::exists(work.path() / "out" / name));
}

TEST_CASE("a merge passes only with every shard") {
  const Workspace work;
  write_halver(work, "halver", "a >>> 1");
  work.write("suite.toml", "[[check]]\ndesign = 'halver/design.toml'\nseeds = 2\ncases = 10");
  for (const char* shard : {"1/3", "2/3", "3/3"})
    CHECK(work.run({"regress", "suite.toml", "--shard", shard}).status == 0);
  CHECK(work.run({"merge", "out/suite-1-of-3", "out/suite-2-of-3", "out/suite-3-of-3"}).status == 0);
  const Run partial = work.run({"merge", "out/suite-1-of-3", "out/suite-3-of-3"});
  CHECK(partial.status == 3);
  CHECK_THAT(partial.output, ContainsSubstring("Shard 2/3 is missing"));
  CHECK(work.run({"merge", "out/suite-1-of-3", "--out", "out/suite-1-of-3"}).status == 2);
}

TEST_CASE("wrong input takes the last pass out of the default folder") {
  const Workspace work;
  write_halver(work, "halver", "a >>> 1");
  work.write("suite.toml", "[[check]]\ndesign = 'halver/design.toml'\ncases = 10");
  const Words check{"check", "halver/design.toml", "--cases", "10"}, shard{"regress", "suite.toml", "--shard", "1/2"};
  REQUIRE(work.run(check).status == 0);
  REQUIRE(work.run(shard).status == 0);

  fs::remove(work.path() / "halver/halver.sv");
  CHECK(work.run(check).status == 2);
  CHECK_FALSE(fs::exists(work.path() / "out/halver/junit.xml"));
  work.write("suite.toml", "[[chekc]]");
  CHECK(work.run(shard).status == 2);
  CHECK(work.run({"merge", "out/suite-1-of-2"}).status == 2);
}

TEST_CASE("a report that bitexact did not write is left as it is") {
  const Workspace work;
  work.write("suite.toml", "[[check]]");
  const fs::path mine = work.write("out/report.html", "mine");
  CHECK(work.run_for_result({"regress", "suite.toml"}).status == 2);
  CHECK(read_file(mine) == "mine");
}

}  // namespace
}  // namespace bitexact::test
