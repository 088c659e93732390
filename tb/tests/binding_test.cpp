// Buses, memories and pacing: each key passes a design that needs it, and catches one that is wrong.
#include "tb/tests/icarus.hpp"
#include "tb/tests/planted.hpp"

namespace bitexact::test {
namespace {

using Edits = std::vector<Edit>;

// The test peripheral on another of its ports.
Edits on_bus(const std::string& ties, const std::string& table) {
  return {{ties, "{psel, penable, pwrite, paddr, pwdata, pstrb}"}, {R"(kind = "apb")", table}};
}

Edits on_axi() {
  return on_bus("{S_AWVALID, S_WVALID, S_BREADY, S_ARVALID, S_RREADY, S_AWADDR, S_ARADDR, S_WDATA}",
                "kind = \"axi4-lite\"\nprefix = \"s_\"");
}

Edits on_wishbone() {
  return on_bus("{wb_cyc_i, wb_stb_i, wb_we_i, wb_adr_i, wb_dat_i}", "kind = \"wishbone\"\nprefix = \"wb_\"");
}

Edits on_commands() {
  return on_bus("{cmd_valid, rsp_ready, cmd_op, cmd_low, cmd_high}", R"(kind = "command"
valid = "cmd_valid"
ready = "cmd_ready"
address = "cmd_op"
data = "{cmd_high, cmd_low}"
reply = { valid = "rsp_valid", ready = "rsp_ready", data = "rsp_data" })");
}

Edits paced_by(const std::string& rule) { return {{"last = \"last\"", "last = \"last\"\n" + rule}}; }

void expect_fault(const TestDesign& design, const std::string& fault, const std::string& words) {
  CHECK_THAT(design.expect({fault, "protocol handshake"}).output, ContainsSubstring(words));
}

void expect_refusal(const std::string& name, const Edits& edits, const std::string& words) {
  const Run run = TestDesign(name, edits).check("");
  CHECK(run.status == exit_bad_input);
  CHECK_THAT(run.output, ContainsSubstring(words) && ContainsSubstring(".toml:") && ContainsSubstring("help:"));
}

std::string exported_verdict(const TestDesign& design, const std::string& options) {
  const Words arguments = followed_by({design.path(), "--short", "--cases", "20"}, design.arguments(options));
  return export_and_run(Workspace(), arguments).verdict;
}

}  // namespace

TEST_CASE("a hang and a wrong value on a bus name their step and address") {
  const TestDesign design("peripheral");
  CHECK_THAT(design.expect({"NeverDone", "protocol hang"}).output,
             ContainsSubstring("step 3 polls address 0x4, and has no match"));
  CHECK_THAT(design.expect({"UnsignedWeight", "raw"}).output,
             ContainsSubstring("raw on 'data' of step 4, address 0x8"));
}

TEST_CASE("the waits of a bus follow --stalls, are goals, and go with a saved case into a replay and an export") {
  const TestDesign design("peripheral", on_axi());
  const std::string goal = "on the bus, write data before its address";
  CHECK(design.expect({"NeedsAddressFirst --stalls 0", "pass"}).status_of(goal) == "unreachable");
  CHECK(design.expect({"", "pass"}).status_of(goal) == "hit");

  const Workspace& work = design.workspace();
  const Run failed = design.check("NeedsAddressFirst");
  CHECK_THAT(failed.output, ContainsSubstring("they fail when an address comes late"));
  CHECK(work.run({"replay", "out/case.json", "--no-wave", "--out", "again"}).status == exit_wrong_design);
  CHECK(export_and_run(work, {design.path(), "--case", "out/case.json"}).verdict == "FAIL");
}

TEST_CASE("a saved case that does not list the waits of its bus meets those that it was saved under") {
  const TestDesign design("peripheral", on_axi());
  const auto replayed = [&](const std::string& more) {
    const Workspace work;
    work.write("case.json", fmt::format(R"({{"format": "bitexact case", "version": 2, "power_up": 1, "design": {{{1}
      "path": {0}, "relative_path": {0}, "parameters": [], "set": [], "tie": ["fault=10"]}},
      "segments": [{{"stalls": {{}}, "stalls_repeat_after": 0, "reset_after": 0, "laps": 8,
                    "cases": [{{"x": [1, 2, 3, 4], "w": [1, 1, 1, 1]}}]}}]}})",
                                        to_json(design.path().string()), more));
    return work.run({"replay", "case.json", "--no-wave"}).status;
  };
  CHECK(replayed("") == exit_wrong_design);
  CHECK(replayed(R"("stalls_pace_bus": true,)") == exit_pass);
}

