// check_page catches a wrong page, and mends what it may.
#include "tb/tests/support.hpp"

namespace bitexact::test {
namespace {

// A page whose command prints a summary of our own making.
std::string page_showing(const std::string& output) {
  return "# Title\n\n[up](#title)\n\n```sh\ncat >summary <<'EOF'\n"
         "neuron: int8\n  outputs      3,100 compared, 0 wrong\n  speed        1.2 million a second\n"
         "  what         Ties round\n               up.\n  got          -1\nPASS\nEOF\n```\n\n"
         "```console\n$ cat summary\n" +
         output + "```\n";
}

Finished check_page(const Workspace& work, const std::string& page, const Words& options = {}) {
  const Words words{program().parent_path() / "check_page", work.write("page.md", page)};
  return run_command({.words = followed_by(words, options)});
}

TEST_CASE("a page may skip lines, and show other rates and tallies") {
  const std::string output =
      GENERATE("...\n", "...\nPASS\n", "neuron: int8\n  ...\n  got  -1\nPASS\n",
               "neuron: int8\n  outputs      17 compared, 0 wrong\n  speed        900,000 a second (4 jobs)\n...\n");
  const Finished run = check_page(Workspace(), page_showing(output));
  INFO(output << run.output);
  CHECK(run.status == 0);
}

TEST_CASE("a page that shows what the program does not do is caught") {
  const auto [page, message] = GENERATE(table<std::string, std::string>({
      {page_showing("...\n  got          -2\nPASS\n"), "page.md:18: error: this prints other lines"},
      {page_showing("...\n  outputs      3,100 compared, 5 wrong\n...\n"), "other lines"},
      {page_showing("neuron: int8\nPASS\n"), "other lines"},
      {page_showing("...\n  got          -1\n"), "other lines"},
      {page_showing("...\n  got          -1\n...\nneuron: int8\n...\n"), "other lines"},
      {page_showing(""), "other lines"},
      {page_showing("...\nFAIL\n"), "exited with 0, not 1"},
      {"```sh\nbitexact width --bits 3\n```\n", "exited with 2, not 0"},
      {"```sh\nmake no-such-target\n```\n", "exited with 2, not 0"},
      {"# Title\n[a](#other)\n", "page.md has no heading #other"},
      {"![a](gone.svg)\n", "there is no gone.svg"},
  }));
  const Finished run = check_page(Workspace(), page);
  INFO(page);
  CHECK(run.status == 1);
  CHECK_THAT(run.output, ContainsSubstring(message));
}

TEST_CASE("rewriting a page keeps its elisions and its rates") {
  const Workspace work;
  const std::string stale = "neuron: int4\n...\n  speed        9 a second\n  what         Old.\n...\nPASS\n";
  const std::string fresh =
      "neuron: int8\n...\n  speed        9 a second\n  what         Ties round\n"
      "               up.\n...\nPASS\n";
  CHECK(check_page(work, page_showing(stale), {"--rewrite"}).status == 0);
  CHECK(read_file(work.path() / "page.md") == page_showing(fresh));

  for (const char* beyond_mending : {"...\n  gone         1\n...\n", "...\nFAIL\n"}) {
    CHECK(check_page(work, page_showing(beyond_mending), {"--rewrite"}).status == 1);
    CHECK(read_file(work.path() / "page.md") == page_showing(beyond_mending));
  }
}

}  // namespace
}  // namespace bitexact::test
