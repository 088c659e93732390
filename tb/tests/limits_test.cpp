// Input past the limits of docs/limits.md, and results that cannot be written.
#include "tb/tests/support.hpp"

namespace bitexact::test {
namespace {

std::string repeated(int count, const char* pattern) {
  std::string text;
  for (int i = 0; i < count; ++i) text += fmt::format(fmt::runtime(pattern), i);
  return text;
}

TEST_CASE("a file past a limit is refused with that limit") {
  const Workspace work;
  const auto refusal = [&](const char* command, const std::string& text) {
    const Run run = work.run({command, work.write("file", text)});
    CHECK(run.status == exit_bad_input);
    return run.output;
  };
  CHECK_THAT(refusal("check", std::string(2 * mebibyte, ' ')), ContainsSubstring("limit of 1 MiB"));
  CHECK_THAT(refusal("check", repeated(400000, "a.") + "a = 1"), ContainsSubstring("limit of 10000 dots"));
  CHECK_THAT(refusal("check", repeated(10000, "a.") + "a = 1"), ContainsSubstring("nested more than 32 deep"));
  CHECK_THAT(refusal("regress", repeated(5000, "key{} = 1\n")), ContainsSubstring("more than 4096 keys"));
  CHECK_THAT(refusal("replay", repeated(100000, "[") + repeated(100000, "]")),
             ContainsSubstring("file: error: values are nested more than 32 deep"));
}

TEST_CASE("results that cannot all be written are an error, and leave no verdict") {
  const Workspace work;
  const Words check{"check", in_repository("examples/audio_gain/design.toml"), "--cases", "10", "--out", "out"};
  REQUIRE(work.run(check).status == exit_pass);
  SECTION("the disk takes no more") {
    const Words limited{"sh", "-c", R"(trap '' XFSZ; ulimit -f 2; exec "$0" "$@")", program()};
    CHECK(run_command({.words = followed_by(limited, check), .folder = work.path()}).status == exit_bad_input);
  }
  SECTION("the last file is in the way") {
    work.write("out/report.html", "mine");
    CHECK(work.run(check).status == exit_bad_input);
    CHECK(read_file(work.path() / "out/report.html") == "mine");
  }
  CHECK(!fs::exists(work.path() / "out/result.json"));
  CHECK(!fs::exists(work.path() / "out/junit.xml"));
}

}  // namespace
}  // namespace bitexact::test
