// Usual ways of writing many lanes, which Verilator alone would refuse or simulate slowly.
#include <cstdlib>

#include "tb/dut/elaborate.hpp"
#include "tb/dut/model.hpp"
#include "tb/tests/ghdl.hpp"

namespace bitexact::test {
namespace {

// Each of 100 lanes gives the square of its input, but for lane `Wrong`.
constexpr std::string_view squares_design = R"([rtl]
top = "squares"
sources = ["{}"]
clock = "clk"
[contract]
cols = 100
formula = "square = value * value"
[contract.inputs]
value = {{ type = "uint8", axes = "col" }}
[[input]]
value = {{ port = "d", lanes = "col" }}
[[output]]
latency = 1
square = {{ port = "q", lanes = "col" }}
)";

constexpr std::string_view in_parts = R"(
module squares #(parameter int Wrong = -1) (input logic clk, input logic [799:0] d, output logic [6399:0] q);
  for (genvar i = 0; i < 100; i++) begin : g_lane
    logic [63:0] square;
    always_ff @(posedge clk) square <= d[i*8+:8] * d[i*8+:8] + (i == Wrong);
    assign q[i*64+:64] = square;
  end
endmodule
)";

constexpr std::string_view in_vhdl_parts = R"(library ieee;
use ieee.std_logic_1164.all;
use ieee.numeric_std.all;
entity squares is
  generic (Wrong : integer := -1);
  port (clk : in std_logic; d : in unsigned(799 downto 0); q : out unsigned(6399 downto 0));
end;
architecture rtl of squares is begin
  lanes : for i in 0 to 99 generate
    signal square : unsigned(15 downto 0);
  begin
    square <= d(i*8+7 downto i*8) * d(i*8+7 downto i*8) + boolean'pos(i = Wrong) when rising_edge(clk);
    q(i*64+15 downto i*64) <= square;
    q(i*64+63 downto i*64+16) <= (others => '0');
  end generate;
end;
)";

constexpr std::string_view in_a_loop = R"(
module squares #(parameter int Wrong = -1) (input logic clk, input logic [799:0] d, output logic [15:0] q[100]);
  always_ff @(posedge clk) for (int i = 0; i < 100; i++) q[i] <= d[i*8+:8] * d[i*8+:8] + 16'(i == Wrong);
endmodule
)";

class Squares : public Workspace {
 public:
  Squares(const std::string& name, std::string_view text)
      : design_(write("design.toml", fmt::format(fmt::runtime(squares_design), name))) {
    write(name, text);
  }

  void expect_right_verdicts() const {
    const Run right = check(design_);
    INFO(right.output);
    CHECK(right.status == exit_pass);
    CHECK_THAT(check(design_, {"-P", "Wrong=97"}).output, ContainsSubstring("FAIL") && ContainsSubstring("column 97"));
  }

  // In the model's code for each cycle. Every one copies the whole of a wide vector.
  [[nodiscard]] int wide_concatenations() const {
    setenv("BITEXACT_KEEP_BUILD", "1", 1);
    const fs::path work = build_model(load_design(design_), Build::fast, 1).path.parent_path() / "work";
    unsetenv("BITEXACT_KEEP_BUILD");
    int count = 0;
    for (const fs::directory_entry& entry : fs::directory_iterator(work)) {
      const fs::path& file = entry.path();
      if (file.extension() != ".cpp" || file.stem().string().ends_with("Slow")) continue;
      for (const std::string& line : split(read_file(file), "\n"))
        count += line.find("VL_CONCAT_W") != std::string::npos ? 1 : 0;
    }
    fs::remove_all(work);
    return count;
  }

 private:
  fs::path design_;
};

}  // namespace

TEST_CASE("a wide vector that is assigned in parts is not built by a chain of concatenations") {
  const Squares squares("squares.sv", in_parts);
  CHECK(squares.wide_concatenations() < 16);
  squares.expect_right_verdicts();
}

TEST_CASE("a wide VHDL signal that is assigned in parts is not built by a chain of concatenations") {
  if (lacks_ghdl()) return;
  const Squares squares("squares.vhd", in_vhdl_parts);
  CHECK(squares.wide_concatenations() < 16);
  squares.expect_right_verdicts();
}

TEST_CASE("a long loop may delay assignments to an array") { Squares("squares.sv", in_a_loop).expect_right_verdicts(); }

}  // namespace bitexact::test
