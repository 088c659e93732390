// `check` and `prove` against Icarus, on small random designs. BITEXACT_RANDOM_DESIGNS=200 tries seeds 1 to 200, and
// =17-19 those three. Each design stays in random-designs/SEED, beside the program.
//
// Icarus tabulates the random logic for all 256 inputs. The design passes its byte through, but inverts it wherever any
// bit of any signal differs from that table, so all of the logic bears on the verdict. Then Icarus judges the design.
#include "tb/tests/icarus.hpp"
#include "tb/tests/random_logic.hpp"

namespace bitexact::test {
namespace {

constexpr int inputs = 256;

enum class Flaw {
  none,     // Bits that are x are masked.
  slip,     // The logic is changed after the table is made.
  unknown,  // One signal's x is compared with a constant, which a two-state simulator may happen to give it.
};

// For each input, each signal's bits as Icarus prints them.
std::vector<Words> table_of(const RandomLogic& logic, const fs::path& folder) {
  std::string shown_signals;
  for (const RandomLogic::Signal& signal : logic.signals)
    shown_signals += fmt::format("$write(\" %b\", {}); ", signal.name);
  write_file(folder / "table.sv",
             fmt::format("module tabulate;\n  logic [7:0] d;\n{}  initial for (int i = 0; i < {}; i++) begin\n"
                         "    #1 d = i;\n    #1 $write(\"row\"); {}$display;\n  end\nendmodule\n",
                         logic.text, inputs, shown_signals));
  const Finished run = run_icarus(folder, {"table.sv"});
  std::vector<Words> table;
  for (const std::string& line : split(run.output, "\n")) {
    if (line.starts_with("row ")) table.push_back(split(line.substr(4)));
  }
  INFO(run.output);
  REQUIRE(table.size() == inputs);
  return table;
}

bool has_unknown(const std::string& bits) { return bits.find_first_not_of("01") != std::string::npos; }

// One of the signals that are x for some input, if there are any.
std::optional<std::size_t> unknown_signal(const std::vector<Words>& table, Random& random) {
  std::vector<std::size_t> found;
  for (std::size_t signal = 0; signal < table.front().size(); ++signal) {
    if (std::ranges::any_of(table, [&](const Words& row) { return has_unknown(row[signal]); })) found.push_back(signal);
  }
  return found.empty() ? std::nullopt : std::optional(random.pick(found));
}

std::string design_text(const RandomLogic& logic, const std::vector<Words>& table, Flaw flaw, bool clocked,
                        Random& random) {
  const std::optional<std::size_t> unmasked = flaw == Flaw::unknown ? unknown_signal(table, random) : std::nullopt;
  const char lucky = random.pick({'0', '0', '1'});
  std::string rows;
  std::size_t width = 0;
  for (int input = 0; input < inputs; ++input) {
    std::string expected;
    std::string mask;
    for (std::size_t signal = 0; signal < logic.signals.size(); ++signal) {
      for (const char bit : table[input][signal]) {
        const bool is_known = bit == '0' || bit == '1';
        expected += is_known ? bit : lucky;
        mask += is_known || signal == unmasked ? '1' : '0';
      }
    }
    width = mask.size();
    rows += fmt::format("      {}: {{expected, mask}} = {}'b{}_{};\n", input, 2 * width, expected, mask);
  }
  Words names;
  for (const RandomLogic::Signal& signal : logic.signals) names.push_back(signal.name);
  return fmt::format(
      "module random_design ({}input logic [7:0] d, output logic [7:0] q);\n{}\n  logic [{}:0] expected, mask, "
      "differs;\n"
      "  assign differs = ({{{}}} ^ expected) & mask;\n  {} d ^ {{8{{|differs}}}};\n"
      "  always_comb\n    case (d)\n{}    endcase\nendmodule\n",
      clocked ? "input logic clk, " : "", logic.text, width - 1, join(names),
      clocked ? "always_ff @(posedge clk) q <=" : "assign q =", rows);
}

// "right", "wrong" or "unknown".
std::string judged_by_icarus(const fs::path& folder) {
  write_file(folder / "judge.sv", R"(module judge;
  logic clk = 0, wrong = 0, unknown = 0;
  logic [7:0] d, q;
  random_design u_design (.*);
  initial begin
    for (int i = 0; i < 256; i++) begin
      #1 d = i;
      #1 clk = 1;
      #1 clk = 0;
      if (^q === 1'bx) unknown = 1;
      else if (q != d) wrong = 1;
    end
    $display("%0s", wrong ? "  wrong" : unknown ? "unknown" : "  right");
  end
endmodule
)");
  const Finished run = run_icarus(folder, {"judge.sv", "random_design.sv"});
  INFO(run.output);
  REQUIRE(run.status == 0);
  return split(run.output).back();
}

fs::path write_design(int seed) {
  fs::path folder = program().parent_path() / "random-designs" / std::to_string(seed);
  make_folder(folder);
  Random random(seed);
  RandomLogic logic = random_logic(random);
  const std::vector<Words> table = table_of(logic, folder);
  const Flaw flaw = std::array{Flaw::none, Flaw::none, Flaw::slip, Flaw::unknown, Flaw::slip}.at(seed % 5);
  // Many a slip changes nothing, and such a design is right.
  for (int slips = 0; flaw == Flaw::slip && slips < 4 && table_of(logic, folder) == table; ++slips)
    logic.text = with_one_slip(logic.text, random);
  const bool clocked = random.one_in(3);
  write_file(folder / "random_design.sv", design_text(logic, table, flaw, clocked, random));
  write_file(folder / "design.toml",
             fmt::format("[rtl]\ntop = 'random_design'\nsources = 'random_design.sv'\n{}{}{}",
                         clocked ? "clock = 'clk'\n" : "", byte_to_byte, clocked ? "latency = 1\n" : ""));
  return folder;
}

std::pair<int, int> chosen_seeds() {
  const char* chosen = std::getenv("BITEXACT_RANDOM_DESIGNS");
  const Words ends = split(chosen == nullptr ? "4" : chosen, "-");
  REQUIRE_FALSE(ends.empty());
  return {ends.size() == 1 ? 1 : std::stoi(ends.front()), std::stoi(ends.back())};
}

TEST_CASE("check and prove pass the random designs that are right in Icarus, and no others") {
  const auto [first, last] = chosen_seeds();
  for (int seed = first; seed <= last; ++seed) {
    INFO("seed " << seed);
    const fs::path folder = write_design(seed);
    const std::string truth = judged_by_icarus(folder);
    const Workspace work;
    const Run checked = work.run({"check", folder / "design.toml", "--no-wave"});
    const Run proved = work.run({"prove", folder / "design.toml", "--no-wave", "--timeout", "20"});
    fmt::print("seed {}: {} in Icarus, check exits {}, prove exits {}\n", seed, truth, checked.status, proved.status);
    std::fflush(stdout);

    INFO(shown(folder) << " is " << truth << " in Icarus");
    const int verdict = truth == "right" ? exit_pass : exit_wrong_design;
    CHECK(checked.status == verdict);
    CHECK((proved.status == verdict || proved.status == exit_inconclusive));
  }
}

}  // namespace
}  // namespace bitexact::test