TEST_CASE("a bus waits long at each place of a case, and its idle junk counts for no assertion") {
  const TestDesign design("peripheral", on_axi());
  design.expect_each({{"GivesUpOnData", "protocol hang"},
                      {"ForgetsSum", "protocol"},
                      {"ObjectsToStart", "protocol assertion"},
                      {"ObjectsToOddAddress", "pass"}});
  CHECK_THAT(design.expect({"GivesUpOnReply", "protocol handshake"}).output,
             ContainsSubstring("not ready for a response"));
}

TEST_CASE("APB: wait states and polls pass; errors, a wrong sum and a deaf psel do not") {
  const TestDesign design("peripheral");
  design.expect_each({{"", "pass"}, {"IgnoresSelect", "fail"}});
  expect_fault(design, "Errs", "At step 1, the transfer at address 0x14 was answered with pslverr");
  CHECK(design.workspace().run({"replay", "out/case.json", "--no-wave"}).status == exit_wrong_design);
  CHECK(exported_verdict(design, "") == "PASS");
  CHECK(exported_verdict(design, "Errs") == "FAIL");
}

TEST_CASE("AXI4-Lite holds a design to each rule of its responses") {
  const TestDesign design("peripheral", on_axi());
  design.expect_each({{"ReadsAddressLate", "fail"}, {"WaitsForReady", "protocol hang"}});
  expect_fault(design, "Errs", "got the response 2");
  expect_fault(design, "AnswersEarly", "the write response is valid before");
  expect_fault(design, "Withdraws", "the write response was withdrawn");
  expect_fault(design, "ChangesReply", "the read data changed");
  CHECK(exported_verdict(design, "") == "PASS");
}

TEST_CASE("Wishbone has cyc without stb, and allows no answer then") {
  const TestDesign design("peripheral", on_wishbone());
  design.expect_each({{"", "pass"}});
  expect_fault(design, "Errs", "was answered with err");
  expect_fault(design, "AnswersEarly", "while stb is low");
  CHECK(exported_verdict(design, "") == "PASS");
}

TEST_CASE("signals names the ports of a bus, and a transfer is tried again for as long as it gets rty") {
  Edits edits = on_wishbone();
  edits.push_back({"[bus]", "[bus]\nsignals = { rty = \"wb_err_o\", err = \"S_BVALID\" }"});
  TestDesign("peripheral", edits).expect_each({{"", "pass"}, {"Errs", "protocol hang"}});
}

TEST_CASE("each command gets one reply, which stands until it is taken") {
  const TestDesign design("peripheral", on_commands());
  design.expect_each({{"", "pass"}, {"AnswersEarly", "protocol handshake"}});
  expect_fault(design, "Withdraws", "the reply was withdrawn");
  expect_fault(design, "ChangesReply", "the reply changed");
  CHECK(exported_verdict(design, "") == "PASS");
}

TEST_CASE("a step without fields can wait for an input beside the bus, and a poll for a 0") {
  const Edits edits{
      {"[[step]]\nwrite = 0x10\nstride = 4",
       "[[input]]\nname = \"terms\"\noverlap = false\nvalid = \"cmd_valid\"\nready = \"cmd_ready\""},
      {"{cmd_valid, rsp_ready, cmd_op, cmd_low, cmd_high}\" = 0", "{rsp_ready, cmd_op}\" = 0x110"},
      {R"(["data[7:0]", "data[23:16]"], lanes = "k:2")", R"(["cmd_low[7:0]", "cmd_high[7:0]"], lanes = "k:2")"},
      {R"(["data[15:8]", "data[31:24]"], lanes = "k:2")", R"(["cmd_low[15:8]", "cmd_high[15:8]"], lanes = "k:2")"},
      {"value = 0x5a", "value = 0x5a\nafter = \"terms\""},
      {"poll = 0x04\nmask = 1", "poll = 0x0c\nmask = 7\nvalue = 0"}};
  TestDesign("peripheral", edits).expect_each({{"ShiftsTermsIn", "pass"}, {"", "fail"}});
}

