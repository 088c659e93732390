// Designs that Verilator does not take as they are: VHDL, interface ports and further top modules.
#include "tb/tests/ghdl.hpp"
#include "tb/tests/icarus.hpp"
#include "tb/tests/planted.hpp"

namespace bitexact::test {
namespace {

// Each statement is one for which GHDL 2.0 or 5.0 writes wrong Verilog.
constexpr std::string_view awkward_vhdl = R"(library ieee;
use ieee.std_logic_1164.all;
use ieee.numeric_std.all;
entity Awkward is
  generic (Wrong : boolean := false; Step : integer := 1);
  port (clk : in std_logic; input : in signed(7 downto 0); n : in unsigned(1 downto 0);
        shifted, quotient, modulus, remainder, size, least, chosen, wide, looked_up, stored, scaled, picked, delayed : out signed(15 downto 0);
        turned : out unsigned(2 downto 0); narrowed, cut : out signed(3 downto 0); never : in std_logic; kept : out unsigned(39 downto 0) := x"8100000005");
end;
architecture rtl of Awkward is
  type words is array (0 to 3) of signed(15 downto 0);
  constant rom : words := (x"0005", x"fff9", x"0100", x"0000");
  signal a : signed(15 downto 0) := (others => '1');
  signal ram, choices : words; attribute ram_style : string; attribute ram_style of ram : signal is "block";
  signal long : signed(47 downto 0);
  signal last_n : unsigned(1 downto 0); signal reg : signed(15 downto 0) := x"0001";
begin
  a <= resize(input, 16);
  long <= resize(a, 48) + signed'(x"000300000005") + (-5);
  process (clk) begin
    if rising_edge(clk) then
      shifted <= shift_right(a, to_integer(n));
      quotient <= a / 3;
      modulus <= a mod 7;
      remainder <= a rem 7;
      size <= abs a;
      least <= minimum(a, to_signed(3, 16));
      wide <= long(47 downto 32);
      looked_up <= rom(to_integer(n));
      ram(to_integer(n)) <= a;
      scaled <= resize(resize(a, 48) * to_signed(-77, 40), 16);
      picked <= choices(to_integer(n));
      reg <= a;
      case n is
        when "00" => chosen <= a + Step;
        when "01" => chosen <= a + Step;
        when others => if Wrong then chosen <= a; else chosen <= -a; end if;
      end case;
    end if;
  end process;
  stored <= ram(0) when last_n = 0 else ram(1) when last_n = 1 else ram(2) when last_n = 2 else ram(3);
  choices <= (a, -a, a + 1, a - 1);
  delayed <= reg mod 5;
  last_n <= n when rising_edge(clk);
  turned <= rotate_left(unsigned(input(2 downto 0)), to_integer(n) + 3) when rising_edge(clk);
  narrowed <= resize(input, 4) when rising_edge(clk);
  cut <= to_signed(to_integer(input), 4) when rising_edge(clk);
  kept <= (others => '0') when never = '1' else kept when rising_edge(clk);
end;
)";

constexpr std::string_view awkward_design = R"([rtl]
top = "awkward"
sources = ["awkward.vhd"]
tie = { never = 0 }
clock = "clk"
[contract]
formula = """
shifted = round(a, n, floor)
quotient = divide(a, 3, trunc)
modulus = a - 7 * divide(a, 7, floor)
remainder = a - 7 * divide(a, 7, trunc)
size = abs(a)
least = min(a, 3)
chosen = n < 2 ? a + $Step : -a
wide = a < 0 ? 2 : 3
looked_up = rom[n]
stored = a
scaled = -77 * a
picked = n == 0 ? a : n == 1 ? -a : n == 2 ? a + 1 : a - 1
delayed = a - 5 * divide(a, 5, floor)
turns = wrap(a, uint3) << (n == 3 ? 0 : n)
turned = wrap(turns, uint3) + round(turns, 3, floor)
narrowed = wrap(a, uint3) - (a < 0 ? 8 : 0)
cut = wrap(a, int4)
kept = 0x8100000005 + 0 * a
"""
inputs = { a = "int8", n = [0, 3], rom = { type = "int16", values = [5, -7, 256, 0] } }
[[input]]
a = "input"
n = "n"
[[output]]
latency = 1
)";

