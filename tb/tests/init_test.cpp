// `init` on real RTL. Its guesses from names alone are tested in tb/draft/draft_test.cpp.
#include <set>

#include "tb/tests/planted.hpp"

namespace bitexact::test {
namespace {

// The clock, the reset, the enable and each channel's handshake.
std::set<std::string> timing_of(const Value& design) {
  const auto keys = [](const Value& table, const Words& names) {
    std::string text;
    for (const std::string& name : names) text += table.find(name) != nullptr ? name + to_toml(table.at(name)) : "";
    return text;
  };
  std::set<std::string> timing{"", keys(design.at("rtl"), {"clock", "reset", "enable"})};
  for (const char* side : {"input", "output"}) {
    for (const Value& channel : design.at(side).items())
      timing.insert(keys(channel, {"valid", "ready", "first", "last", "overlap"}));
  }
  return timing;
}

}  // namespace

TEST_CASE("init finds the clock, reset and handshakes of each example") {
  const Workspace workspace;
  for (const char* name : {"audio_gain", "fir_filter", "hls_dot", "systolic_ws", "tflite_rescale", "wrong_rounding"}) {
    const fs::path folder = in_repository("examples") / name;
    const Run run = workspace.run({"init", folder / "*v"});
    INFO(run.output);
    REQUIRE(run.status == exit_pass);
    CHECK(timing_of(parse_toml(run.output, "draft")) == timing_of(read_toml(folder / "design.toml")));
  }
}

TEST_CASE("init drafts a bus as a bus, and memories as memories") {
  const Workspace workspace;
  const auto draft_of = [&](const std::string& sources) {
    return parse_toml(workspace.run({"init", in_repository("examples") / sources}).output, "draft");
  };
  const Value bus = draft_of("apb_mac/apb_mac.v");
  CHECK(bus.at("bus").at("kind").text() == "apb");
  CHECK(bus.find("input") == nullptr);

  const Value memories = draft_of("bram_matvec/bram_matvec.sv");
  const Value example = read_toml(in_repository("examples/bram_matvec/design.toml"));
  REQUIRE(memories.at("memory").items().size() == 3);
  for (std::size_t i = 0; i < 3; ++i) {
    for (const Value& entry : example.at("memory").items()[i].entries())
      CHECK(to_toml(memories.at("memory").items()[i].at(entry.key)) == to_toml(entry));
  }
}

TEST_CASE("init gathers numbered ports into lanes, and knows FINN's names") {
  const Workspace workspace;
  workspace.write("dot.v",
                  R"(module \dot.mul (input signed [7:0] p, q, output signed [16:0] r); assign r = p * q; endmodule
  module dot (input clk, ivld, ordy, input signed [7:0] a_0, a_1, b_0, b_1,
                                          output irdy, ovld, output signed [16:0] odat);
    assign {ovld, irdy} = {ivld, ordy};
    wire signed [16:0] product;
    \dot.mul u_mul (a_0, b_0, product);
    assign odat = product + a_1 * b_1;
  endmodule)");
  const Value draft = parse_toml(workspace.run({"init", "dot.v"}).output, "draft");
  const Value& input = draft.at("input").items().at(0);
  CHECK(to_toml(input.at("w").at("port")) == R"(["b_0", "b_1"])");
  CHECK(input.at("ready").text() == "irdy");
  CHECK(draft.at("output").items().at(0).at("ready").text() == "ordy");
}

TEST_CASE("a draft is refused until it is filled in, and then finds the bug") {
  const Workspace workspace;
  std::string draft = workspace.run({"init", in_repository("examples/wrong_rounding/neuron.sv")}).output;
  for (const auto& [key, value] : {std::pair("terms", "[1, 64]"), std::pair("multiplier", "[0x40000000, 0x7fffffff]"),
                                   std::pair("shift", "[31, 46]"), std::pair("rounding", R"("half_even")")}) {
    const Run refused = workspace.check(workspace.write("design.toml", draft));
    CHECK(refused.status == exit_bad_input);
    CHECK_THAT(refused.output, ContainsSubstring(fmt::format(R"({} = "TODO")", key)));
    draft = edited(draft, {{fmt::format(R"({} = "TODO")", key), fmt::format("{} = {}", key, value)}});
  }
  CHECK(workspace.check(workspace.write("design.toml", draft)).failure("kind") == "rounding");
}

TEST_CASE("init puts packages first, finds included files, and writes paths from where the draft goes") {
  const Workspace workspace;
  fs::copy(in_repository("tb/tests/designs/as_found"), workspace.path() / "ip", fs::copy_options::recursive);
  const std::string command = shell_word(program().string()) +
                              " init ip/lists/files.f ip/pkg/b_limits.sv ip/pkg/a_types.sv -D LOWEST=-128 -P Carry=1"
                              " > ip/draft.toml";
  const Finished finished = run_command({{"sh", "-c", command}, workspace.path()});
  INFO(finished.output);
  REQUIRE(finished.status == exit_pass);
  const Value rtl = read_toml(workspace.path() / "ip/draft.toml").at("rtl");
  CHECK(rtl.at("top").text() == "as_found");
  CHECK(to_toml(rtl.at("sources")) == R"(["rtl/halve.v", "pkg/a_types.sv", "pkg/b_limits.sv", "rtl/as_found.sv"])");
  CHECK(to_toml(rtl.at("include_dirs")) == R"(["include"])");
  CHECK(to_toml(rtl.at("defines")) == R"({ LOWEST = "-128" })");
  CHECK(to_toml(rtl.at("parameters")) == "{ Carry = 1 }");
}

TEST_CASE("init names struct members and marks the lanes of arrays") {
  const Workspace workspace;
  const fs::path designs = in_repository("tb/tests/designs");
  CHECK_THAT(workspace.run({"init", designs / "arith_pkg.sv", designs / "configured.sv"}).output,
             ContainsSubstring(R"(zero_point = "cfg.zero_point")") && ContainsSubstring(R"("cfg.spare" = "TODO")"));
  CHECK_THAT(workspace.run({"init", designs / "stream.sv"}).output,
             ContainsSubstring(R"(w = { port = "w", lanes = "col" }  # 2 lanes of 8 bits)"));
}

TEST_CASE("init finds a top with interface ports beside its bench") {
  const Workspace workspace;
  workspace.write("all.sv", R"(interface link; logic valid, ready; logic [7:0] data; endinterface
  module pass (input logic clk, spare, link in, link out);
    assign {out.valid, out.data, in.ready} = {in.valid, in.data, out.ready};
  endmodule
  module bench; link a (), b (); pass dut (1'b0, 1'b0, a, b); endmodule)");
  const Value draft = parse_toml(workspace.run({"init", "all.sv"}).output, "draft");
  CHECK(draft.at("rtl").at("top").text() == "pass");
  CHECK(draft.at("input").items().at(0).at("acc").text() == "in.data");
  CHECK(draft.at("output").items().at(0).at("ready").text() == "out.ready");
}

TEST_CASE("init refuses what it cannot draft") {
  const Workspace workspace;
  workspace.write("two.sv", "module one (input a); endmodule\nmodule two (input b); endmodule\n");
  workspace.write("broken.sv", "module broken (input a);\n  assign = ;\nendmodule\n");
  const std::pair<Words, const char*> rows[] = {
      {{"init", "two.sv"}, "one, two"},
      {{"init", "two.sv", "--top", "three"}, "three"},
      {{"init", "broken.sv"}, "broken.sv:2:"},
      {{"init", "absent.sv"}, "absent.sv"},
  };
  for (const auto& [words, text] : rows) {
    const Run run = workspace.run(words);
    CHECK(run.status == exit_bad_input);
    CHECK_THAT(run.output, ContainsSubstring(text));
  }
  CHECK(workspace.run({"init", "two.sv", "--top", "two"}).status == exit_pass);
}

}  // namespace bitexact::test