TEST_CASE("a failure's layout has the bus with its step, and each memory") {
  const auto [name, fault, group, signal] = GENERATE(table<std::string, std::string, std::string, std::string>({
      {"peripheral", "UnsignedWeight", "-bus\n", "_apb.step[7:0]"},
      {"fetcher", "ReadsEarly", "-memory 3\n", "_write_port.address[2:0]"},
  }));
  const TestDesign design(name);
  const Workspace work;
  const Words arguments = followed_by({"check", design.path()}, design.arguments(fault + " --cases 20 --out out"));
  REQUIRE(work.run(arguments).status == exit_wrong_design);
  CHECK_THAT(read_file(work.path() / "out/case.gtkw"), ContainsSubstring(group) && ContainsSubstring(signal));
}

TEST_CASE("a memory without latency shows its word at once") {
  TestDesign("fetcher", {{"latency = 2", "latency = 0"}, {"latency = 2", "latency = 0"}})
      .expect_each({{"ReadsAtOnce", "pass"}, {"", "raw"}});
}

TEST_CASE("a reply may wait for ready only if the design file says so") {
  Edits edits = on_commands();
  TestDesign("peripheral", edits).expect({"WaitsForReady", "protocol hang"});
  edits.push_back({R"("rsp_data" })", R"("rsp_data", waits_for_ready = true })"});
  TestDesign("peripheral", edits).expect_each({{"WaitsForReady", "pass"}, {"Withdraws", "protocol handshake"}});
}

TEST_CASE("a memory has two ports and may freeze, and its results stand from the end of a case to the next") {
  const TestDesign design("two_ports");
  design.expect_each({{"", "pass"}, {"WritesTheSameAgain", "pass"}});
  CHECK_THAT(design.expect({"SecondPortSticks", "raw"}).output, ContainsSubstring("of memory 3, address 0x3"));
  expect_fault(design, "ScribblesLater", "after the case had ended");
  expect_fault(design, "Collides", "Two ports wrote different words");
  expect_fault(design, "WritesOnlyWhenIdle", "address 0x3 of memory 3 was not written");
  CHECK(exported_verdict(design, "") == "PASS");
  const Run other_ram =
      TestDesign("two_ports", {{"freezes = true\n", ""}, {"freezes = true\n", ""}}).expect({"", "raw"});
  CHECK_THAT(other_ram.failure("binding"), ContainsSubstring("freezes = true"));
}

TEST_CASE("memories have their latency and junk, and each result must be written in time and in its place") {
  const TestDesign design("fetcher");
  design.expect_each({{"", "pass"}, {"ReadsEarly", "raw"}, {"ReadsOneMore", "raw"}});
  expect_fault(design, "SkipsAWrite", "address 0x5 of memory 3 was not written");
  expect_fault(design, "DoneEarly", "address 0x5 of memory 3 was not written");
  expect_fault(design, "WritesAstray", "of memory 3, which holds no result");
  CHECK(exported_verdict(design, "") == "PASS");
  CHECK(exported_verdict(design, "SkipsAWrite") == "FAIL");
}

TEST_CASE("a clear, an index, a concatenation and a valid for each lane") {
  const TestDesign design("paced");
  design.expect_each({{"", "pass"}, {"StartsAtIndexZero", "pass"}, {"WrapsIndex", "raw"}, {"IgnoresClear", "raw"}});
  expect_fault(design, "SecondDoneEarly", "the lanes' valids are 11 where 01 is due");
  CHECK(exported_verdict(design, "StartsAtIndexZero") == "PASS");
}

