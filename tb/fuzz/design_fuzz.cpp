// Fuzzes field and type expressions. Each line, TABLE KEY=VALUE, changes one key of a design file that is right.
#include "tb/design/design.hpp"
#include "tb/fuzz/fuzz.hpp"

namespace bitexact {
namespace {

constexpr std::string_view right_design = R"(
rtl = { top = "top", clock = "clk", reset = "!rst_n" }
contract = { rows = "$N", cols = 2, x = "int8", w = "int$W", terms = 4, acc = "int32", shift = [0, 7], out = "int8" }
input = { valid = "go", x = { port = "packed", lanes = "row" }, w = { port = "unpacked", lanes = "col" }, shift = "cfg.low[2:0]" }
output = { valid = "done", raw = { port = "g[0].u.sum", lanes = "col" }, out = { port = "y", lanes = "col" } }
)";

Netlist ports_of_every_kind() {
  using enum DataType::Kind;
  Netlist netlist{.top = "top"};
  netlist.types = {{.kind = vector, .bits = 1},
                   {.kind = vector, .left = 7, .bits = 8},
                   {.kind = packed_array, .left = 1, .element = 1, .bits = 16},
                   {.kind = unpacked_array, .left = 1, .right = 2, .element = 1, .bits = 16},
                   {.kind = packed_struct, .left = 15, .members = {{"high", 1, 8}, {"low", 1, 0}}, .bits = 16},
                   {.kind = vector, .left = -4, .right = 59, .bits = 64}};
  netlist.modules["top"] = {.signals = {{"clk", Direction::input, 0},
                                        {"rst_n", Direction::input, 0},
                                        {"go", Direction::input, 0},
                                        {"packed", Direction::input, 2},
                                        {"unpacked", Direction::input, 3},
                                        {"cfg", Direction::input, 4},
                                        {"done", Direction::output, 0},
                                        {"y", Direction::output, 2}},
                            .parameters = {{"N", 2}, {"W", 8}, {"HUGE", power_of_two(70)}, {"TEXT", std::nullopt}},
                            .instances = {{"g[0].u", "cell"}}};
  netlist.modules["cell"] = {.signals = {{"sum", Direction::internal, 5}}};
  return netlist;
}

Design bound(const Value& document) {
  DesignFile file{.document = document};
  for (const char* side : {"input", "output"}) file.document.set(side, Value::list({document.at(side)}));
  return bind(std::move(file), ports_of_every_kind());
}

// Sets a key by its path, such as input, x, lanes.
void set_at(Value& table, std::span<const std::string> path, const Value& value) {
  const Value* old = table.find(path.front());
  Value child = path.size() == 1 ? value : old != nullptr ? *old : Value::table();
  if (path.size() > 1) set_at(child, path.subspan(1), value);
  table.set(path.front(), child);
}

const Value right_document = parse_toml(right_design, "design.toml");
const Design unchanged = bound(right_document);  // If this were refused, the fuzzer would try nothing.

}  // namespace

void read_fuzzed(std::string_view text) {
  Value document = right_document;
  for (const std::string& line : split(text, "\n")) {
    const std::size_t equals = line.find('=');
    const std::vector<std::string> path = split(line.substr(0, equals));
    if (equals == std::string::npos || path.size() < 2 || path.size() > 4) continue;
    set_at(document, path, parse_option_value(line.substr(equals + 1), "fuzz"));
  }
  const Design design = bound(document);
  insist(design.contract.lanes() > 0 && !design.binding.outputs.empty(), "an accepted design observes something");
}

}  // namespace bitexact
