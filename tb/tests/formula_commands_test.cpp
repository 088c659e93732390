// Formulas, fixed values and the corners of their nodes, through the commands.
#include "tb/tests/icarus.hpp"
#include "tb/tests/planted.hpp"

namespace bitexact::test {
namespace {

// A design with no clock, in which `fault` is tied.
fs::path combinational(const Workspace& workspace, const std::string& ports, const std::string& body,
                       const std::string& tables) {
  workspace.write("top.sv",
                  fmt::format("module top (input logic [7:0] fault, {});\n// verilator lint_off WIDTH\n{}\nendmodule\n",
                              ports, body));
  return workspace.write("design.toml", "[rtl]\ntop = 'top'\nsources = ['top.sv']\ntie = { fault = 0 }\n" + tables);
}

// With no random case, the design passes under fault 0 and fails under each other.
void check_directed(const fs::path& design, std::initializer_list<int> faults) {
  for (const int fault : faults) {
    INFO("fault " << fault);
    CHECK(Workspace().check(design, {"--cases", "0", "--tie", fmt::format("fault={}", fault)}).status ==
          (fault == 0 ? exit_pass : exit_wrong_design));
  }
}

TEST_CASE("a wrong line is found at its stage, shown in the user's names, drawn and replayed") {
  const Workspace workspace;
  const fs::path design =
      copy_example(workspace, "residual_add", {}, {{"{9'b0, skip_gain}", "{{9{skip_gain[7]}}, skip_gain}"}});
  const Run run = workspace.run_for_result({"check", design});
  INFO(run.output);
  CHECK(run.failure("stage") == "raw");
  CHECK(run.count("out", "mismatches") == 0);
  CHECK_THAT(run.failure("first_wrong"), ContainsSubstring("skip = 1,") || ContainsSubstring("skip = -1,"));
  CHECK_THAT(read_file(workspace.path() / "out/case.gtkw"),
             ContainsSubstring("skip_gain") && ContainsSubstring("expected_raw_col"));
  CHECK(workspace.run({"replay", "out/case.json", "--out", "again", "--no-wave"}).status == exit_wrong_design);
  CHECK(workspace.check(design, {"--set", "skip_gain=[0, 127]"}).status == exit_pass);
}

TEST_CASE("a filter is judged on the samples before each, in check and in an exported bench") {
  const bool is_right = GENERATE(true, false);
  const Workspace workspace;
  const fs::path design =
      copy_example(workspace, "streaming_filter", {},
                   is_right ? std::vector<Edit>() : std::vector<Edit>{{"18'(line_q[5])", "18'(line_q[4])"}});
  const Run run = workspace.check(design);
  CHECK(run.status == (is_right ? exit_pass : exit_wrong_design));
  if (!is_right) CHECK_THAT(run.failure("first_wrong"), ContainsSubstring("in case 7 of those saved"));
  CHECK(export_and_run(workspace, {design, "--short", "--cases", "50"}).verdict == (is_right ? "PASS" : "FAIL"));
  CHECK_THAT(workspace.run({"prove", design}).output, ContainsSubstring("no past()"));
}

TEST_CASE("prove finds one wrong entry of a table") {
  const Workspace workspace;
  const fs::path design =
      copy_example(workspace, "sigmoid_table", {}, {{"= curve[index];", "= curve[index] ^ 8'(index == 9);"}});
  CHECK(workspace.run({"prove", design, "--no-wave"}).status == exit_wrong_design);
}

TEST_CASE("formula prints what keys stand for") {
  const Run run = Workspace().run({"formula", in_repository("examples/wrong_rounding/design.toml")});
  CHECK_THAT(run.output, ContainsSubstring("sum(x * w)") && ContainsSubstring("saturate(") &&
                             ContainsSubstring("# [-128, 127], int8"));
}

TEST_CASE("an error in a formula or its inputs has its line and column") {
  const auto [from, to, says] = GENERATE(table<std::string, std::string, std::string>({
      {"round(raw, 7, half_even)", "raw >> 7", "design.toml:11:16: error: there is no >>"},
      {"skip * skip_gain", "skip * skip_gian", "design.toml:10:38: error: 'skip_gian' is neither"},
      {"cols = 4", "cols = 4\nshift = 3", "'shift' has no effect beside a formula"},
      {"skip_gain = \"skip_gain\"", "", "'skip_gain' varies, but no input carries it"},
      {"valid = \"in_valid\"", "valid = \"in_valid\"\nhold = true", "held has no valid"},
      {"skip_gain = \"uint8\"", "skip_gain = { axes = 'col', values = [1, 2] }", "give 4"},
      {"skip_gain = \"uint8\"", "skip_gain = { axes = 'col', values = [1, 2, 3, 4] }", "has fixed values"},
  }));
  const Workspace workspace;
  const Run run = workspace.run({"formula", copy_example(workspace, "residual_add", {{from, to}})});
  CHECK(run.status == exit_bad_input);
  CHECK_THAT(run.output, ContainsSubstring(says));
}

TEST_CASE(
    "each sticky bit, each excess bit and a carry over the limit are tried, with one product as the only freedom") {
  const Workspace workspace;
  const fs::path design =
      combinational(workspace, "input logic signed [27:0] p, q, output logic signed [19:0] y", R"(
    wire signed [63:0] full = p * q, whole = full >>> 18;
    wire [17:0] rest = full[17:0] & ~(fault < 18 && fault > 0 ? 18'd1 << fault - 1 : 18'd0);
    wire signed [63:0] near = whole + $signed({1'b0, rest[17] && (rest[16:0] != 0 || whole[0])});
    wire [63:0] tested = fault == 100 ? whole : near;
    wire [63:0] excess = (tested ^ {64{tested[63]}}) & ~(fault >= 19 && fault < 64 ? 64'd1 << fault : 64'd0);
    assign y = excess[63:19] == 0 ? near[19:0] : {near[63], {19{!near[63]}}};)",
                    "[contract]\nx = 'int28'\nw = 'int28'\nterms = 1\nacc = 'int56'\nshift = 18\nout = 'int20'\n"
                    "[[input]]\nx = 'p'\nw = 'q'\n[[output]]\nout = 'y'\n");
  check_directed(design, {0, 1, 9, 17, 19, 27, 35, 100});
}

TEST_CASE("each lane alone and each pair at each multiplier of a beat are tried") {
  const Workspace workspace;
  const fs::path design = combinational(
      workspace, "input logic [159:0] p, q, output logic signed [19:0] y", R"(
    always_comb begin
      y = fault == 1 && p[8*13+:8] == 8'd77 && q[8*13+:8] == 8'd201;
      for (int k = 0; k < 20; k++) y += $signed(p[8*k+:8]) * $signed(q[8*k+:8]);
      if (fault == 2 && p[151:0] == 0) y = 0;
    end)",
      "[contract]\nterms = 20\nformula = 'raw = sum(p * q)'\n"
      "inputs = { p = { type = 'int8', axes = 'k' }, q = { type = 'int8', axes = 'k' } }\n"
      "[[input]]\np = { port = 'p', lanes = 'k' }\nq = { port = 'q', lanes = 'k' }\n[[output]]\nraw = 'y'\n");
  check_directed(design, {0, 1, 2});
}

TEST_CASE("each fixed threshold, each multiplier of a beat and each reciprocal is tried at its own corners") {
  const Workspace workspace;
  std::vector<std::string> levels;
  for (int i = 0; i < 8 * 31; ++i) levels.push_back(std::to_string(i % 31 * 99991 + i / 31 * 1009));
  check_directed(
      combinational(
          workspace, "input logic [191:0] v, output logic [39:0] y", R"(
    always_comb for (int c = 0; c < 8; c++) begin
      y[5*c+:5] = 0;
      for (int k = 0; k < 31; k++) y[5*c+:5] += v[24*c+:24] >= k * 99991 + c * 1009 + (fault == 31 * c + k + 1 ? 1 : 0);
    end)",
          "[contract]\ncols = 8\nterms = 31\nformula = 'out = sum(v >= level)'\n[contract.inputs]\n"
          "v = { type = 'uint24', axes = 'col' }\nlevel = { axes = 'col k', values = [" +
              join(levels) +
              "] }\n[[input]]\nv = { port = 'v', lanes = 'col' }\n[[output]]\nout = { port = 'y', lanes = 'col' }\n"),
      {0, 45, 222});

