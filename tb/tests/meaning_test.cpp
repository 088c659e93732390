// What the standard says that RTL means, where Verilator alone would simulate something else.
#include "tb/dut/elaborate.hpp"
#include "tb/dut/meaning/hazards.hpp"
#include "tb/dut/model.hpp"
#include "tb/dut/synthesized.hpp"
#include "tb/support/files.hpp"
#include "tb/tests/planted.hpp"

namespace bitexact::test {
namespace {

// A module `m` with a clock, whose byte `q` should equal its byte `d`. `after` follows it in the file.
class Snippet : public Workspace {
 public:
  explicit Snippet(const std::string& body, const std::string& after = "", const std::string& rtl_keys = "") {
    write("m.sv",
          fmt::format("module m (input logic clk, input logic [7:0] d, output logic [7:0] q);\n{}\nendmodule\n{}\n",
                      body, after));
    write("design.toml", fmt::format("[rtl]\ntop = \"m\"\nclock = \"clk\"\n{}\n{}latency = 0\n",
                                     rtl_keys.empty() ? R"(sources = ["m.sv"])" : rtl_keys, byte_to_byte));
  }

  [[nodiscard]] Design design() const { return load_design(path() / "design.toml"); }
  [[nodiscard]] Run verdict() const { return check("design.toml"); }
  // Empty if the design is accepted.
  [[nodiscard]] std::string refusal() const {
    try {
      std::ignore = design();
    } catch (const InputError& error) {
      return error.report();
    }
    return {};
  }
};

bool says(const std::string& text, const std::string& words) {
  return join(split(text), " ").find(words) != std::string::npos;
}

}  // namespace

TEST_CASE("an x never becomes a lucky constant") {
  const TestDesign design("unknowns");
  for (const char* fault :
       {"BitBelow",        "BitAbove",         "SignedIndex",    "PartOverTheTop", "PartBelowTheBottom",
        "AscendingPart",   "ArrayWord",        "PackedWord",     "PastTheMember",  "LoopOneTooFar",
        "ConstantBit",     "ConstantPart",     "InFunction",     "TableEntry",     "IndexIsUnknown",
        "Quotient",        "Remainder",        "Default",        "Floats",         "Undriven",
        "OpenInput",       "WriteDoesNotWrap", "ResultIsNotSet", "LocalIsNotSet",  "DividingAssignment",
        "DelayedQuotient", "ArrayRow",         "UnpackedStruct", "ReadInMacro",    "ConcatenationDoesNotWrap",
        "InConcatenation", "WideIndex",        "PowerOfZero"})
    design.expect({fault, "output"});
  for (const char* right :
       {"", "InsideOfPart", "InsideOfAscendingPart", "InsideOfPackedPart", "NarrowIndexWraps", "KeepsSign",
        "GuardedQuotient", "WriteIsDropped", "SetBitByBit", "PartOfConcatenationIsDropped", "UnpackedValues",
        "WritesInsideOfPart", "WritesInsideOfAscendingPart", "LawfulPower"})
    CHECK_FALSE(says(design.expect({right, "pass"}).output, "note"));
  design.expect({"ComparisonInBit31", "pass"});
  CHECK(says(design.check("Quotient").failure("text"), "unknowns.sv:"));
}

TEST_CASE("a one-bit x that a single directed case reaches is tried as 0 and as 1") {
  // Only the row of the vector file has this value. Whatever the x is at a random power-up, one of the ties is lucky.
  const Workspace workspace;
  workspace.write("m.sv", R"(
    module m (input logic lucky, input logic [31:0] d, output logic [31:0] q);
      wire open = 1'bx;
      assign q = d ^ 32'(d == 32'd305419897 && open != lucky);
    endmodule)");
  workspace.write("design.toml", R"(
    rtl = { top = "m", sources = ["m.sv"], tie = { lucky = 0 } }
    contract = { acc = "int32", out = "int32" }
    input = [{ acc = "d" }]
    output = [{ out = "q" }])");
  workspace.write("row.csv",
                  "acc,multiplier,shift,zero_point,qmin,qmax,recipe,rounding,overflow,expected\n"
                  "305419897,1,0,0,-2147483648,2147483647,exact,half_even,saturate,305419897\n");
  for (const char* tie : {"lucky=0", "lucky=1"}) {
    for (const char* seed : {"1", "2", "3", "4"}) {
      Words options{"--tie", tie, "--seed", seed, "--cases", "100"};
      INFO(join(options, " "));
      CHECK(workspace.check("design.toml", options).status == exit_pass);
      options.insert(options.end(), {"--vectors", "row.csv"});
      CHECK(workspace.check("design.toml", options).status == exit_wrong_design);
    }
  }
}

