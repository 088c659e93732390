// An installation, used as docs/install.md says.
#include "tb/tests/support.hpp"

namespace bitexact::test {
namespace {

std::string succeed(const Words& words, const Words& environment = {}) {
  const Finished run = run_command({.words = words, .environment = environment});
  INFO(join(words, " ") << "\n" << run.output);
  REQUIRE(run.status == 0);
  return run.output;
}

TEST_CASE("an installation checks designs, and serves another CMake project") {
  const Workspace work;
  const fs::path prefix = work.path() / "a prefix", build = work.path() / "build";
  const std::string cache = "BITEXACT_CACHE=" + cache_folder().string();
  succeed({"cmake", "--install", program().parent_path(), "--prefix", prefix});
  CHECK_THAT(succeed({prefix / "bin/bitexact", "doctor"}, {cache}), ContainsSubstring(prefix / "share/bitexact"));
  CHECK(read_file(prefix / "share/man/man1/bitexact.1").starts_with(".TH BITEXACT 1"));
  CHECK(fs::exists(prefix / "share/doc/bitexact/docs/../examples/README.md"));

  const Words configure{"cmake",
                        "-G",
                        "Ninja",
                        "-S",
                        in_repository("tb/tests/consumer"),
                        "-DCMAKE_PREFIX_PATH=" + prefix.string(),
                        std::string("-DCMAKE_CXX_FLAGS=") + BITEXACT_CXX_FLAGS,
                        "-DDESIGN=" + (prefix / "share/bitexact/examples/audio_gain/design.toml").string(),
                        "-B"};
  succeed(followed_by(configure, {build}));
  succeed({"cmake", "--build", build});
  CHECK(succeed({build / "consumer"}) == "134");
  succeed({"ctest", "--test-dir", build, "-R", "right", "--no-tests=error", "--output-on-failure"}, {cache});
  CHECK(run_command({.words = {"ctest", "--test-dir", build, "-R", "wrong"}, .environment = {cache}}).status != 0);
  CHECK(read_json(build / "bitexact-out/wrong/result.json").at("verdict").text() == "fail");

  succeed(followed_by(configure, {work.path() / "fetched", "-DSOURCE=" + in_repository("").string()}));
}

TEST_CASE("the FuseSoC core lists all the RTL") {
  const std::string core = read_file(in_repository("bitexact.core"));
  int sources = 0;
  for (const auto& entry : fs::directory_iterator(in_repository("rtl"))) {
    if (entry.path().extension() != ".sv") continue;
    ++sources;
    CHECK_THAT(core, ContainsSubstring("- rtl/" + entry.path().filename().string()));
  }
  CHECK(std::ranges::count_if(split(core), [](const std::string& word) { return word.ends_with(".sv"); }) == sources);
}

}  // namespace
}  // namespace bitexact::test