  // `spread` is never negative, which no solver can prove, and it needs every bit of its port.
  check_directed(combinational(workspace,
                               "input logic [767:0] p, q, input logic [19:0] s, input logic [7:0] n, "
                               "output logic [28:0] total, output logic [19:0] mean, output logic [55:0] spread",
                               R"(
    logic [63:0] first, second, full;
    always_comb begin
      {total, first, second} = 0;
      for (int k = 0; k < 32; k++) begin
        full = p[24*k+:24] * q[24*k+:24] & ~(fault == k + 1 ? 64'd8 : 64'd0);
        total += full[47:24] + (full[23] && (full[22:0] != 0 || full[24]));
        first += p[24*k+:24];
        second += p[24*k+:24] * p[24*k+:24];
      end
    end
    assign spread = 32 * second - first * first;
    assign mean = n == 0 ? 0 : s / n + (fault == 100 && n == 187 && s > 1040000 && s % n == n - 1);)",
                               R"([contract]
terms = 32
formula = """
total = sum(round(p * q, 24, half_even))
mean = divide(s, n, floor)
spread = terms * sum(p * p) - sum(p) * sum(p)
"""
inputs = { p = { type = 'uint24', axes = 'k' }, q = { type = 'uint24', axes = 'k' }, s = 'uint20', n = [1, 200] }
[[input]]
p = { port = 'p', lanes = 'k' }
q = { port = 'q', lanes = 'k' }
s = 's'
n = 'n'
[[output]]
total = 'total'
mean = 'mean'
spread = 'spread'
)"),
                 {0, 12, 29, 100});
}

TEST_CASE("a bias needs no products, and a bound port needs its key") {
  const Workspace workspace;
  const auto design = [&](const std::string& bias) {
    return combinational(workspace, "input logic signed [11:0] v, b, output logic signed [7:0] y",
                         "wire signed [12:0] sum = fault == 0 ? v + b : v - b;\nassign y = sum >>> 5;",
                         "[contract]\nacc = 'int12'\nshift = '(1 + 2) * 2 - 1'\nrounding = 'floor'\nout = 'int8'\n" +
                             bias + "[[input]]\nacc = 'v'\nbias = 'b'\n[[output]]\nout = 'y'\n");
  };
  CHECK(workspace.check(design("bias = 'int12'\n")).status == exit_pass);
  CHECK(workspace.check(design("bias = 'int12'\n"), {"--tie", "fault=1"}).status == exit_wrong_design);
  CHECK_THAT(workspace.run({"check", design("")}).output,
             ContainsSubstring("'bias' is bound, but [contract] has no bias"));
}

}  // namespace
}  // namespace bitexact::test
