// The search for another binding, as `check` and `identify` show it.
#include "tb/dut/wrapper.hpp"
#include "tb/explain/layout_search.hpp"
#include "tb/tests/planted.hpp"

namespace bitexact::test {
namespace {

// Its sums are always 0, so no layout fits it.
struct DeadModel {
  static inline std::size_t port_count = 0;
  static inline std::array<std::array<std::uint64_t, 8>, 16> ports;
  static inline std::uint64_t cycles = 0;

  static void power_up(int, void** addresses, ModelEvent*) {
    for (std::size_t i = 0; i < port_count; ++i) addresses[i] = ports.at(i).data();
    ports[1].fill(~std::uint64_t{0});  // The status: every input is ready.
  }

  static constexpr ModelInterface interface {
    .power_up = power_up, .start = [] {}, .tick = [] { ++cycles; }, .finish = [] {}
  };
};

// A case takes a thousand cycles.
Design slowly_paced_design() {
  Netlist netlist{.top = "dead"};
  const auto add = [&](const char* name, Direction direction, int bits) {
    netlist.modules["dead"].signals.push_back(
        {.name = name, .direction = direction, .type = static_cast<int>(netlist.types.size())});
    netlist.types.push_back({.kind = DataType::Kind::vector, .left = bits - 1, .bits = bits});
  };
  for (const char* name : {"clk", "valid"}) add(name, Direction::input, 1);
  for (const char* name : {"x", "w"}) add(name, Direction::input, 16);
  add("raw", Direction::output, 128);
  const char* text = R"(
rtl = { clock = "clk" }
contract = { rows = 2, cols = 2, terms = 64, x = "int8", w = "int8", acc = "int32" }
input = [{ valid = "valid", interval = 16, x = { port = "x", lanes = "row" }, w = { port = "w", lanes = "col" } }]
output = [{ latency = 1, raw = { port = "raw", lanes = "row col" } }]
)";
  return bind({.path = "dead.toml", .document = parse_toml(text, "dead.toml")}, netlist);
}

}  // namespace

TEST_CASE("the search of layouts ends within a count of cycles where nothing fits") {
  const Design design = slowly_paced_design();
  DeadModel::port_count = port_list(design.binding, false).size();
  DeadModel::cycles = 0;
  const LayoutFit fit = fit_layout(design, DeadModel::interface, {.contract_is_open = true, .is_second_guess = true});
  CHECK(!fit.better);
  CHECK(!fit.breaks_protocol);
  CHECK(DeadModel::cycles > 500'000);
  CHECK(DeadModel::cycles < 3'000'000);
}

TEST_CASE("a failure gives the lines of the binding under which the design passes") {
  struct Row {
    const char* why;
    std::vector<Edit> edits;
    const char* binding;
  };
  const Row rows[] = {
      {"reversed lanes", {{R"("sum_o", lanes = "col")", R"("sum_o", lanes = "-col")"}}, R"(col")"},
      {"reversed beats", {{R"(, beats = "-k")", ""}}, R"(beats = "-k")"},
      {"an operand's skew",
       {{R"("k", skew = 1)", R"("k")"}},
       "[[input]]  # 2 of 2\nx = { port = \"act_i\", lanes = \"k\", skew = 1 }"},
      {"a skew that needs another model",
       {{R"("col", skew = 1)", R"("col")"}},
       R"(raw = { port = "sum_o", lanes = "col", skew = 1 })"},
  };
  const Workspace workspace;
  for (const Row& row : rows) {
    const Run run = workspace.check(copy_example(workspace, "systolic_ws", row.edits));
    INFO(row.why << "\n" << run.output);
    CHECK(run.status == exit_wrong_design);
    CHECK_THAT(run.failure("binding"), ContainsSubstring(row.binding));
  }
}

TEST_CASE("a design that takes one case at a time is told so") {
  const Run run = TestDesign("start_done", {{"overlap = false", ""}}).check("");
  INFO(run.output);
  CHECK(run.status == exit_wrong_design);
  CHECK_THAT(run.failure("binding"), ContainsSubstring("overlap = false"));
}

TEST_CASE("wrong arithmetic is not blamed on the binding") {
  const Workspace workspace;
  const fs::path design = copy_example(workspace, "systolic_ws", {{R"(, beats = "-k")", ""}});
  const Run run = workspace.check(design, {"--set", "x=int8"});
  INFO(run.output);
  CHECK(run.status == exit_wrong_design);
  CHECK(run.failure("binding").empty());
}

TEST_CASE("identify finds the latency of a memory") {
  const Workspace workspace;
  const std::vector<Edit> edits(2, {"latency = 1", "latency = 0"});
  const Run run = workspace.run_for_result({"identify", copy_example(workspace, "bram_matvec", edits)});
  INFO(run.output);
  REQUIRE(run.status == exit_pass);
  CHECK(run.result.at("binding").text() == "[[memory]]  # 1 of 3\nlatency = 1\n[[memory]]  # 2 of 3\nlatency = 1");
}

TEST_CASE("identify finds an output that follows its valid, though the sums are on time") {
  const Workspace workspace;
  workspace.write("late.sv", R"(
module late (
    input logic clk, rst, valid,
    input logic signed [7:0] x, w,
    output logic done,
    output logic signed [15:0] raw,
    output logic signed [7:0] y
);
  always_ff @(posedge clk) begin
    done <= valid && !rst;
    raw <= x * w;
    y <= raw[15:8];
  end
endmodule
)");
  const fs::path design = workspace.write("late.toml", R"(
rtl = { top = "late", sources = ["late.sv"], clock = "clk", reset = "rst" }
contract = { terms = 1, x = "int8", w = "int8", acc = "int16", shift = 8, rounding = "floor", out = "int8" }
input = [{ valid = "valid", x = "x", w = "w" }]
output = [{ valid = "done", raw = "raw", out = "y" }]
)");
  const Run run = workspace.run_for_result({"identify", design});
  INFO(run.output);
  CHECK(run.status == exit_pass);
  CHECK_THAT(run.result.at("binding").text(), ContainsSubstring(R"(out = { port = "y", delay = 1 })"));
}

TEST_CASE("init and then identify give a file that passes") {
  const Workspace workspace;
  fs::copy(in_repository("tb/tests/designs/tile.sv"), workspace.path());
  workspace.write("draft.toml", workspace.run({"init", "tile.sv"}).output);
  const Run found = workspace.run({"identify", "draft.toml", "--whole"});
  INFO(found.output);
  REQUIRE(found.status == exit_pass);
  const fs::path design = workspace.write("design.toml", found.output);
  CHECK(workspace.check(design).status == exit_pass);
  const Value file = read_toml(design);
  CHECK(file.at("contract").at("x").text() == "uint8");
  CHECK(file.at("contract").at("rounding").text() == "half_up");
  CHECK(file.at("output").items().at(0).at("latency").integer() == 3);
}

}  // namespace bitexact::test