constexpr std::string_view interface_rtl = R"(interface link #(parameter int Bits = 4) (input logic clk);
  logic valid, ready, spare;
  logic [Bits-1:0] data;
  modport sink (input clk, valid, data, spare, output ready);
endinterface
module stage (link.sink from, link to, input logic rst, input logic wrong);
  assign from.ready = !to.valid || to.ready;
  always_ff @(posedge from.clk) if (from.ready || wrong) to.data <= from.data;
  always_ff @(posedge to.clk) to.valid <= !rst && (from.ready ? from.valid : to.valid);
endmodule
module outer #(parameter bit Wrong = 0) (link.sink a, input logic rst, link b);
  stage u_stage (.from(a), .to(b), .rst, .wrong(Wrong));
endmodule
)";

constexpr std::string_view interface_design = R"([rtl]
top = "outer"
sources = ["outer.sv"]
interfaces = { a = { Bits = 8 }, b = { Bits = 8 } }
clock = "a.clk"
reset = "rst"
[contract]
acc = "int8"
out = "int8"
[[input]]
valid = "a.valid"
ready = "a.ready"
acc = "a.data"
[[output]]
valid = "b.valid"
ready = "b.ready"
out = "b.data[7:0]"
)";

fs::path write_awkward(const Workspace& work, const std::vector<Edit>& edits = {}) {
  std::string design(awkward_design);
  for (const std::string& name :
       split("shifted quotient modulus remainder size least chosen wide looked_up stored scaled picked delayed "
             "turned narrowed cut kept"))
    design += fmt::format("{0} = \"{0}\"\n", name);
  work.write("awkward.vhd", edited(std::string(awkward_vhdl), edits));
  return work.write("design.toml", design);
}

}  // namespace

TEST_CASE("VHDL means what its standard says, with generics as parameters") {
  if (lacks_ghdl()) return;
  const Workspace work;
  const fs::path design = write_awkward(work);
  const Run right = work.check(design, {"-P", "step=-2"});
  INFO(right.output);
  CHECK(right.status == exit_pass);
  CHECK(work.check(design, {"-P", "Wrong=true"}).status == exit_wrong_design);
  CHECK(export_and_run(work, {design, "--short", "--cases", "20"}).verdict == "PASS");
  CHECK_THAT(work.check(design, {"-P", "Stride=1"}).output, ContainsSubstring("has no generic 'Stride'"));
}

TEST_CASE("an edit to a file that the VHDL reads changes the verdict") {
  if (lacks_ghdl()) return;
  const Workspace work;
  work.write("m.vhd", R"(library ieee; use ieee.std_logic_1164.all; use std.textio.all;
    entity m is port (d : in std_logic_vector(7 downto 0); q : out std_logic_vector(7 downto 0)); end;
    architecture rtl of m is
      impure function load(name : string) return bit_vector is
        file source : text open read_mode is name & ".txt";
        variable row : line;
        variable value : bit_vector(7 downto 0);
      begin readline(source, row); read(row, value); return value; end;
      constant mask : bit_vector(7 downto 0) := load("mask");
    begin q <= d xor to_stdlogicvector(mask); end;)");
  const fs::path design =
      work.write("design.toml", "[rtl]\ntop = \"m\"\nsources = [\"m.vhd\"]\n" + std::string(byte_to_byte));
  work.write("mask.txt", "00000000\n");
  CHECK(work.check(design).status == exit_pass);
  work.write("mask.txt", "00000001\n");
  CHECK(work.check(design).status == exit_wrong_design);
}

TEST_CASE("a VHDL port of no bits takes no part in the logic") {
  if (lacks_ghdl()) return;
  const Workspace workspace;
  workspace.write("outer.vhd", R"(library ieee;
use ieee.std_logic_1164.all;
use ieee.numeric_std.all;
entity inner is
  generic (Tags : natural := 0);
  port (a : in unsigned(3 downto 0); tag : in unsigned(Tags - 1 downto 0) := (others => '1');
        q : out unsigned(Tags + 3 downto 0); echo : out unsigned(Tags - 1 downto 0));
end;
architecture rtl of inner is begin
  q <= a & tag;
  echo <= tag;
end;
library ieee;
use ieee.numeric_std.all;
entity outer is port (a : in unsigned(3 downto 0); q : out unsigned(3 downto 0)); end;
architecture rtl of outer is begin
  u : entity work.inner port map (a => a, q => q);
end;
)");
  const Run run = workspace.check(workspace.write("outer.toml", R"(
rtl = { top = "outer", sources = ["outer.vhd"] }
contract = { formula = "q = a", inputs = { a = "uint4" } }
input = [{ a = "a" }]
output = [{ latency = 0, q = "q" }]
)"),
                                  {});
  INFO(run.output);
  CHECK(run.status == exit_pass);
}

