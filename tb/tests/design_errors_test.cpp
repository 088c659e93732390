// A mistake in a design file gets its line and column, its cause and a mend, and exit code 2.
#include "tb/tests/planted.hpp"

namespace bitexact::test {

TEST_CASE("a mistake in a design file is pointed at and mended") {
  struct Row {
    Edit mistake;
    std::string pointed_at;  // The text at the reported line and column.
    std::string cause, mend;
  };
  const Row rows[] = {
      {{"[contract]", "[contrct]"}, "contrct", "contrct", "contract"},
      {{"clock =", "clok ="}, "clok", "clok", "clock"},
      {{"terms =", "term ="}, "term =", "term", "terms"},
      {{"ready =", "redy ="}, "redy", "redy", "ready"},
      {{"lanes =", "lane ="}, "lane =", "lane", "lanes"},
      {{R"(raw = "sum")", R"(raw = "summ")"}, R"("summ")", "has no port 'summ'", "'sum' ("},
      {{R"(raw = "sum")", R"(raw = "u_mac.sum")"}, R"("u_mac.sum")", "has no signal", "below the top"},
      {{R"(raw = "sum")", R"(raw = "sum[22:0]")"}, R"("sum[22:0]")", "outside", "within"},
      {{R"(raw = "sum")", R"(raw = "x")"}, R"("x")", "is an input", "name an output"},
      {{R"(raw = "sum")", ""}, "[[output]]", "no result is observed", "bind raw"},
      {{R"(raw = "sum")", R"(out = "sum")"}, "out =", "no out", "add the output's type"},
      {{R"(x = "x")", R"(x = "sum")"}, R"("sum")", "not an input", "input ports"},
      {{R"(x = "x")", R"(x = "w[0]")"}, R"("w")", "driven twice", "once"},
      {{"cols = 2", "cols = 3"}, R"("w")", "16 bits, which do not divide into 3 lanes", "check rows, cols"},
      {{R"(lanes = "col")", R"(lanes = "row")"}, R"("row")", "has no axis 'row'", "w has k and col"},
      {{R"(lanes = "col")", R"(lanes = "column")"}, R"("column")", "column", "row, col and k"},
      {{", inverted = 0", ""}, R"("stream")", "nothing drives input 'inverted'", "tie = { inverted = 0 }"},
      {{"inverted = 0", "inverted = 2"}, "2 }", "cannot carry 2", "fits"},
      {{R"(x = "int8")", R"(x = "int9")"}, R"("x")", "cannot carry", "narrow the contract"},
      {{R"(acc = "int22")", R"(acc = "int24")"}, R"("sum")", "cannot carry", "narrow the contract"},
      {{R"(x = "int8")", R"(x = "int33")"}, R"("int33")", "limit of 32 bits", "narrower"},
      {{R"(acc = "int22")", R"(acc = "s22")"}, R"("s22")", "not a type", "intN"},
      {{"[1, 6]", "[6, 1]"}, "[6, 1]", "empty", "[1, 6]"},
      {{"cols = 2", R"(cols = "$COLS")"}, R"("$COLS")", "no integer parameter 'COLS'", "number"},
      {{"cols = 2", "cols = 2\nbias = \"int8\""}, R"("int8")", "'bias' varies, but no input carries it", "bias = "},
      {{"cols = 2", "cols = 2\nshift = 4"}, "shift", "no effect", "out"},
      {{"cols = 2", "cols = 2\nacc_overflow = \"saturated\""}, R"("saturated")", "not a known", "'saturate'"},
      {{"last = \"in_last\"\n", ""}, "[1, 6]", "'terms' varies", "bind last or terms"},
      {{R"(valid = "in_valid")", R"(valid = "x")"}, R"("x")", "valid is one bit", "one of its bits"},
      {{R"(ready = "in_ready")", R"(ready = "out_ready")"}, R"("out_ready")", "is an input", "outputs"},
      {{"valid = \"out_valid\"\n", ""}, "[[output]]", "nothing says when", "latency"},
      {{R"(raw = "sum")", "raw = \"sum\"\nlatency = 1"}, "1", "no fixed latency", "remove"},
      {{R"(x = "x")", "x = \"x\"\nafter = \"weights\""}, R"("weights")", "no input is named", "name = "},
      {{"clock = \"clk\"\n", ""}, R"("!rst_n")", "without a clock", "add clock"},
      {{"[rtl]", "[rtl]\ninclude_dirs = [\"nowhere\"]"}, R"("nowhere")", "no folder", "relative"},
      {{R"(top = "stream")", R"(top = "streem")"}, R"("streem")", "streem", "stream"},
      {{"cols = 2", R"(cols = "TODO")"}, R"("TODO")", "draft", "replace"},
  };
  for (const Row& row : rows) {
    const TestDesign design("stream", {row.mistake});
    const Run run = design.check("");
    INFO(row.mistake.from << " -> " << row.mistake.to << "\n" << run.output);
    CHECK(run.status == exit_bad_input);
    const std::size_t place = run.output.find(".toml:"), help = run.output.find("help:");
    int line = 0, column = 0;
    CHECK((place != std::string::npos && help != std::string::npos));
    if (place == std::string::npos || help == std::string::npos) continue;
    REQUIRE(std::sscanf(&run.output[place], ".toml:%d:%d", &line, &column) == 2);
    std::string text = read_file(design.path());
    while (--line > 0) text.erase(0, text.find('\n') + 1);
    CHECK(text.substr(column - 1, row.pointed_at.size()) == row.pointed_at);
    CHECK_THAT(run.output.substr(place, run.output.find('\n', place) - place), ContainsSubstring(row.cause));
    CHECK_THAT(run.output.substr(help), ContainsSubstring(row.mend));
  }
}

TEST_CASE("a mistake in an option is named") {
  const TestDesign stream("stream");
  const std::pair<const char*, const char*> rows[] = {
      {"--set colz=2", "cols"},        {"--set terms", "NAME=VALUE"},          {"--set terms=0", "--set terms=0"},
      {"--tie invertd=0", "inverted"}, {"-P width=3", "no parameter 'width'"},
  };
  for (const auto& [options, text] : rows) {
    const Run run = stream.check(options);
    CHECK(run.status == exit_bad_input);
    CHECK_THAT(run.output, ContainsSubstring(text));
  }
}

TEST_CASE("a file that is no design file is refused") {
  const Workspace workspace;
  const std::pair<std::string, const char*> rows[] = {
      {"", "no [rtl] table"},
      {"[rtl\n", "design.toml:1:"},
      {"module m; endmodule\n", "design.toml:1:"},
      {"[rtl]\ntop = \"m\"\nsources = [\"m.sv\"]\n[contract]\n", "no file 'm.sv'"},
      {std::string("\xFF\xFE[\0r\0", 6), "UTF-16"},
  };
  for (const auto& [text, cause] : rows) {
    const Run run = workspace.check(workspace.write("design.toml", text));
    CHECK(run.status == exit_bad_input);
    CHECK_THAT(run.output, ContainsSubstring(cause));
  }
  CHECK(workspace.check("absent.toml").status == exit_bad_input);
}

TEST_CASE("an empty list of outputs is refused") {
  const Workspace work;
  work.write("wire.v", "module through(input [7:0] a, output [7:0] y); assign y = a; endmodule");
  work.write("design.toml", R"(rtl = { top = "through", sources = "wire.v" }
    contract = { acc = "int8", out = "int8" }
    input = [{ acc = "a" }]
    output = [])");
  const Run run = work.run({"formula", "design.toml"});
  CHECK(run.status == exit_bad_input);
  CHECK_THAT(run.output, ContainsSubstring("no result is observed"));
}

TEST_CASE("an error leaves no earlier verdict behind") {
  const Workspace workspace;
  const fs::path design = TestDesign("stream").path();
  REQUIRE(workspace.check(design).status == exit_pass);
  CHECK(workspace.check(design, {"--set", "terms=0"}).result.is(Value::Kind::nothing));
}

}  // namespace bitexact::test
