// The suspect lines of a failure: each test edits one line of an example, and expects to be shown that line.
#include "tb/tests/ghdl.hpp"
#include "tb/tests/planted.hpp"

namespace bitexact::test {
namespace {

struct EditedExample {
  std::string folder, source;
  std::string from, to;
  std::string unbound{};  // A line to take out of the design file.
  Words arguments{};
};

struct Located {
  Run run;
  int line = 0;  // Of the edit.

  [[nodiscard]] const Value& first() const { return run.result.at("failure").at("suspects").items().at(0); }
};

Located locate_edit(const Workspace& workspace, const EditedExample& example) {
  const fs::path design =
      copy_example(workspace, example.folder, {{example.unbound, ""}}, {{example.from, example.to}});
  const std::string text = read_file(in_repository("examples/" + example.folder) / example.source);
  const auto line = static_cast<int>(std::ranges::count(text.substr(0, text.find(example.from)), '\n')) + 1;
  const Words words = followed_by({"check", design, "--cases", "2000"}, example.arguments);
  Located located{.run = workspace.run_for_result(words), .line = line};
  INFO(located.run.output);
  REQUIRE(located.run.status == exit_wrong_design);
  CHECK(fs::path(located.first().at("file").text()).filename() == example.source);
  CHECK(located.first().at("line").integer() == line);
  return located;
}

TEST_CASE("a fault that no small change mends lies between the last right signal and the first wrong one") {
  const Workspace workspace;
  const Located located = locate_edit(workspace, {.folder = "wrong_rounding",
                                                  .source = "neuron.sv",
                                                  .from = "quotient + 64'(round_up)",
                                                  .to = "quotient + 64'(round_up) * 64'(mult_q[2:0]) + 64'sd5",
                                                  .unbound = "raw = \"m_sum\""});
  INFO(located.run.output);
  CHECK_THAT(located.run.failure("signals"), ContainsSubstring("Still right: quotient (neuron.sv:"));
  CHECK_THAT(located.run.failure("signals"),
             ContainsSubstring(fmt::format("Already wrong: rounded (neuron.sv:{})", located.line)));
  CHECK(located.first().find("passes") == nullptr);
  CHECK(located.run.failure("stage") == "output");
  CHECK_THAT(located.run.failure("raw_signal"), ContainsSubstring("add to the [[output]] of out: raw = \"sum_q\""));
  CHECK_THAT(located.run.output, ContainsSubstring("assign rounded = quotient + "));
  CHECK_THAT(read_file(workspace.path() / "out/case.gtkw"), ContainsSubstring("TOP.bitexact.neuron.rounded[63:0]"));
}

TEST_CASE("a wrong sum that is not bound is found inside, with the change that mends it") {
  const Workspace workspace;
  const Located located = locate_edit(workspace, {.folder = "wrong_rounding",
                                                  .source = "neuron.sv",
                                                  .from = "sum_q) + 24'(s_act)",
                                                  .to = "sum_q) - 24'(s_act)",
                                                  .unbound = "raw = \"m_sum\"",
                                                  .arguments = {"--set", "rounding=half_up"}});
  INFO(located.run.output);
  CHECK(located.run.failure("stage") == "raw");
  CHECK_THAT(located.run.failure("raw_signal"), ContainsSubstring("holds a wrong sum"));
  CHECK(located.first().at("passes").text() == "with '+' in place of '-'");
}

// Gives its design file. Fault 4 is two: a wrong sign, and junk that is added in a gap.
std::string write_dot(const Workspace& workspace) {
  workspace.write("dot.sv", R"(
module dot (
    input logic clk, rst, valid, last,
    input int fault,
    input logic [7:0] a, a_zero,
    input logic signed [7:0] k,
    output logic done,
    output logic signed [7:0] y
);
  logic start_q;
  logic signed [8:0] centred;
  logic signed [23:0] term, sum_q, scaled;
  always_comb begin
    centred = fault == 1 ? 9'($signed(8'(a - a_zero))) : 9'(a) - 9'(a_zero);
    term = 24'(centred) * 24'(k);
    if (fault == 2 && last && !start_q) term = 0;
    if (fault == 4) term = -term;
    scaled = (fault == 3 ? 24'($signed(sum_q[18:0])) : sum_q) >>> 10;
    y = scaled > 127 ? 8'h7f : scaled < -128 ? 8'h80 : scaled[7:0];
  end
  always_ff @(posedge clk) begin
    if (valid || fault == 4) sum_q <= (start_q ? 0 : sum_q) + term;
    start_q <= rst || (valid ? last : start_q);
    done <= !rst && valid && last;
  end
endmodule
)");
  return workspace.write("dot.toml", R"(
rtl = { top = "dot", sources = ["dot.sv"], clock = "clk", reset = "rst", tie = { fault = 0 } }
input = [{ valid = "valid", last = "last", x = "a", x_zero = "a_zero", w = "k" }]
output = [{ valid = "done", out = "y" }]
[contract]
x = "uint8"
x_zero = "uint8"
w = "int8"
acc = "int24"
terms = [1, 20]
shift = 10
rounding = "floor"
out = "int8"
)");
}

TEST_CASE("a low part is not taken for the sum, a term for all terms, or a cast for the width of an input") {
  const Workspace workspace;
  const std::string design = write_dot(workspace);
  const int fault = GENERATE(1, 2, 3);
  const Run run =
      workspace.run_for_result({"check", design, "--cases", "2000", "--tie", fmt::format("fault={}", fault)});
  INFO(run.output);
  REQUIRE(run.status == exit_wrong_design);
  CHECK(run.failure("raw_signal").ends_with("raw = \"sum_q\""));
  CHECK_THAT(run.failure("signals"), !ContainsSubstring("sum_q["));
  CHECK_THAT(run.failure("signals"), !ContainsSubstring("Still right: term"));
  for (const Value& suspect : run.result.at("failure").at("suspects").items()) {
    if (const Value* passes = suspect.find("passes")) CHECK_THAT(passes->text(), !ContainsSubstring("'a'"));
  }
}

TEST_CASE("a change need not pass under stalls that the run was told to leave out") {
  const Workspace workspace;
  const Run run =
      workspace.run_for_result({"check", write_dot(workspace), "--cases", "2000", "--tie", "fault=4", "--stalls", "0"});
  INFO(run.output);
  REQUIRE(run.status == exit_wrong_design);
  CHECK_THAT(run.output, ContainsSubstring("term = -term;\n                 ^ all cases tried pass with"));
}

TEST_CASE("of faults that give the same outputs, the one on the side of the wrong signal is named") {
  const Workspace workspace;
  const Run run =
      workspace.run_for_result({"check", write_dot(workspace), "--cases", "2000", "--tie", "fault=4", "--stalls", "0"});
  INFO(run.output);
  CHECK(run.failure("stage") == "raw");
  CHECK(run.failure("kind") != "shift");
  CHECK_THAT(run.failure("text"), ContainsSubstring("is negated") && !ContainsSubstring("multiplier"));
}

TEST_CASE("the suspect of a fault of control is the register that lacks its reset") {
  const Workspace workspace;
  const Located located = locate_edit(
      workspace, {.folder = "hls_dot", .source = "hls_dot.sv", .from = "!ap_rst && (busy_q ?", .to = "(busy_q ?"});
  CHECK(located.first().at("passes").text() == "with busy_q cleared by reset");
}

TEST_CASE("suspects are found in generate loops, behind a bus and in the user's VHDL") {
  const Workspace workspace;
  const EditedExample example = GENERATE(values<EditedExample>(
      {{.folder = "fir_filter", .source = "fir_filter.sv", .from = "older + Sum", .to = "older - Sum"},
       {.folder = "apb_mac", .source = "apb_mac.v", .from = "sum} + {product", .to = "sum} - {product"},
       {.folder = "vhdl_scaler", .source = "scaler.vhd", .from = "< -most - 1", .to = "< -most - 2"}}));
  if (example.source.ends_with(".vhd") && lacks_ghdl()) return;
  CHECK(locate_edit(workspace, example).first().find("passes") != nullptr);
}

}  // namespace
}  // namespace bitexact::test