TEST_CASE("what GHDL cannot take is refused at its place in the VHDL") {
  if (lacks_ghdl()) return;
  const Workspace work;
  const auto output_with = [&](const std::vector<Edit>& edits) {
    const Run run = work.check(write_awkward(work, edits));
    CHECK(run.status == exit_bad_input);
    return run.output;
  };
  CHECK_THAT(output_with({{"abs a", "abs b"}}), ContainsSubstring("awkward.vhd:26:") && ContainsSubstring("\"b\""));
  CHECK_THAT(output_with({{"begin\n", "component dsp48 is port (p : out signed(15 downto 0)); end component;\nbegin\n"},
                          {"a <= resize(input, 16);", "u : dsp48 port map (a);"}}),
             ContainsSubstring("dsp48") && ContainsSubstring("not bound"));
  CHECK_THAT(output_with({{"case n is", "case? n is"}, {"when \"01\"", "when \"1-\""}, {"end case;", "end case?;"}}),
             ContainsSubstring("awkward.vhd:36:") && ContainsSubstring("leaves out a choice"));
  work.write("other.v", "module other; endmodule");
  work.write("mixed.toml", edited(std::string(awkward_design), {{"\"awkward.vhd\"", "\"awkward.vhd\", \"other.v\""}}));
  CHECK_THAT(work.check("mixed.toml").output, ContainsSubstring("cannot be mixed with Verilog"));
}

TEST_CASE("VHDL sources serve each other's libraries, and what they lack is named") {
  if (lacks_ghdl()) return;
  const Workspace work;
  const std::string top = R"(library ieee, Maths; use ieee.std_logic_1164.all; use maths.masks.all;
    library unisim; use unisim.vcomponents.all;  -- As in the vendor's template.
    entity top is generic (Flip : boolean := false); port (d : in byte; q : out byte); end;
    architecture rtl of top is begin u : entity maths.masker port map (d, q, mask(Flip)); end;)";
  work.write("maths.vhd",
             "\xef\xbb\xbf"
             R"(library ieee; use ieee.std_logic_1164.all;
    package masks is
      subtype byte is std_logic_vector(7 downto 0);
      type bytes is array (boolean) of byte;
      constant mask : bytes := (x"00", x"01");
    end;
    library ieee; use ieee.std_logic_1164.all; use work.masks.all;
    entity masker is port (d : in byte; q : out byte; m : in byte); end;
    architecture rtl of masker is begin q <= d xor m; end;)");
  const fs::path design =
      work.write("design.toml", "[rtl]\ntop = \"top\"\nsources = [\"*.vhd\"]\n" + std::string(byte_to_byte));
  const auto checked = [&](const std::vector<Edit>& edits, const Words& arguments = {}) {
    work.write("top.vhd", edited(top, edits));
    return work.check(design, arguments);
  };
  CHECK(checked({}).status == exit_pass);
  CHECK(checked({}, {"-P", "Flip=true"}).status == exit_wrong_design);
  CHECK_THAT(checked({{"maths.masks", "maths.limits"}}).output,
             ContainsSubstring("top.vhd:1:") && ContainsSubstring(R"(unit "limits" not found)"));
  CHECK_THAT(checked({{"entity maths.masker", "BUFG"}, {"is begin", "is signal default : byte; begin"}}).output,
             ContainsSubstring("top.vhd:4:") && ContainsSubstring(R"(no declaration for "bufg")"));
  work.write("twin.vhd", "package masks is end;");
  CHECK_THAT(checked({}).output, ContainsSubstring("'masks' is defined twice"));
}

