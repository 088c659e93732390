// scripts/setup.sh on other systems, which mock programs at the front of PATH stand for.
#include <cstdlib>

#include "tb/tests/support.hpp"

namespace bitexact::test {
namespace {

// It has what this machine has, and package managers that only note what they are asked to install.
class System {
 public:
  System() {
    add("sudo", R"([ "$1" = -n ] || exec "$@")");
    add("apt-cache", R"(echo "  Candidate: $APT_VERSION")");
    add("apt-get", R"(case "$*" in *install*) echo "apt $*" >> installed; cp new-verilator bin/verilator; esac)");
    add("micromamba", "echo conda >> installed; mkdir -p build/env/bin; cp new-verilator build/env/bin/verilator");
    add("../new-verilator", "echo Verilator 5.032 2025-01-01");
    work_.write("installed", "");
  }

  void add(const std::string& program, const std::string& lines) const { work_.write_script("bin/" + program, lines); }

  [[nodiscard]] Finished set_up(const Words& settings = {}) const {
    Words words{"env",
                "-u",
                "BITEXACT_SETUP",
                "-u",
                "CXX",
                "BUILD=" + (work_.path() / "build").string(),
                fmt::format("PATH={}:{}", (work_.path() / "bin").string(), std::getenv("PATH"))};
    words.insert(words.end(), settings.begin(), settings.end());
    words.insert(words.end(), {"sh", "-c", R"("$0" < /dev/null)", in_repository("scripts/setup.sh")});
    return run_command({.words = words, .folder = work_.path()});
  }

  [[nodiscard]] std::string installed() const { return read_file(work_.path() / "installed"); }

 private:
  Workspace work_;
};

TEST_CASE("set-up installs nothing where all is there, also with a CXX of two words") {
  const System system;
  const Finished run = system.set_up({"CXX=env g++"});
  INFO(run.output);
  CHECK(run.status == 0);
  CHECK(system.installed().empty());
}

TEST_CASE("set-up takes a missing Verilator from apt only if that one is new enough") {
  const System system;
  system.add("verilator", "exit 127");
  const auto [offered, way] = GENERATE(table<std::string, std::string>(
      {{"5.006-3", "apt"}, {"1:5.032-1", "apt"}, {"4.038-1", "conda"}, {"(none)", "conda"}}));
  const Finished run = system.set_up({"APT_VERSION=" + offered});
  INFO(run.output);
  CHECK(run.status == 0);
  CHECK(system.installed().starts_with(way));
  CHECK(split(system.installed(), "\n").size() == 1);
}

TEST_CASE("set-up does not accept a Verilator that is too old") {
  const System system;
  system.add("verilator", "echo Verilator 4.038 2020-07-11");
  const Finished refused = system.set_up({"BITEXACT_SETUP=apt", "APT_VERSION=4.038-1"});
  CHECK(refused.status == 2);
  CHECK_THAT(refused.output, ContainsSubstring("too old: verilator 4.038") && !ContainsSubstring("apt-get install"));

  CHECK(system.set_up({"APT_VERSION=4.038-1"}).status == 0);
  CHECK(system.installed() == "conda\n");
}

TEST_CASE("set-up refuses a CXX that is too old, and a system that is not Linux") {
  const System system;
  system.add("old-g++", "echo 11.4.0");
  CHECK_THAT(system.set_up({"CXX=old-g++"}).output, ContainsSubstring("CXX is 'old-g++'"));

  system.add("uname", "echo Darwin");
  const Finished run = system.set_up();
  CHECK(run.status == 2);
  CHECK_THAT(run.output, ContainsSubstring("only on Linux") && ContainsSubstring("container"));
  CHECK(system.installed().empty());
}

}  // namespace
}  // namespace bitexact::test
