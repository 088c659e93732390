// What the standard says that RTL means, where Verilator alone would simulate something else.
#include "tb/dut/elaborate.hpp"
#include "tb/dut/meaning/hazards.hpp"
#include "tb/dut/model.hpp"
#include "tb/dut/synthesized.hpp"
#include "tb/dut/verilator.hpp"
#include "tb/support/files.hpp"
#include "tb/tests/icarus.hpp"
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

// For a Snippet to instantiate. Icarus reads the first of these.
const std::string plain_parts = R"(
module copy (input [7:0] a, output [7:0] y); assign y = a; endmodule
module stub (output [7:0] y); endmodule
module unset (output logic [7:0] y); endmodule
module old_unset (y); output [7:0] y; reg [7:0] y; endmodule)";
const std::string parts = plain_parts + R"(
module hard (input [7:0] a, inout [7:0] y); assign y = a; endmodule
module pad (input [7:0] a, input e, inout [7:0] y); assign y = e ? a : 'z; endmodule
module tap (inout [7:0] a, output [7:0] y); assign y = a; endmodule
interface bus; logic [7:0] v; task put(input [7:0] a); v <= a; endtask endinterface
module sender (bus b, input [7:0] a); assign b.v = a; endmodule
module caller (input c, bus b, input [7:0] a); always @(posedge c) b.put(a); endmodule
module store (output logic [7:0] r);
  task put(input [7:0] a); r <= a; endtask
  task get(output [7:0] a); a = 1; endtask
endmodule
module counter (input c, output logic [7:0] r);
  task clear; r <= 0; endtask
  always @(posedge c) r <= r + 1;
endmodule)";

