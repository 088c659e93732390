// `bitexact prove`, as a user runs it.
#include "tb/tests/planted.hpp"

namespace bitexact::test {
namespace {

Run prove(const Workspace& workspace, const fs::path& design, const Words& arguments = {}) {
  const Words command{"prove", design, "--no-wave", "--jobs", "1", "--timeout", "600"};
  return workspace.run_for_result(followed_by(command, arguments));
}

// `options` are those of a Trial.
Run prove_test_design(const Workspace& workspace, const std::string& name, const std::string& options) {
  const TestDesign design(name);
  return prove(workspace, design.path(), design.arguments(options));
}

// A block from `a` to `y` with no rounding, which `body` makes.
fs::path small_design(const Workspace& workspace, const std::string& body) {
  workspace.write("my rtl/a;b.sv", "module small_one(input logic clk, input logic [7:0] a, output logic [7:0] y);\n" +
                                       body + "\nendmodule\n");
  return workspace.write("my rtl/design.toml", R"(
    rtl = { top = "small_one", sources = ["a;b.sv"], clock = "clk" }
    contract = { acc = "int8", out = "int8" }
    input = [{ acc = "a" }]
    output = [{ out = "y", latency = 1 }])");
}

TEST_CASE("prove passes a right pipeline, and says what it proved and assumed") {
  const Workspace workspace;
  const char* fault = GENERATE(as<const char*>{}, "", "Magnitudes");
  const Run run = prove_test_design(workspace, "provable", fault);
  INFO(run.output);
  REQUIRE(run.status == exit_pass);
  CHECK(run.result.at("proof").at("cut_at_product").boolean());
  CHECK(run.says("for all acc in int32, multiplier in uint16 and shift in uint5"));
  CHECK(run.says("any number of cases and cycles, under any pattern of valid and ready"));
  CHECK(run.says("reset is held for 4 enabled cycles"));
  CHECK(run.says("configuration is steady"));
}

TEST_CASE("prove finds faults that a simulation is unlikely to meet, and saves a case that replays") {
  const Workspace workspace;
  const auto [name, fault, what] = GENERATE(table<std::string, std::string, std::string>({
      {"provable", "OneInput", "one input in 2^48"},
      {"provable", "OneProduct", "one product, which has to be factored"},
      {"provable", "AfterOneValue", "the case after a certain value"},
      {"provable", "InAStall", "a certain value in a stall"},
      {"provable", "NoReset", "a valid without a reset"},
      {"provable", "LateCase", "a certain value as the 701st case"},
      {"provable", "Hangs", "a hang after a certain value"},
      {"stepwise", "RareValue", "one value in one step of a loop"},
      {"stepwise", "RareLast", "last, for one value"},
  }));
  const Run run = prove_test_design(workspace, name, fault);
  INFO(what << "\n" << run.output);
  REQUIRE(run.status == exit_wrong_design);
  CHECK(run.result.at("proof").at("found_by").text() == "proof");
  CHECK(workspace.run({"replay", "out/case.json", "--no-wave"}).status == exit_wrong_design);
}

TEST_CASE("prove takes a latency that depends on the data, skewed lanes and results in several beats") {
  const Workspace workspace;
  const Run run = prove_test_design(workspace, "stepwise", "");
  INFO(run.output);
  CHECK(run.status == exit_pass);
}

TEST_CASE("prove fails a design against a contract that it does not keep") {
  const Workspace workspace;
  const Run run = prove_test_design(workspace, "provable", "--set rounding=half_even");
  INFO(run.output);
  REQUIRE(run.status == exit_wrong_design);
  CHECK(run.failure("kind") == "rounding");
}

TEST_CASE("prove never passes a design whose netlist and simulation disagree") {
  const Workspace workspace;
  const auto [fault, finder] = GENERATE(table<std::string, std::string>(
      {{"InSimulationOnly", "simulation"}, {"InSynthesisOnly", "proof"}, {"Undefined", "proof"}}));
  const Run run = prove_test_design(workspace, "provable", fault);
  INFO(run.output);
  REQUIRE(run.status == exit_wrong_design);
  CHECK(run.result.at("proof").at("found_by").text() == finder);
}

TEST_CASE("prove lets every x be either value") {
  const Workspace workspace;
  const int fault = GENERATE(range(0, 16));
  const Run run = prove_test_design(workspace, "undefined", fmt::format("--tie fault={}", fault));
  INFO("fault " << fault << "\n" << run.output);
  if (fault == 0) {
    CHECK(run.status == exit_pass);
  } else {
    CHECK(run.status != exit_pass);
    CHECK((run.says("the proof, and confirmed") || run.says("a result can be wrong, but simulation does not show it")));
  }
}

TEST_CASE("prove covers a receiver that waits for valid, and offers nothing right after reset") {
  const Workspace workspace;
  workspace.write("stage.sv", R"(
    module stage(input logic clk, rst, input logic [1:0] fault, input logic in_valid, out_ready,
                 output logic in_ready, out_valid, input logic [31:0] d, output logic [31:0] q);
      logic full, awake, rare;
      assign in_ready = !full || out_ready;
      assign out_valid = full && (out_ready || fault != 1 || !rare);
      always_ff @(posedge clk) begin
        if (in_ready) {full, rare, q} <= {in_valid && awake, d == 32'h1234_5679, d};
        awake <= !rst;
        if (rst) full <= 0;
      end
    endmodule)");
  const auto [fault, waits_for_ready, status] =
      GENERATE(table<int, bool, int>({{0, false, exit_pass}, {1, false, exit_wrong_design}, {1, true, exit_pass}}));
  const Run run = prove(workspace, workspace.write("design.toml", fmt::format(R"(
    rtl = {{ top = "stage", sources = ["stage.sv"], clock = "clk", reset = "rst", tie = {{ fault = {} }} }}
    contract = {{ acc = "int32", out = "int32" }}
    input = [{{ acc = "d", valid = "in_valid", ready = "in_ready" }}]
    output = [{{ out = "q", valid = "out_valid", ready = "out_ready", waits_for_ready = {} }}])",
                                                                              fault, waits_for_ready)));
  INFO(run.output);
  CHECK(run.status == status);
  CHECK(run.says("the proof, and confirmed") == (status == exit_wrong_design));
}

TEST_CASE("prove holds reset for as long as the design file says") {
  const Workspace workspace;
  workspace.write("slow.sv", R"(
    module slow(input logic clk, rst, in_valid, output logic out_valid, input logic [7:0] d, output logic [7:0] q);
      logic [6:0] valid_q;
      logic [6:0][7:0] data_q;
      always_ff @(posedge clk) {valid_q, data_q} <= {valid_q[5:0], in_valid && !rst, data_q[5:0], d};
      assign {out_valid, q} = {valid_q[6], data_q[6]};
    endmodule)");
  const auto [cycles, status] = GENERATE(table<int, int>({{6, exit_wrong_design}, {7, exit_pass}}));
  const Run run = prove(workspace, workspace.write("design.toml", fmt::format(R"(
    rtl = {{ top = "slow", sources = ["slow.sv"], clock = "clk", reset = "rst", reset_cycles = {} }}
    contract = {{ acc = "int8", out = "int8" }}
    input = [{{ acc = "d", valid = "in_valid" }}]
    output = [{{ out = "q", valid = "out_valid" }}])",
                                                                              cycles)));
  INFO(run.output);
  CHECK(run.status == status);
  CHECK(run.says("reset is held for 7 enabled cycles") == (status == exit_pass));
  CHECK(!run.says("the proof passed"));
}

TEST_CASE("a proof that runs out of time is inconclusive") {
  const Workspace workspace;
  const Run run = prove_test_design(workspace, "provable", "TwoHalves --timeout 1");
  INFO(run.output);
  CHECK(run.status == exit_inconclusive);
  CHECK(run.result.at("verdict").text() == "inconclusive");
  CHECK(run.says("nothing is proved: the time ran out"));
}

TEST_CASE("prove enumerates a small space, in files with awkward names") {
  const Workspace workspace;
  const Run run =
      prove(workspace, small_design(workspace, "always_ff @(posedge clk) y <= (a + 8'd77) * 8'd3 * 8'd171 - 8'd77;"));
  INFO(run.output);
  CHECK(run.status == exit_pass);
  CHECK(run.says("by enumeration"));
}

TEST_CASE("prove takes the habits of older Verilog") {
  const Workspace workspace;
  // The lowest set bit is searched for, and put back among the others.
  const Run run = prove(workspace, small_design(workspace, R"(
    integer i;
    reg [7:0] lowest, others;
    initial if ($test$plusargs("waves")) $display("no waves");
    always @* begin : search
      lowest = 0;
      for (i = 0; i < 8; i = i + 1) begin
        lowest = 8'd1 << i;
        if (a[i]) disable search;
      end
      lowest = 0;
    end
    always @* for (i = 0; i < 8; i = i + 1) others[i] = a[i] && (a & ((8'd1 << i) - 8'd1)) != 0;
    always @(posedge clk) y <= $onehot(a) ? lowest : lowest + others;)"));
  INFO(run.output);
  CHECK(run.status == exit_pass);
}

TEST_CASE("prove takes a register with two asynchronous controls") {
  const Workspace workspace;
  const auto [value, is_proved] = GENERATE(table<std::string, bool>({{"'1", true}, {"'0", false}}));
  const Run run = prove(workspace, small_design(workspace, fmt::format(R"(
    logic clear_n, set;
    logic [7:0] held;
    always_ff @(posedge clk) {{clear_n, set}} <= {{a != 0, a == '1}};
    always_ff @(negedge clear_n or posedge clk or posedge set) begin
      if (!clear_n) held <= '0;
      else if (set) held <= {};
      else held <= 8'h55;
    end
    logic [7:0] a_q;
    always_ff @(posedge clk) a_q <= a;
    assign y = !clear_n || set ? held : a_q;)",
                                                                       value)));
  INFO(run.output);
  CHECK(run.status == (is_proved ? exit_pass : exit_wrong_design));
  CHECK(run.says("the proof, and confirmed") == !is_proved);
}

TEST_CASE("prove takes a variable with both kinds of assignment, each at its own time") {
  const Workspace workspace;
  // With `=` the word is overwritten, and with `<=` it is not.
  const auto [sign, is_proved] = GENERATE(table<std::string, bool>({{"<=", true}, {"=", false}}));
  const Run run = prove(workspace, small_design(workspace, fmt::format(R"(
    logic [3:0] words[2], high, seen;
    logic clear, wrong;
    always @(posedge clk) clear <= a == 0;
    always @(posedge clk or posedge clear) begin
      if (clear) wrong = 0;
      else wrong <= #1 0;
    end
    always @(posedge clk) begin
      {{high, words[0]}} {} a;
      for (int i = 0; i < 2; i++) words[i] = a == 8'd77 ? 4'd0 : a[3:0];
      words[1] <= 4'd5;
      case (1'b1)
        a <= 8'd9: seen <= words[1];
        default: seen <= words[1];
      endcase
    end
    assign y = {{high, words[0]}} ^ 8'(wrong || words[1] != 4'd5 || seen != words[0] && high != 4'd4);)",
                                                                       sign)));
  INFO(run.output);
  CHECK(run.status == (is_proved ? exit_pass : exit_wrong_design));
  CHECK(run.says("the proof, and confirmed") == !is_proved);
}

TEST_CASE("prove refuses what it cannot model, and names the line") {
  const Workspace workspace;
  const auto [body, cause] = GENERATE(table<std::string, std::string>({
      {"always_latch if (a[0]) y = a;", "a latch"},
      {"always_ff @(negedge clk) y <= a;", "the other clock edge"},
      {"logic g; assign g = clk & a[0]; always_ff @(posedge g) y <= a;", "a gated clock"},
      {"assign y = a + y;", "a combinational loop"},
      {"real r; always_comb begin r = a; y = 8'($rtoi(r)); end", "cannot read 'small_one'"},
  }));
  const Run run = workspace.run({"prove", small_design(workspace, body)});
  INFO(run.output);
  CHECK(run.status == exit_bad_input);
  CHECK(run.says(cause));
  CHECK(run.says("a;b.sv:2"));
}

TEST_CASE("prove refuses a second driver that only synthesis sees") {
  const Workspace workspace;
  const Run run = workspace.run({"prove", small_design(workspace, R"(
    wire [7:0] shared = a;
    always_ff @(posedge clk) y <= shared;
    `ifdef SYNTHESIS
    assign shared = ~a;
    `endif)")});
  INFO(run.output);
  CHECK(run.status == exit_bad_input);
  CHECK(run.says("'shared' has two drivers"));
}

TEST_CASE("prove says that it cannot read C code") {
  const Workspace workspace;
  workspace.write("same.c", "#ifdef __cplusplus\nextern \"C\"\n#endif\nchar same(char value) { return value; }\n");
  workspace.write("top.sv", R"(
    module top(input logic [7:0] d, output logic [7:0] q);
      import "DPI-C" pure function byte same(byte value);
      assign q = same(d);
    endmodule)");
  const fs::path design = workspace.write(
      "design.toml", fmt::format("rtl = {{ top = 'top', sources = ['top.sv', 'same.c'] }}\n{}", byte_to_byte));
  const Run run = workspace.run({"prove", design});
  INFO(run.output);
  CHECK(run.status == exit_bad_input);
  CHECK(run.says("C code behind a DPI import cannot be proved"));
}

TEST_CASE("prove refuses a design that multiplies and adds") {
  const Run run = Workspace().run({"prove", in_repository("examples/fir_filter/design.toml")});
  CHECK(run.status == exit_bad_input);
  CHECK(run.says("`prove` takes no sum, min or max over several terms"));
}

}  // namespace
}  // namespace bitexact::test
