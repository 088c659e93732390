#include "tb/formal/mutants.hpp"

#include <map>
#include <set>

#include "tb/dut/elaborate.hpp"
#include "tb/formal/circuit.hpp"
#include "tb/support/cache.hpp"
#include "tb/support/digest.hpp"

namespace bitexact::formal {
namespace {

// Unused bits go first, since a fault in one says nothing. The cells get names that are safe in a script.
constexpr const char* list_script = R"(
setundef -undriven -zero
pmuxtree
opt -nodffe -nosdff
wreduce
opt_clean
rename -hide c:*
rename -enumerate -pattern bx_cell% c:*
write_rtlil plain.il
write_json plain.json
mutate -list {} -seed {} -o mutants.txt
)";

std::string part_of(const std::string& type, const std::string& port) {
  static const std::map<std::string, std::string> operators{
      {"$add", "+"},       {"$sub", "-"},       {"$neg", "-"},         {"$mul", "*"},        {"$and", "&"},
      {"$or", "|"},        {"$xor", "^"},       {"$not", "~"},         {"$shl", "<<"},       {"$shr", ">>"},
      {"$sshl", "<<<"},    {"$sshr", ">>>"},    {"$eq", "=="},         {"$ne", "!="},        {"$lt", "<"},
      {"$le", "<="},       {"$gt", ">"},        {"$ge", ">="},         {"$logic_and", "&&"}, {"$logic_or", "||"},
      {"$logic_not", "!"}, {"$reduce_or", "|"}, {"$reduce_bool", "|"}, {"$reduce_and", "&"}, {"$shiftx", "[]"},
      {"$div", "/"},       {"$mod", "%"},       {"$pow", "**"}};
  if (type == "$dff") return port == "D" ? "a register's input" : "a register";
  if (type == "$mux" || type == "$bwmux") {
    if (port == "S") return "a condition";
    if (port == "Y") return "the result of a choice";
    return fmt::format("the {} branch of a choice", port == "B" ? "true" : "false");
  }
  const auto found = operators.find(type);
  const char* operand = port == "A" ? "first operand" : "second operand";
  return fmt::format("the {} of `{}`", port == "Y" ? "result" : operand,
                     found == operators.end() ? type : found->second);
}

// One line of `mutate -list`.
struct Mutation {
  explicit Mutation(const std::string& line) {
    const std::vector<std::string> words = split(line);
    for (std::size_t i = 1; i + 1 < words.size(); i += 2) options[words[i]] = words[i + 1];
  }

  [[nodiscard]] std::string command() const {
    std::string text = fmt::format("mutate -module {}", flat_module);
    for (const char* name : {"-mode", "-cell", "-port", "-portbit", "-ctrlbit"}) {
      if (options.contains(name)) text += fmt::format(" {} {}", name, options.at(name));
    }
    return text;
  }

  [[nodiscard]] std::string text(const Cell& cell) const {
    return fmt::format("bit {} of {}{} is {}", options.at("-portbit"), part_of(cell.type, options.at("-port")), wire(),
                       change());
  }

  // In brackets, if the bit has a name in the RTL.
  [[nodiscard]] std::string wire() const {
    constexpr std::string_view inside = "bx_design.";
    const auto found = options.find("-wire");
    if (found == options.end() || !found->second.starts_with(inside) || found->second.find('$') != std::string::npos)
      return "";
    return fmt::format(" ({}, bit {})", found->second.substr(inside.size()), options.at("-wirebit"));
  }

  [[nodiscard]] std::string change() const {
    const std::string& mode = options.at("-mode");
    if (mode == "inv") return "inverted";
    if (mode.starts_with("const")) return fmt::format("stuck at {}", mode.back());
    return fmt::format("inverted while bit {} is {}", options.at("-ctrlbit"), mode.back());
  }

  std::map<std::string, std::string> options;
};

}  // namespace

MutatedDesign::MutatedDesign(const Design& design, const FlatDesign& flat, int count, std::uint64_t seed)
    : json(flat.folder() / "mutants.json"), design_(design) {
  // Some of the list are faults of a clock, or repeat another.
  flat.run(fmt::format(list_script, count + count / 4 + 16, seed % INT32_MAX));
  const std::map<std::string, Cell> cells = read_cells(flat.folder() / "plain.json");
  const int select_bits = bit_length(std::int64_t{count});
  std::string script = "design -reset\nread_rtlil plain.il\n";
  std::set<std::string> seen;
  for (const std::string& line : split(read_file(flat.folder() / "mutants.txt"), "\n")) {
    const Mutation mutation(line);
    if (std::ssize(mutants) == count || mutation.options.at("-port") == "CLK" ||
        !seen.insert(mutation.command()).second)
      continue;
    const Cell& cell = cells.at(mutation.options.at("-cell"));
    // The line of the list also has the places of the wires at the cell.
    mutants.push_back({.place = flat.place_of(line + cell.src), .text = mutation.text(cell)});
    script += fmt::format("{} -ctrl {} {} {}\n", mutation.command(), select_port, select_bits, mutants.size());
  }
  if (mutants.empty()) throw Unsupported("the design is only wires, so there is nowhere to plant a fault");
  flat.run(script +
           "rename -hide w:* x:* %d\nopt_clean -purge\nwrite_json mutants.json\nwrite_verilog -noattr mutants.v\n");

  // Under a name that follows from its content, the same netlist finds its model in the cache.
  const std::string netlist = read_file(flat.folder() / "mutants.v");
  const fs::path file = cache_entry(Shelf::mutants, digest_of(netlist)) / "mutants.v";
  if (!fs::exists(file)) write_file(file, netlist);
  design_.sources = {.folder = file.parent_path(),
                     .top = flat_module,
                     .files = {file},
                     .verilator_args = {"-Wno-lint", "-Wno-UNOPTFLAT"}};
  design_.netlist = elaborate(design_.sources);
  design_.binding = flat.binding;
  const Piece select{
      .signal = select_port, .direction = Direction::input, .element_bits = select_bits, .width = select_bits};
  design_.binding.ties.push_back({.bits = {.pieces = {select}}});
}

Design MutatedDesign::with_mutant(std::size_t number) const {
  Design design = design_;
  design.binding.ties.back().value = number;
  return design;
}

}  // namespace bitexact::formal