// A cause that is empty says that the design is accepted.
void expect_cause(const std::string& body, const std::string& cause) {
  const std::string refusal = Snippet(body, parts).refusal();
  INFO(body << "\n" << refusal);
  CHECK_THAT(refusal, ContainsSubstring(cause));
  CHECK(refusal.empty() == cause.empty());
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
    CHECK_FALSE(design.expect({right, "pass"}).says("note"));
  design.expect({"ComparisonInBit31", "pass"});
  // One bit is unknown, for one input that only the sweep is sure to give.
  for (int seed = 2; seed <= 7; ++seed) design.expect({fmt::format("LocalIsNotSet --seed {}", seed), "output"});
  CHECK_THAT(design.check("Quotient").failure("text"), ContainsSubstring("unknowns.sv:"));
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
  workspace.write("row.csv", std::string(vector_header) +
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

TEST_CASE("a constant index outside its range does not wrap, however it is written") {
  const std::string taps = "localparam N = 4; wire [7:0] r[N]; for (genvar g = 0; g < N; g++) assign r[g] = d; ";
  const auto overruns = [&](const std::string& body) {
    return Snippet(taps + body, parts).design().netlist.unknowns.size();
  };
  CHECK(overruns("assign q = r[N];") == 1);
  CHECK(overruns("assign q = r[N - 1] + r[2 ** 2 - 1] + r[$clog2(N) + 1][N * 2 - 1] + r[(N + 3) % N];") == 0);
  CHECK(overruns("for (genvar g = 0; g < 8; g++) assign q[g] = d[g + 1];") == 1);
  CHECK(overruns("genvar g; for (g = -1; g < 7; g++) begin : b localparam K = g + 1; assign q[K] = d[K]; end") == 0);
  CHECK(overruns("for (genvar g = 0; g < 2; g++) copy u (r[g - 1], );") == 1);
  CHECK(overruns("struct packed {logic [1:0][7:0] x;} s; assign s = {d, d}; assign q = s.x[N - 2][d[2:0]];") == 1);
  CHECK(overruns("enum {Low, High = 4} e; assign q = r[High];") == 1);
  const std::string table = "localparam logic [7:0] T[4] = '{0, 1, 2, 3}; ";
  CHECK(overruns(table + "assign q = d + T[N - 1][N];") == 0);
  CHECK(overruns(table + "localparam K = T[1][2 * N]; assign q = d + K;") == 1);
  CHECK(Snippet(taps + table + "assign q = d + T[N];").verdict().status == exit_wrong_design);
  CHECK(overruns("bus b (); assign b.v = d; assign q = b.v[N + N];") == 1);

  CHECK(Snippet(taps + "assign q = r[N];").verdict().status == exit_wrong_design);
  CHECK(Snippet(taps + "assign q = r[$size(r)];").verdict().status == exit_wrong_design);
  CHECK(Snippet(taps + "logic [7:0] s[N]; always @* s[0] = r[$high(r)]; always @* s[N] = 0; assign q = s[0];")
            .verdict()
            .status == exit_pass);
  const std::string chain = "wire [7:0] r[N]; for (genvar g = 0; g < N; g++) copy u (r[g], r[g + 1]); assign q = r[2];";
  expect_cause("localparam N = 4; " + chain, "drives 'r' at the index 4, which is outside [0:3]");
  expect_cause("localparam N = 3; " + chain, "");  // No bit of the index is cut, so it is dropped.
}

TEST_CASE("a constant index has the value that the standard gives it") {
  struct Row {
    const char* index;
    int value;
  };
  const Row row = GENERATE(values<Row>({{"(0 - 1) % Unsigned", 3},
                                        {"(0 - 1) % 4", -1},
                                        {"Narrow + 2'd1", 0},
                                        {"Narrow + 1", 4},
                                        {"Narrow + 3'b001", 4},
                                        {"Narrow > 2 && Unsigned != 4 ? 4 : 3", 3},
                                        {"-1 < Unsigned || Narrow == 2 ? 3 : 4", 4},
                                        {"Narrow == 3 ? 3 : Table[9][0]", 3},
                                        {"Table[2][0]", 4},
                                        {"Table[1][0]", 3},
                                        {"next(2)", 3},
                                        {"next(next(2))", 4},
                                        {"next(-2) + 1", 0},
                                        {"sizes::N - 1", 3},
                                        {"sizes::Twice / 2", 4},
                                        {"sizes::Last", 1},
                                        {"Twice - 5", 3}}));
  const std::string packages = R"(
package sizes; localparam int unsigned N = 4, Twice = 2 * N; enum {First, Last} e; endpackage
package other; localparam N = 8, Last = 9; function automatic [7:0] same([7:0] a); return a; endfunction endpackage
)";
  const Snippet snippet(
      fmt::format("import sizes::Twice; localparam int unsigned Unsigned = 4; localparam [1:0] Narrow = 3;"
                  "localparam int Table[1:2][2] = '{{'{{3, 5}}, '{{4, 6}}}};"
                  "function automatic int next(int i); return i + 1; endfunction "
                  "wire [7:0] r[4]; assign r[{}] = d; assign q = other::same(r[3]);",
                  row.index),
      "", "sources = ['packages.sv', 'm.sv']");
  snippet.write("packages.sv", packages);
  INFO(row.index);
  if (row.value >= 0 && row.value < 4) {
    CHECK(snippet.refusal().empty());
  } else {
    CHECK_THAT(snippet.refusal(), ContainsSubstring(fmt::format("drives 'r' at the index {},", row.value)));
  }
}

TEST_CASE("the key of an associative array is outside no range") {
  const Snippet snippet(
      "int seen[2][int]; assign q = d; initial begin seen[1][70] = 5; if (seen[1][70] != 5) $fatal; end");
  CHECK(snippet.verdict().status == exit_pass);
}

TEST_CASE("a ref argument has its value, or the design is refused") {
  const Snippet reads(
      "function automatic [7:0] get(ref logic [7:0] a); return a; endfunction "
      "logic [7:0] t; always_comb begin t = d; q = get(t); end");
  if (verilator().number == 5006) {
    CHECK_THAT(reads.refusal(), ContainsSubstring("passes no value into the `ref` argument 'a'"));
  } else {
    CHECK(reads.verdict().status == exit_pass);
  }
  const Snippet sets("task automatic put(ref logic [7:0] y, input [7:0] a); y = a; endtask always_comb put(q, d);");
  CHECK(sets.verdict().status == exit_pass);
}

TEST_CASE("a wired net is the OR or the AND of its drivers, or is refused") {
  const Snippet any("wor [7:0] t; assign t = d & 8'h0f; assign t = d & 8'hf0; assign q = t;");
  if (verilator().number == 5006) {
    CHECK_THAT(any.refusal(), ContainsSubstring("Unsupported: wor"));
    return;
  }
  CHECK(any.verdict().status == exit_pass);
  CHECK(Snippet("wand [7:0] t; assign t = d | 8'h0f; assign t = d | 8'hf0; assign q = t;").verdict().status ==
        exit_pass);
  expect_cause("wand [7:0] t; copy u (d | 8'h0f, t); assign t = d | 8'hf0; assign q = t;", "'t' has two drivers");
}

TEST_CASE("an input that is connected cannot also be driven by its hierarchical name") {
  // Older Verilators refuse any write to an input themselves.
  CHECK_THAT(Snippet("copy u (d, q); assign u.a = ~d;", parts).refusal(),
             ContainsSubstring("'a' has two drivers") || ContainsSubstring("ASSIGNIN"));
}

TEST_CASE("turning the lint off does not hide a constant part outside its range") {
  const Snippet snippet("assign q = d[8:1];", "",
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
  CHECK(design.expect({"FinalCheckFails", "protocol assertion"}).says("the books do not balance"));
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
      {"always @* for (int i = 3; i > 0; i--) q[2*i+:2] = d[1:0]; assign q[2:0] = 0;", "'q' has two drivers"},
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
      {"always @(posedge clk) q = d; always @(d) if (d[0]) q = 0;", ""},
      {"always @(posedge clk) q = d; always @(d) if (d[0]) q = 0; else q = ~d;", "'q' has two drivers"},
      {"always @(posedge clk) q = d; always @(d) q[3:0] = 0;", "'q' has two drivers"},
      {"always @(posedge clk) q = d; always @(d) case (d[0]) 0: q = 0; 1: q = 1; endcase", "'q' has two drivers"},
      {"tri [7:0] t; assign t = d; assign t = ~d; assign q = t;", "'t' has two drivers"},
      {"wire [7:0] t; hard u (d, t), v (~d, t); assign q = t;", "'t' has two drivers"},
      {"wire [7:0] t; pad u (d, d[0], t), v (~d, !d[0], t); assign q = t;", ""},
      {"wire [7:0] t; hard u (d, t); tap v (t, q);", ""},
      {"copy u[2] (d, q);", "'q' has two drivers"},
      {"wire [15:0] t; copy u[2] (d, t); assign q = t[7:0] ^ t[15:8];", ""},
      {"logic [7:0] r[1:4]; always @(posedge clk) r[2:3] <= r[1:2]; always @(posedge clk) r[2] <= d; assign q = r[3];",
       "'r' has two drivers"},
      {"logic [7:0] r[1:4]; always @(posedge clk) r[2:3] <= r[1:2]; always @(posedge clk) {r[1], r[4]} <= d; assign q "
       "= r[3];",
       ""},
      {"reg [7:0] n; always @* for (n = d; n > 9; n = n - 9); always @* n = ~d; assign q = n;", "'n' has two drivers"},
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
  expect_cause(row.body, row.cause);
}

TEST_CASE("a second driver is found in nested loops, just where their bits meet") {
  const std::string array = "logic [7:0] r[3][4]; assign q = r[d[0]][d[2:1]]; ";
  const std::string nest = "always @(posedge clk) for (int i = 0; i < 3; i++) for (int j = 1; j < 4; j++) ";
  const std::string later = "always @(posedge clk) ";
  expect_cause(array + nest + "r[i][j] <= d; " + nest + "r[i][j] <= 0;", "'r' has two drivers");
  expect_cause(array + nest + "if (d[0]) r[i][j] <= d; " + later + "r[2][3] <= 0;", "'r' has two drivers");
  expect_cause(array + nest + "r[i][j] <= d; " + later + "for (int i = 0; i < 3; i++) r[i][0] <= 0;", "");
  expect_cause(array + nest + "r[i][i] <= d; " + later + "r[1][2] <= 0;", "");
  expect_cause(array + nest + "if (j != 2) r[i][j] <= d; " + later + "r[1][2] <= 0;", "");
  expect_cause(array + "logic c; " + nest + "begin c = j != 2; if (c) r[i][j] <= d; end " + later + "r[1][2] <= 0;",
               "");
  const std::string flat = "logic [95:0] r; assign q = r[8*d[2:0]+:8]; ";
  expect_cause(flat + nest + "r[(4*i+j)*8+:8] <= d; " + later + "r[40] <= 0;", "'r' has two drivers");
  expect_cause(flat + nest + "r[(4*i+j)*8+:8] <= d; " + later + "r[39:32] <= 0;", "");
  expect_cause(flat + nest + "r[i*j*8+:8] <= d; " + later + "r[47:40] <= 0;", "");
}

TEST_CASE("a loop drives the bits of just those rounds that may run") {
  // Each of these drives q[3], and none drives q[4].
  const std::string body =
      GENERATE(as<std::string>{}, "for (int i = 0; i < 4; i++) if (d[i]) q[i] <= 1;",
               "for (int i = 0; i < 8; i++) if (d[i] && i < 4) q[i] <= 1;",
               "for (int i = 0; i != 4; i++) case (d[1:0]) 0: q[i] <= 1; default: ; endcase",
               "for (int i = 0; i < 8; i++) case (i) 1, 3: q[i] <= 1; default: ; endcase",
               "for (int i = 0; i < 8; i++) begin if (i == 4) break; q[i] <= 1; end",
               "for (int i = 0; i < 8; i++) begin if (!Mask[i]) continue; q[i] <= 1; end",
               "for (int i = 1; i < 3; i++) if (Table[i] == 3) q[i + 2] <= 1;",
               "for (int i = 0; i < 2; i++) q[2 * (i + 1) - 1 -: 2] <= 1;",
               "for (int i = 0; i < 8; i++) begin automatic int k = i / 2; q[k] <= 1; end",
               "for (int i = 0; i < 8; i++) q[half(i)] <= 1;",
               "for (int i = 0; i < 5; i++) for (int j = i; j < 4; j++) q[i] <= 1;",
               "for (int i = 7; i < 13; i++) if (i > 7) q[i] <= 1; else q[3] <= 1;",
               "for (int i = 0; i < 4; i++) if ({i[1:0], 1'b0} == 3'd6) q[3] <= 1; else if ($clog2(i) > 1) q[4] <= 1;",
               "for (int i = 0; i < 4; i++) put(i);", "if (half(7) == 3) q[3] <= 1; else q[4] <= 1;");
  const std::string first =
      "localparam Mask = 8'h0b; localparam int Table[2:1] = '{4, 3};"
      "function automatic int half(int i); if (i < 2) return 0; return i / 2; endfunction "
      "task automatic put(int i); q[i] <= 1; endtask always @(posedge clk) " +
      body;
  expect_cause(first + " always @(posedge clk) q[3] <= 0;", "'q' has two drivers");
  expect_cause(first + " always @(posedge clk) q[4] <= 0;", "");
}

TEST_CASE("a net that is pulled gives its level where its driver lets go") {
  CHECK(Snippet("tri1 [7:0] t; assign t = d != 8'hff ? d : 'z; assign q = t;").verdict().status == exit_pass);
}

TEST_CASE("of a case on a parameter, only the chosen item drives") {
  expect_cause("always @* casez (2'd2) 2'b1?: q = ~d; default: ; endcase always @* q = d;", "'q' has two drivers");
  expect_cause("always @* case (1'b1) 1'b0: q = 0; d[0]: ; endcase always @* q = d;", "");
  const std::string choice = "always @* case (P) 0, 1: q[0] = d[0]; 2: q[1] = d[0]; default: q[2] = d[0]; endcase ";
  expect_cause("localparam P = 1; " + choice + "always @* q[0] = d[1];", "'q' has two drivers");
  expect_cause("localparam P = 1; " + choice + "always @* q[2:1] = d[1:0];", "");
  expect_cause("localparam P = 3; " + choice + "always @* q[2] = d[1];", "'q' has two drivers");
  expect_cause("localparam P = 3; " + choice + "always @* q[1:0] = d[1:0];", "");
  expect_cause("always @* case (5) inside [4:6]: ; default: q = d; endcase always @* q = ~d;", "");
}

TEST_CASE("two blocks may share a variable only if no value passes from one to the other") {
  const std::string shared = "logic [3:0] t; always @(posedge clk) begin t = d[7:4]; q[7:4] <= t; end ";
  const auto beside = [&](const std::string& statements) {
    return shared + "always @(posedge clk) begin " + statements + " q[3:0] <= t; end";
  };
  expect_cause(beside("if (d[0]) t = 1;"), "'t' has two drivers");
  expect_cause(beside("if (d[0]) t = 1; else t = t + 1;"), "'t' has two drivers");
  expect_cause(beside("for (int i = 0; i < 4; i++) if (d[i]) t = t + 1;"), "'t' has two drivers");
  expect_cause(beside("case (d[0]) 0: t = 1; default: ; endcase"), "'t' has two drivers");
  expect_cause(beside("if (d[0]) t = 1; else if (d[1]) t = 2; else t = 3;"), "");
  expect_cause(beside("case (d[0]) 0: t = 1; 1: t = 2; endcase"), "");
  expect_cause(beside("for (int i = 0; i < 4; i++) if (i == 0) t = 0; else t = t + d[i];"), "");
  expect_cause("if (1) begin : g logic [7:0] t; always @* t = d; always @* t = ~d; end assign q = g.t;",
               "'t' has two drivers");
}

TEST_CASE("a second driver is found in a function") {
  const std::string keeps = "logic [7:0] t, u; function [7:0] f(input [7:0] a); t = a; f = a + 1; endfunction ";
  expect_cause(keeps + "always @* u = f(d); always @* t = ~d; assign q = t + u;", "'t' has two drivers");
  expect_cause(keeps + "copy c (f(d), u); wire [7:0] w = f(~d); assign q = t + u + w;", "'t' has two drivers");
  expect_cause(keeps +
                   "function [7:0] g(input [7:0] a); g = f(a); endfunction always @* u = g(d); always @* t = ~d;"
                   "function [7:0] peek(input a); peek = t; endfunction assign q = u + peek(0);",
               "'t' has two drivers");
  expect_cause(keeps + "always @* u = f(d) + f(~d); assign q = t + u;", "");
  // Older Verilog has its functions work in the module's variables.
  expect_cause(
      "reg [7:0] t; integer i; function [7:0] f(input [7:0] a); t = a; for (i = 0; i < 8; i++) f[i] = t[7-i];"
      "endfunction wire [7:0] u = f(d); assign q = f(u);",
      "");
  const std::string gives = "logic z; function automatic f(input [7:0] a, output [7:0] y); y = a; f = 0; endfunction ";
  expect_cause(gives + "always @* z = f(d, q); always @* q = ~d;", "'q' has two drivers");
  expect_cause(gives + "logic [7:0] t; always @* begin t = d; z = f(t, q); end", "");
  const std::string refers =
      "logic [7:0] t; always @* t = d; assign q = t; always_comb use_it(t); task automatic use_it(ref logic [7:0] y); ";
  expect_cause(refers + "y = ~d; endtask", "'t' has two drivers");
  // The oldest Verilator would write junk back to `t`.
  expect_cause(refers + "$display(y); endtask", verilator().number == 5006 ? "passes no value" : "");

  const Snippet packaged("always @* pack::give(d, q); always @* q = ~d;", "", "sources = ['pack.sv', 'm.sv']");
  packaged.write("pack.sv", "package pack; task give(input [7:0] a, output [7:0] y); y = a; endtask endpackage");
  CHECK_THAT(packaged.refusal(), ContainsSubstring("'q' has two drivers"));
}

TEST_CASE("a second driver is found in another module's task, and behind any hierarchical name") {
  const std::string two = "wire [7:0] a, b; store u (a), v (b); assign q = a + b; always @(posedge clk) u.put(d); ";
  expect_cause(two + "always @(posedge clk) u.put(~d);", "'r' has two drivers");
  expect_cause(two + "always @(posedge clk) u.r <= 0;", "'r' has two drivers");
  expect_cause(two + "always @(posedge clk) v.put(~d);", "");
  expect_cause(two + "task put(input [7:0] x); v.put(x); endtask always @(posedge clk) put(d);", "");
  expect_cause("counter u (clk, q); always @(posedge clk) if (d[0]) u.clear();", "'r' has two drivers");
  expect_cause("store u (); always_comb u.get(q); always @* q = d;", "'q' has two drivers");
  const std::string rows =
      "for (genvar i = 0; i < 2; i++) begin : g wire [7:0] r; store u (r); end "
      "assign q = g[0].r + g[1].r; always @(posedge clk) g[0].u.put(d); ";
  expect_cause(rows + "always @(posedge clk) g[0].u.put(d);", "'r' has two drivers");
  expect_cause(rows + "always @(posedge clk) g[1].u.put(d);", "");
  const std::string buses = "bus a (), b (), c[2] (); assign q = a.v + b.v + c[0].v + c[1].v; ";
  expect_cause(buses + "caller u (clk, a, d), v (clk, a, ~d);", "'v' has two drivers");
  expect_cause(buses + "caller u (clk, a, d), v (clk, b, ~d);", "");
  expect_cause(buses + "sender u (a, d), v (a, ~d);", "'v' has two drivers");
  expect_cause(buses + "sender u (c[1], d); assign c[1].v = 0;", "'v' has two drivers");
  expect_cause("bus c[1:2] (); sender u (c[1], d); assign c[1].v = 0; assign q = c[1].v;", "'v' has two drivers");
  expect_cause(buses + "sender u (c[0], d), v (c[1], d), w (a, d); assign b.v = 0;", "");
}

TEST_CASE("a second driver is found in an array of unpacked structs") {
  const std::string pairs = "typedef struct {logic [7:0] a, b;} s_t; s_t s[2]; assign q = s[0].a + s[1].b; ";
  const std::string each_a = pairs + "always @(posedge clk) for (int i = 0; i < 2; i++) s[i].a <= d; ";
  expect_cause(pairs + "assign s[1].b = d; assign s[1].b[3] = 0;", "'s' has two drivers");
  expect_cause(pairs + "assign s[1].b = d; assign s[1] = s[0];", "'s' has two drivers");
  expect_cause(pairs + "assign s[1].b = d; assign s[0].b = d; assign s[1].a = d; assign s[0].a = d;", "");
  expect_cause(each_a + "always @(posedge clk) s[1].a <= 0;", "'s' has two drivers");
  expect_cause(each_a + "always @(posedge clk) for (int i = 0; i < 2; i++) s[i].b <= d;", "");
  const std::string rows = "typedef struct {logic [7:0] a[2], b;} s_t; s_t s[2]; assign q = s[1].a[1]; ";
  expect_cause(rows + "assign s[1].a[1] = d; assign s[1].a[1] = ~d;", "'s' has two drivers");
  expect_cause(rows + "assign s[1].a[1] = d; assign s[1].a[0] = ~d; assign s[0].a[1] = 0; assign s[1].b = 1;", "");
}

TEST_CASE("a second driver that is never active is accepted just where Icarus gives the first one's value") {
  struct Row {
    const char* second;
    bool is_lawful;
  };
  const Row row = GENERATE(values<Row>({
      {"wire [7:0] n; assign t = n;", true},
      {"wire [7:0] n[2]; assign n[0] = ~d; assign t = n[1];", true},
      {"wire [7:0] n[2]; assign n[1] = ~d; assign t = n[1];", false},
      {"wire [15:0] n; assign n[11:4] = d; assign t = {n[3:0], n[15:12]};", true},
      {"wire [15:0] n; assign n[12:4] = ~d; assign t = {n[3:0], n[15:12]};", false},
      {"wire [7:0] n, o; copy u (n, o); assign t = o;", true},
      {"stub u (t);", true},
      {"copy u (.a(), .y(t));", true},
      {"unset u (t);", false},
      {"old_unset u (t);", false},
      {"logic [7:0] n; assign t = n;", false},
      {"wire [3:0] n; assign t = n;", false},
      {"wire [7:0] n; assign t = n + 8'd0;", false},
      {"wire n; and (t[0], n, n);", false},
      {"wire [7:0] n[2]; assign t = n[2];", false},
  }));
  INFO(row.second);
  const Snippet snippet(fmt::format("wire [7:0] t; assign t = d; assign q = t; {}", row.second), plain_parts);
  snippet.write("judge.sv", R"(module judge; reg [7:0] d = 8'h5a; wire [7:0] q; m u (1'b0, d, q);
    initial #1 $display("%0s", q === d ? "same" : "other"); endmodule)");
  CHECK(split(run_icarus(snippet.path(), {"-s", "judge", "judge.sv", "m.sv"}).output).back() ==
        (row.is_lawful ? "same" : "other"));
  const std::string refusal = snippet.refusal();
  INFO(refusal);
  CHECK((row.is_lawful ? refusal.empty() : refusal.find("'t' has two drivers") != std::string::npos));
}

TEST_CASE("a driver is left out of the model in just the rounds and the instances in which it is never active") {
  // In each chain the last round drives link[0] a second time, from a net past the end.
  const Snippet snippet(R"(
  wire [7:0] half, whole;
  chain #(2) u_short (d, half);
  chain #(3) u_long (half, whole);
  stub u_stub (.y(whole));
  assign q = whole - 8'd3;)",
                        R"(module stub (output [7:0] y); endmodule
module chain #(parameter N = 1) (input [7:0] a, output [7:0] y);
  wire [7:0] link[N:0], next[N:0];
  genvar k;
  assign link[0] = a;
  for (k = 0; k < N; k = k + 1) begin : g
    assign next[k] = link[N-1-k] + 8'd1;
    if (N > 0) assign link[N-1-k] = next[k+1];
    else assign link[k] = 0;
  end
  assign y = link[N-1];
endmodule)");
  const Run run = snippet.verdict();
  INFO(run.output);
  CHECK(run.status == exit_pass);
  expect_cause("wire [7:0] n; assign q = d; assign q = n;", "'q' has two drivers");  // `q` is a variable.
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
  CHECK_THAT(refusal, ContainsSubstring("m.sv:4: error: module 'm' is defined twice"));
  CHECK_THAT(refusal, ContainsSubstring("m.sv:1"));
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
  CHECK(run.says("This run is of the text that synthesis reads"));
  CHECK(run.says("MAKERS_CELL"));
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
  CHECK(run.says("m.sv:20 only waits and then stops"));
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
  CHECK(missing.says("'table.hex'"));
  snippet.write("table.hex", "01\n");
  const Run stopped = snippet.run({"check", "design.toml"});
  INFO(stopped.output);
  CHECK(stopped.status == exit_wrong_design);
  CHECK(stopped.says("the table is out of date"));
}

}  // namespace bitexact::test