TEST_CASE("a Verilog design that lacks a cell, a package or a file gets that name") {
  const auto [name, body, words] = GENERATE(table<std::string, std::string, std::string>({
      {"m.sv", "DSP48E1 u (); assign q = u.P;", "the module 'DSP48E1'"},
      {"m.v", "wire bit; SB_MAC16 u (); BUFG b ();",
       "the module 'SB_MAC16', which is missing here; it also lacks 'BUFG'"},
      {"m.sv", "sizes::word_t w; assign q = w;", "the package 'sizes'"},
      {"m.sv", "\n`include \"sizes.svh\"\nwire [`WIDTH:0] w;", "the file 'sizes.svh'"},
      {"m.sv", "assign q = d ^ glbl.GSR;", R"(extra_tops = ["glbl"])"},
  }));
  const Workspace work;
  work.write(name, "module m (input [7:0] d, output [7:0] q); " + body + " endmodule\n");
  const Run run = work.check(
      work.write("design.toml", fmt::format("[rtl]\ntop = \"m\"\nsources = [\"{}\"]\n{}", name, byte_to_byte)));
  CHECK(run.status == exit_bad_input);
  CHECK_THAT(run.output,
             ContainsSubstring(words) && ContainsSubstring(name + ":") && !ContainsSubstring("syntax error"));
}

TEST_CASE("an array of interface ports is bound by element, at the size that the parameters give it") {
  const Workspace work;
  work.write("lanes.sv", R"(interface bytes (input logic clk); logic [7:0] data; endinterface
    module lane (bytes from, bytes to); always_ff @(posedge from.clk) to.data <= from.data; endmodule
    module lanes #(parameter N = 1, Turn = 0) (bytes a [N], bytes b [N], input logic clk);
      for (genvar i = 0; i < N; i++) begin : g lane u (.from(a[(i + Turn) % N]), .to(b[i])); end
    endmodule)");
  const fs::path design = work.write("design.toml", R"(
    rtl = { top = "lanes", sources = ["lanes.sv"], parameters = { N = 2 }, clock = "clk" }
    contract = { cols = 2, acc = "int8", out = "int8" }
    input = [{ acc = ["a[0].data", "a[1].data"] }]
    output = [{ latency = 1, out = ["b[0].data", "b[1].data"] }])");
  const Run right = work.check(design);
  INFO(right.output);
  CHECK(right.status == exit_pass);
  CHECK(work.check(design, {"-P", "Turn=1"}).status == exit_wrong_design);
}

TEST_CASE("the members of interface ports are bound like ports") {
  const Workspace work;
  work.write("outer.sv", interface_rtl);
  const fs::path design = work.write("design.toml", interface_design);
  const Run right = work.check(design);
  INFO(right.output);
  CHECK(right.status == exit_pass);
  CHECK(work.check(design, {"-P", "Wrong=1"}).status == exit_wrong_design);
  work.write("unbound.toml", edited(std::string(interface_design), {{"ready = \"b.ready\"", ""}}));
  CHECK_THAT(work.check("unbound.toml").output, ContainsSubstring("nothing drives input 'b.ready'"));
  work.write("misnamed.toml", edited(std::string(interface_design), {{"{ a =", "{ link ="}}));
  CHECK_THAT(work.check("misnamed.toml").output, ContainsSubstring("has no interface port 'link'"));
}

TEST_CASE("a further top module is there for the design to refer to") {
  const Workspace work;
  work.write("cell.v", R"(module device; wire [7:0] flip = 8'h0f; endmodule
    module flipper #(parameter FLIP = 15) (input [7:0] d, output [7:0] q);
      tri0 [7:0] flip = device.flip; assign q = d ^ flip ^ FLIP;
    endmodule)");
  const fs::path design =
      work.write("design.toml", "[rtl]\ntop = \"flipper\"\nsources = [\"cell.v\"]\nextra_tops = [\"device\"]\n" +
                                    std::string(byte_to_byte));
  CHECK(work.check(design).status == exit_pass);
  CHECK(work.check(design, {"-P", "FLIP=0"}).status == exit_wrong_design);
  CHECK(export_and_run(work, {design, "--short", "--cases", "20"}).verdict == "PASS");
  CHECK(work.run({"prove", design}).status == exit_pass);
  CHECK(work.run({"prove", design, "-P", "FLIP=0"}).status == exit_wrong_design);
}

}  // namespace bitexact::test