TEST_CASE("a rule of pacing passes the design that needs it, and a weaker one does not") {
  const auto [habit, rule, weaker] = GENERATE(table<std::string, std::string, std::string>({
      {"AddsWhenIdle", R"(idle = "zero")", R"(idle = "hold")"},
      {"ReadsAgain", R"(idle = "hold")", R"(idle = "zero")"},
      {"NeedsThreeCycles", "interval = 3", "interval = 2"},
      {"NeedsFourIdleCycles", "gap = 4", "gap = 3"},
      {"RestartsWhenIdle", "stalls = false", "stalls = true"},
  }));
  const TestDesign right("paced", paced_by(rule));
  const TestDesign wrong("paced", paced_by(weaker));
  right.expect({habit, "pass"});
  wrong.expect({habit, "raw|protocol"});
  CHECK(exported_verdict(right, habit) == "PASS");
  CHECK(exported_verdict(wrong, habit) == "FAIL");
}

TEST_CASE("a gap does not outlast a power-up, so a paced run repeats whatever --jobs is") {
  const TestDesign design("paced", paced_by("gap = 100"));
  const auto cycles = [&](const char* options) {
    return design.expect({options, "pass"}).result.at("cycles").integer();
  };
  CHECK(cycles("--jobs 3") == cycles("--jobs 1"));
}

TEST_CASE("identify finds the weakest rule that a design needs") {
  const auto [habit, rule] = GENERATE(table<std::string, std::string>({
      {"ReadsAgain", R"(idle = "hold")"},
      {"NeedsThreeCycles", "interval = 3"},
  }));
  const TestDesign design("paced");
  const Words arguments = followed_by({"identify", design.path(), "--json"}, design.arguments(habit));
  const Value pacing = parse_json(Workspace().run(arguments).output, "identify").at("pacing");
  CHECK(to_toml(pacing) == fmt::format(R"({{ "input 2" = {{ {} }} }})", rule));
}

TEST_CASE("a bus, a memory or a pace that cannot be is refused with its place") {
  expect_refusal("peripheral", {{"\"apb\"", "\"ahb\""}}, "'ahb' is not a kind of bus");
  expect_refusal("peripheral", {{"\"apb\"", "\"apb\"\nprefix = \"m_\""}}, "no input 'm_psel'");
  expect_refusal("peripheral", {{"write = 0x10", "write = 0xfc"}}, "would be at address 256");
  expect_refusal("peripheral", {{"stride", "strid"}}, "the nearest known key is 'stride'");
  expect_refusal("peripheral", {{"mask = 1", "mask = 1\nvalue = 2"}}, "bits outside the mask");
  expect_refusal("peripheral", {{"raw = \"data\"", "raw = \"prdata\""}}, "the one port of a step is 'data'");
  expect_refusal("peripheral", {{"fault = 0", "fault = 0\npsel = 0"}}, "'psel' is driven twice");
  expect_refusal("peripheral", {{"w = {", "[[step]]\nwrite = 0x14\nw = {"}}, "among those of step 1");
  expect_refusal("fetcher", {{"base = 16", "base = 28"}}, "reaches 32 words");
  expect_refusal("fetcher", {{"base = 16", "base = 8"}}, "overlap words 0 to 11");
  expect_refusal("fetcher", {{"[[output]]\nvalid = \"done\"", ""}}, "nothing says when this memory");
  expect_refusal("peripheral", {{"raw = \"data\"", "raw = \"data[7:0]\""}}, "error: 'data[7:0]' has 8 bits");
  expect_refusal("two_ports", {{"a = \"a_q1\"", "a = \"a_q1\"\nbase = 1"}}, "'a' is in memory 1 too");
  expect_refusal("two_ports", {{"enable = \"a_ce\"", ""}}, "read with an enable can freeze");
  expect_refusal("paced", {{"[1, 6]", "[1, 9]"}}, "cannot number 9 beats");
  expect_refusal("paced", paced_by(R"(idle = "low")"), "no way to idle");
  expect_refusal("paced", {{"x_low}", "done}"}}, "joins inputs of the design with other signals");
}

}  // namespace bitexact::test