TEST_CASE("a delayed write to a part that starts below bit 0 of an array's word keeps the bits inside") {
  const Snippet snippet(R"(
  logic [7:0] words[2], last;
  logic has_run = 0;
  always_ff @(posedge clk) begin
    words[d[7]] <= 0;
    words[d[7]][d[2:0]-:4] <= d[6:3];
    last <= d;
    has_run <= 1;
  end
  assign q = d ^ 8'(has_run && words[last[7]] != 8'(16'(last[6:3]) << last[2:0] >> 3));)");
  CHECK(snippet.verdict().status == exit_pass);
}

TEST_CASE("an index that cannot leave its range costs nothing") {
  const auto has_unknowns = [](const std::string& body) { return Snippet(body).design().netlist.has_unknowns; };
  CHECK_FALSE(has_unknowns("wire [2:0] i = d[2:0]; always_comb for (int k = 0; k < 8; k++) q[k] = d[i] ^ d[7-k] / 2;"));
  CHECK(Snippet("assign q = d[8];").design().netlist.unknowns.size() == 1);
  CHECK(has_unknowns("wire [3:0] i = d[3:0]; assign q = d[i];"));
}

TEST_CASE("turning the lint off does not hide a constant index outside its range") {
  const Snippet snippet("assign q = d[8];", "",
                        GENERATE(as<std::string>{}, "sources = ['m.sv']\nverilator_args = ['-Wno-lint']",
                                 "sources = ['off.vlt', 'm.sv']"));
  snippet.write("off.vlt", "`verilator_config\nlint_off -file \"*\"\n");
  CHECK_FALSE(snippet.design().netlist.hazards->read_selects.empty());
}

TEST_CASE("the clock has a high phase, and a reset that powers up active acts") {
  const TestDesign design("phases");
  design.expect_each({{"", "pass"},
                      {"HighLatch", "pass"},
                      {"FallingEdge", "pass"},
                      {"GateGlitches", "fail"},
                      {"LatchSkipsAStage", "fail"}});
  CHECK(says(design.expect({"FinalCheckFails", "protocol assertion"}).output, "the books do not balance"));
}

TEST_CASE("only a clock that is more than a rising edge gets two phases") {
  const std::string flop =
      "module flop (input c, input [7:0] a, output logic [7:0] y); always_ff @(EDGE c) y <= a; endmodule";
  const auto two_phases = [&](const std::string& clock, const char* edge) {
    return needs_two_phases(
        Snippet("wire c = " + clock + "; flop u (c, d, q);", replace_all(flop, "EDGE", edge)).design());
  };
  CHECK_FALSE(two_phases("clk", "posedge"));
  CHECK(two_phases("clk", "negedge"));
  CHECK(two_phases("~clk", "posedge"));
  CHECK(two_phases("clk & d[0]", "posedge"));
}

TEST_CASE("two drivers and an initial value that should be a wire are refused") {
  struct Row {
    const char *body, *cause;
  };
  const Row row = GENERATE(values<Row>({
      {"assign q = d; assign q[3] = d[0];", "'q' has two drivers"},
      {"assign q = d; copy u (d, q);", "'q' has two drivers"},
      {"always @* q = d; always @* q[7:6] = d[1:0];", "'q' has two drivers"},
      {"always @(posedge clk) q[d[2:0]] <= 1; always @(posedge clk) if (d == 0) q <= 0;", "'q' has two drivers"},
      {"for (genvar g = 0; g < 2; g++) assign q[3*g+:5] = d[4:0];", "'q' has two drivers"},
      {"always_comb for (int i = 0; i < 8; i++) q[i] = d[i]; assign q[3] = 0;", "'q' has two drivers"},
      {"always @* for (int i = 3; i > 0; i--) q[2*i+:2] = 0; assign q[2:0] = 0;", "'q' has two drivers"},
      {"copy u (d, q), v (~d, q); always @* casez (d) 8'b1???????: $stop; endcase", "'q' has two drivers"},
      {"always @* for (int i = 0; i < 4; i++) q[2*i] = 0; assign {q[1], q[3], q[5], q[7]} = 0;", ""},
      {"always @* for (int i = 0; i < 8; i++) if (i != 3) q[i] = d[i]; assign q[3] = 0;", ""},
      {"reg [7:0] r[1]; always @(posedge clk) r[0] <= d; assign q = r[0];"
       "always @(posedge clk) for (int i = 1; i < 1; i++) r[i] <= r[i-1];",
       ""},
      {"reg [7:0] r[1]; always @(posedge clk) r[0] <= d; assign q = r[0];"
       "always @(posedge clk) for (int i = 0; i < 1; i++) if (i > 0) r[i] <= r[i-1];",
       ""},
      {"assign q = d; assign q = 0;", "'q' has two drivers"},
      {"copy u (d, q); assign q = 0;", "'q' has two drivers"},
      {"always_comb case (1'b1) d[0]: q = d; default: q = 0; endcase assign q[0] = 0;", "'q' has two drivers"},
      {"wire [7:0] a = d + 1, b = d + 2, t = d[0] ? d : 'z; assign q = a; assign q = b;", "'q' has two drivers"},
      {"wire [7:0] t, a = d[0] ? d : 'z, b = d[0] ? 'z : d; assign t = a; copy u (b, t); assign q = t;", ""},
      {"copy u (d, q), v (~d, q); wire t = d[0] ? 1'b1 : 1'bz;", "'q' has two drivers"},
      {"wire t; pullup (t); bufif1 (t, d[0], d[1]); bufif0 (t, d[2], d[1]); assign q = t;", ""},
      {"initial q = 0; always @(posedge clk) q <= d;", ""},
      {"assign q = 0; assign q = 0;", ""},
      {"logic [7:0] v = d; assign q = v;", "'v' takes the value of 'd' once"},
      {"for (genvar g = 0; g < 2; g++) begin wire [3:0] h = d[4*g+:4]; assign q[4*g+:4] = h; end", ""},
      {"bus b (); assign b.v = d; assign b.v = ~d; assign q = b.v;", "'v' has two drivers"},
      {"always @(posedge clk) if (d[0]) for (int i = 0; i < 8; i++) q[i] <= 0;\n"
       "always @(posedge clk) if (d[1]) for (int i = 4; i < 8; i++) q[i] <= 1;",
       "'q' has two drivers"},
      {"bus b[2] (); for (genvar g = 0; g < 2; g++) assign b[g].v = d + g; assign q = b[0].v ^ b[1].v;", ""},
      {"bus b[2] (); assign b[0].v = d; assign b[1].v = ~d; assign q = b[0].v ^ b[1].v;", ""},
      {"assign q = d; assign q = d;", ""},
      {"task put; q <= d; endtask always @(posedge clk) put(); always @(posedge clk) q <= 0;", "'q' has two drivers"},
      {"task get(output [7:0] v); v = d; endtask always_comb get(q); always @* q = ~d;", "'q' has two drivers"},
      {"task get(input [3:0] a, output [3:0] v); v = a; endtask always @* get(d[3:0], q[3:0]);"
       "always @* get(.a(d[7:4]), .v(q[7:4]));",
       ""},
      {"typedef struct {logic [7:0] a, b;} s_t; s_t s; assign s.a = d; assign s.a = ~d; assign q = s.a;",
       "has two drivers"},
      {"typedef struct {logic [7:0] a, b;} s_t; s_t s; assign s.a = d; assign s.b = ~d; assign q = s.a + s.b;", ""},
      {"reg [3:0] t; always @* begin t = d[3:0]; q[3:0] = t; end always @* begin t = d[7:4]; q[7:4] = t; end", ""},
      {"reg [7:0] t; always @(posedge clk) t = t + d; always @(posedge clk) begin t = t - 1; q <= t; end",
       "'t' has two drivers"},
      {"reg [7:0] t; assign q = t; always @* begin t = d; t = t + 1; end always @* begin t = ~d; t = t + 1; end",
       "'t' has two drivers"},
      {"wire [7:0] t; assign t = d[0] ? d : 'z; assign t = d[0] ? 'z : d; assign q = t;", ""},
      {"integer i; always @* for (i = 0; i < 4; i++) q[i] = d[i]; always @* for (i = 4; i < 8; i++) q[i] = d[i];", ""},
      {"reg [7:0] r[4]; always @(posedge clk) r[d[1:0]] <= d; always @(posedge clk) r[d[3:2]] <= d; assign q = r[0];",
       ""},
      {"int n; always @(posedge clk) n <= 1; always @(posedge clk) n <= 2; final $display(n); assign q = d;", ""},
      {"logic [7:0] k = 1, v = k + 1; assign q = d + v;", ""},
  }));
  const std::string refusal = Snippet(row.body,
                                      "interface bus; logic [7:0] v; endinterface\n"
                                      "module copy (input [7:0] a, output [7:0] y); assign y = a; endmodule")
                                  .refusal();
  INFO(row.body << "\n" << refusal);
  CHECK(says(refusal, row.cause));
  CHECK(refusal.empty() == std::string(row.cause).empty());
}

TEST_CASE("a static variable in a procedure does not follow its initial value") {
  const std::string function =
      "function LIFE logic [7:0] f(input logic [7:0] a); logic [7:0] t = a; return t; endfunction assign q = f(d);";
  CHECK(Snippet(replace_all(function, "LIFE", "")).verdict().status == exit_bad_input);
  CHECK(Snippet("always_comb begin : b static logic [7:0] t = d; q = t; end").verdict().status != exit_pass);
  const std::string unused = "always @(posedge clk) begin : b static int unread = d; end ";
  CHECK(Snippet(unused + replace_all(function, "LIFE", "automatic")).verdict().status == exit_pass);
}

TEST_CASE("a module that is defined twice is refused with both places") {
  const std::string refusal =
      Snippet("assign q = d;", "module m (input clk, input [7:0] d, output [7:0] q); endmodule").refusal();
  CHECK(says(refusal, "m.sv:4: error: module 'm' is defined twice"));
  CHECK(says(refusal, "m.sv:1"));
}

TEST_CASE("the text for synthesis is built only where its logic differs") {
  struct Row {
    const char* body;
    bool differs;
  };
  const Row row = GENERATE(values<Row>({
      {"`ifdef SYNTHESIS\nassign q = d + 1;\n`else\nassign q = d;\n`endif", true},
      {"`ifdef VERILATOR\nlogic [7:0] t;\n`else\nlogic [6:0] t;\n`endif\nassign t = d; assign q = t;", true},
      {"always_comb begin q = 0;\n/* Pragma Translate_Off */ q = d; /* pragma translate_on */ end", true},
      {"always_comb begin q = 0; if (d[0])\n`ifndef SYNTHESIS\n; else\n`endif\nq = d; end", true},
      {"// synopsys translate_off\n`define SIM\n// synopsys translate_on\n`ifdef SIM\nassign q = d;\n`endif", true},
      {"`include \"inner/flags.vh\"\n`ifdef SIM\nassign q = d;\n`endif", true},
      {"`include \"inner/flags.vh\"\nassign q = d;\n// synopsys translate_off\n`GREET\n// synopsys translate_on",
       false},
      {"logic [7:0] k; assign q = d + k;\n`ifndef SYNTHESIS\ninitial k = 0;\n`endif", true},
      {"assign q = d;\n`ifndef SYNTHESIS\nint n; always @(posedge clk) begin n <= n + 1; assert (n != d); end\n"
       "watch u (clk, q);\n`endif",
       false},
      {"always @(posedge clk) begin q <= d;\n// synthesis translate_off\nif (d == 0) $display(q);\n"
       "// synthesis translate_on\nend",
       false},
  }));
  INFO(row.body);
  const Snippet snippet(row.body,
                        "module watch (input c, input [7:0] a); always @(posedge c) assert (a != 3); endmodule");
  make_folder(snippet.path() / "inner");
  snippet.write(
      "inner/flags.vh",
      "// synopsys translate_off\n`define SIM\n`define GREET initial $display(1);\n// synopsys translate_on\n");
  const Synthesized other = synthesized(snippet.design());
  CHECK(other.design.has_value() == row.differs);
  CHECK(other.left_out.empty());
}

TEST_CASE("a region that a file leaves open does not hide the next file from synthesis") {
  const Snippet snippet("`ifdef SYNTHESIS\nassign q = d + 1;\n`else\nassign q = d;\n`endif", "",
                        "sources = ['bench.sv', 'm.sv']");
  snippet.write("bench.sv", "// synopsys translate_off\nmodule bench; endmodule\n");
  const Synthesized other = synthesized(snippet.design());
  CHECK(other.design.has_value());
  CHECK(other.left_out.empty());
}

TEST_CASE("a fault that only synthesis reads fails, and replays; a text that cannot be built is named") {
  const Snippet snippet(
      "`ifdef SYNTHESIS\nassign q = d | 8'(d == 6);\n`else\nassign q = d;\n`endif\n"
      "`ifndef VERILATOR\nMAKERS_CELL u ();\n`endif");
  const Run run = snippet.verdict();
  INFO(run.output);
  CHECK(run.status == exit_wrong_design);
  CHECK(says(run.output, "This run is of the text that synthesis reads"));
  CHECK(says(run.output, "MAKERS_CELL"));
  CHECK(snippet.run({"replay", "out/case.json", "--no-wave"}).status == exit_wrong_design);
}

TEST_CASE("what is lawful elsewhere passes: hints, late checks, newer lint codes, DPI and a mixed variable") {
  const Snippet snippet(R"(
  /* verilator lint_off NOTINVENTEDYET */
  import "DPI-C" function byte negated(input byte value);
  logic [1:0][7:0] stages;
  logic [7:0] seen; localparam Odd = 8'b???????1; wire is_odd = d ==? Odd;
  assign stages[0] = negated(d);
  always_ff @(posedge clk) stages[1] <= stages[0];
  always_ff @(posedge clk) seen <= 42;
  always_comb begin
    casez (d) Odd: q = is_odd ? d : 0; default: q = -stages[0] ^ 8'(d[0]); endcase
    case (d[1:0])  // synopsys full_case
      0: q = d;
    endcase
  end
  initial begin
    #100;
    if (seen != 42) $error("not yet");
  end
  initial #1000000 $fatal(1, "watchdog");)",
                        "", R"(sources = ["m.sv", "negated.c"])");
  snippet.write("negated.c", "#include \"offset.h\"\nchar negated(char value) { return OFFSET - value; }\n");
  snippet.write("offset.h", "#define OFFSET 0\n");
  const Run run = snippet.verdict();
  INFO(run.output);
  CHECK(run.status == exit_pass);
  CHECK(says(run.output, "m.sv:20 only waits and then stops"));
  snippet.write("offset.h", "#define OFFSET 1\n");
  CHECK(snippet.verdict().status == exit_wrong_design);
}

TEST_CASE("a stop at time 0 has its own text, and a missing memory file is bad input") {
  const Snippet snippet(R"(
  logic [7:0] table_q[1];
  assign q = d;
  initial begin
    $readmemh("table.hex", table_q);
    if (table_q[0] == 1) begin $display("the table is out of date"); $finish; end
  end)");
  const Run missing = snippet.verdict();
  CHECK(missing.status == exit_bad_input);
  CHECK(says(missing.output, "'table.hex'"));
  snippet.write("table.hex", "01\n");
  const Run stopped = snippet.run({"check", "design.toml"});
  INFO(stopped.output);
  CHECK(stopped.status == exit_wrong_design);
  CHECK(says(stopped.output, "the table is out of date"));
}

}  // namespace bitexact::test
