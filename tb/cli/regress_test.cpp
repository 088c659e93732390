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

TEST_CASE("no kind of error leaves an earlier pass") {
  const Workspace work;
  const Words check{"check", "halver/design.toml", "--cases", "10"};
  const auto with = [](Words words, const Words& more) {
    words.insert(words.end(), more.begin(), more.end());
    return words;
  };
  const auto pass = [&](const Words& words) {
    write_halver(work, "halver", "a >>> 1");
    REQUIRE(work.run(words).status == exit_pass);
  };
  const auto has_verdict = [&](const fs::path& folder) {
    return std::ranges::any_of(Words{"result.json", "junit.xml", "report.html"},
                               [&](const std::string& name) { return fs::exists(work.path() / folder / name); });
  };
  for (const Words& wrong : {Words{"--sed", "3"}, {"--seed", "x"}, {"--seed"}, {"-P", "Nothing=1"}}) {
    INFO(join(wrong));
    for (const Words& out : {Words{}, {"--out", "mine"}}) {
      pass(with(check, out));
      CHECK(work.run(with(with(check, out), wrong)).status == exit_bad_input);
      CHECK_FALSE(has_verdict(out.empty() ? "out/halver" : "mine"));
    }
  }
  for (const char* broken : {"[rtl", "", "[rtl]\ntop = 'other'"}) {
    INFO(broken);
    pass(check);
    work.write("halver/design.toml", broken);
    CHECK(work.run(check).status == exit_bad_input);
    CHECK_FALSE(has_verdict("out/halver"));
  }
  for (const char* full : {R"(trap "" XFSZ; ulimit -f 0; exec "$@")", R"(exec "$@" >/dev/full)"}) {
    INFO(full);
    pass(check);
    CHECK(run_command({with({"sh", "-c", full, "sh", program()}, check), work.path()}).status == exit_bad_input);
    CHECK_FALSE(has_verdict("out/halver"));
  }

  pass(check);
  CHECK(work.run({"check", "another.toml"}).status == exit_bad_input);
  CHECK(work.run({"prove", "halver/design.toml", "--sed"}).status == exit_bad_input);
  CHECK(has_verdict("out/halver"));

  work.write("suite.toml", "[[check]]\ndesign = 'halver/design.toml'\ncases = 10");
  pass({"regress", "suite.toml"});
  pass({"merge", "out/suite"});
  CHECK(work.run({"merge", "out/suite", "--jsno"}).status == exit_bad_input);
  CHECK_FALSE(has_verdict("out/merged"));
  CHECK(work.run({"merge", "out/suite", "--out", "out/suite"}).status == exit_bad_input);
  CHECK(has_verdict("out/suite"));
  CHECK(work.run({"regress", "suite.toml", "--jobs", "0"}).status == exit_bad_input);
  CHECK_FALSE(has_verdict("out/suite"));
  CHECK_FALSE(has_verdict(fs::directory_iterator(work.path() / "out/suite/runs")->path()));
}

TEST_CASE("shards merge only if their checkouts have the same content") {
  const Workspace work;
  for (const std::string checkout : {"one", "two"}) {
    write_halver(work, checkout + "/halver", "a >>> \n`include \"shift.vh\"\n");
    work.write(checkout + "/halver/shift.vh", "1\n");
    work.write(checkout + "/suite.toml", "[[check]]\ndesign = 'halver/design.toml'\ncases = 10");
  }
  REQUIRE(work.run({"regress", "one/suite.toml", "--shard", "1/2", "--out", "1"}).status == exit_pass);
  const auto merge_with_second = [&] {
    REQUIRE(work.run({"regress", "two/suite.toml", "--shard", "2/2", "--out", "2"}).status == exit_pass);
    return work.run({"merge", "1", "2"});
  };
  CHECK(merge_with_second().status == exit_pass);
  work.write("two/halver/shift.vh", "2\n");
  const Run mixed = merge_with_second();
  CHECK(mixed.status == exit_bad_input);
  CHECK_THAT(mixed.output, ContainsSubstring("other sources for 'check halver'"));

  work.write("2/result.json", replace_all(read_file(work.path() / "2/result.json"), "\"sources\"", "\"unknown\""));
  CHECK(work.run({"merge", "1", "2"}).status == exit_pass);  // As a result from before that key.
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
