#include "tb/formal/respell.hpp"

#include <algorithm>

#include "tb/formal/mixed_assignments.hpp"
#include "tb/formal/promised_choices.hpp"
#include "tb/support/text.hpp"

namespace bitexact::formal {
namespace {

bool only_simulates(std::string_view task) {
  return std::ranges::any_of(
      std::initializer_list<std::string_view>{"$display", "$write",   "$strobe",     "$monitor",        "$fdisplay",
                                              "$fwrite",  "$fstrobe", "$fmonitor",   "$fflush",         "$fclose",
                                              "$dump",    "$info",    "$warning",    "$error",          "$fatal",
                                              "$stop",    "$finish",  "$timeformat", "$printtimescale", "$assert"},
      [&](std::string_view family) { return task.starts_with(family); });
}

// Synthesis skips such a call.
void drop_task(Tokens& tokens, std::size_t task) {
  const std::size_t end = tokens.is(task + 1, {"("}) ? tokens.after_item(task + 1) : task + 1;
  if (tokens.is(end, {";"})) tokens.replace(task, end, "");
}

// Hardware has no options, files or x.
void respell_function(Tokens& tokens, std::size_t name) {
  const std::size_t end = tokens.after_item(name + 1);
  if (tokens.is(name, {"$test$plusargs", "$value$plusargs", "$fopen", "$isunknown"}))
    tokens.replace(name, end, "1'b0 ");
  if (!tokens.is(name, {"$onehot", "$onehot0"})) return;
  tokens.replace(name, name + 1, "$countones");
  tokens.wrap(name, end, "(", tokens.is(name, {"$onehot"}) ? " == 1)" : " <= 1)");
}

void prefix_memory_file(Tokens& tokens, std::size_t task) {
  std::size_t end = task + 2;
  while (end < tokens.size() && !tokens.is(end, {",", ")"})) end = tokens.after_item(end);
  tokens.wrap(task + 2, end, fmt::format(R"({{"{}", string'()", memory_file_prefix), ")}");
}

// `initial q <= 0` gives a register its initial value, as `initial q = 0` does.
void block_initial_assignments(Tokens& tokens, std::size_t initial) {
  const std::size_t end = tokens.after_statement(initial + 1);
  bool in_value = false;
  for (std::size_t index = initial + 1; index < end; index = tokens.after_item(index)) {
    if (!in_value && tokens.is(index, {"<="})) tokens.replace(index, index + 1, "=");
    if (tokens.is(index, {"=", "<=", ";"})) in_value = !tokens.is(index, {";"});
  }
}

void repeat_as_for(Tokens& tokens, std::size_t repeat) {
  tokens.replace(repeat, repeat + 1, "for");
  tokens.wrap(repeat + 1, tokens.after_item(repeat + 1), "(int bx_left = ", "; bx_left > 0; bx_left--)");
}

void supply_as_wire(Tokens& tokens, std::size_t supply) {
  const std::string value = tokens.is(supply, {"supply1"}) ? " = '1" : " = '0";
  tokens.replace(supply, supply + 1, "wire");
  for (std::size_t index = supply; index < tokens.size(); index = tokens.after_item(index)) {
    if (tokens.is(index, {",", ";"})) tokens.wrap(index, index + 1, value, "");
    if (tokens.is(index, {";"})) return;
  }
}

// `disable NAME` leaves the block of that name. The block becomes a loop of one turn, and each loop on the way out is
// left with `break`. A block with any other jump in it stays as it is.
void disable_as_break(Tokens& tokens, std::size_t begin) {
  const std::size_t end = tokens.after_statement(begin);
  std::vector<std::size_t> jumps, loops;
  for (std::size_t index = begin; index < end; ++index) {
    if (tokens.is(index, {"for", "foreach", "while", "repeat", "forever"})) loops.push_back(index);
    if (!tokens.is(index, {"disable", "break", "continue"})) continue;
    if (tokens[index + 1] != tokens[begin + 2]) return;
    jumps.push_back(index);
  }
  if (jumps.empty()) return;
  tokens.wrap(begin, end, "begin automatic bit bx_disabled = 0; for (int bx_turn = 0; bx_turn < 1; bx_turn++) ",
              " end ");
  for (const std::size_t jump : jumps) tokens.replace(jump, jump + 3, "begin bx_disabled = 1; break; end ");
  for (const std::size_t loop : loops)
    tokens.wrap(loop, tokens.after_statement(loop), "begin ", " if (bx_disabled) break; end ");
}

// The front end takes one asynchronous control for a register, so several become one that is active when any is:
//   always @(posedge c or posedge r or posedge s) if (r) A; else if (s) B; else C;
//   wire any = r || s; always @(posedge c or posedge any) if (any) begin if (r) A; else B; end else C;
void join_asynchronous_controls(Tokens& tokens, std::size_t always) {
  const std::size_t body = tokens.after_item(always + 2);
  std::vector<std::size_t> edges;
  for (std::size_t index = always + 2; index < body; ++index) {
    if (tokens.is(index, {"posedge", "negedge"})) edges.push_back(index);
  }
  if (edges.size() < 3) return;

  std::size_t first_if = body;
  while (tokens.is(first_if, {"begin"})) first_if += tokens.is(first_if + 1, {":"}) ? 3 : 1;
  std::vector<std::string> conditions;
  std::size_t last_if = first_if, next = first_if;
  while (edges.size() > 1) {
    if (!tokens.is(next, {"if"})) return;
    last_if = next;
    const std::size_t branch = tokens.after_item(next + 1);
    const auto is_tested = [&](std::size_t edge) {
      std::size_t index = next + 1;
      while (index < branch && tokens[index] != tokens[edge + 1]) ++index;
      return index < branch;
    };
    if (std::erase_if(edges, is_tested) != 1) return;
    conditions.push_back(tokens.copy(next + 1, branch));
    next = tokens.after_statement(branch);
    if (!tokens.is(next++, {"else"})) return;
  }
  const std::string any = fmt::format("bx_asynchronous{}", always);
  std::size_t after_clock = edges.front();
  while (after_clock + 1 < body && !tokens.is(after_clock, {"or", ","})) after_clock = tokens.after_item(after_clock);
  tokens.replace(always, body,
                 fmt::format("wire {0} = {1}; always @({2} or posedge {0})", any, join(conditions, " || "),
                             tokens.copy(edges.front(), after_clock)));
  tokens.replace(last_if, tokens.after_item(last_if + 1), "");
  tokens.wrap(first_if, next - 1, fmt::format("if ({}) begin ", any), " end ");
}

// Any of these attributes makes an array a memory, which cuts an address that is out of range instead of giving x.
bool is_memory_attribute(const Tokens& tokens, std::size_t index) {
  return tokens.is(index, {"ram_block", "rom_block", "ram_style", "rom_style", "ramstyle", "romstyle", "syn_ramstyle",
                           "syn_romstyle"});
}

void rename_memory_attributes(Tokens& tokens, std::size_t bracket) {
  const std::size_t end = tokens.after_item(bracket);
  for (std::size_t index = bracket; index < end; ++index) {
    if (is_memory_attribute(tokens, index) && tokens.is(index - 1, {"*", ","}))
      tokens.wrap(index, index + 1, "", "_unused");
  }
}

std::string_view module_name(const Tokens& tokens, std::size_t module) {
  return tokens[module + (tokens.is(module + 1, {"automatic", "static"}) ? 2 : 1)];
}

// A library's module gives way to one of the same name, which comes first. Gives the index of its last token.
std::size_t drop_module(Tokens& tokens, std::size_t module) {
  std::size_t last = module;
  while (last < tokens.size() && !tokens.is(last, {"endmodule"})) ++last;
  if (tokens.is(last + 1, {":"})) last += 2;
  tokens.replace(module, last + 1, "");
  return last;
}

}  // namespace

void respell(SourceText& text) {
  std::set<std::string_view> modules;
  Tokens tokens(text);
  for (std::size_t index = 0; index < tokens.size(); ++index) {
    if (tokens.is(index, {"module"}) && !modules.insert(module_name(tokens, index)).second)
      index = drop_module(tokens, index);
    if (only_simulates(tokens[index])) drop_task(tokens, index);
    if (tokens.is(index, {"$readmemh", "$readmemb"})) prefix_memory_file(tokens, index);
    if (tokens.is(index, {"initial"})) block_initial_assignments(tokens, index);
    if (tokens.is(index, {"always", "always_ff"}) && tokens.is(index + 1, {"@"}))
      join_asynchronous_controls(tokens, index);
    if (tokens.is(index, {"always", "always_ff", "always_comb"})) unmix_assignments(tokens, index);
    if (tokens[index].starts_with('$')) respell_function(tokens, index);
    if (tokens.is(index, {"begin"}) && tokens.is(index + 1, {":"})) disable_as_break(tokens, index);
    if (tokens.is(index, {"repeat"})) repeat_as_for(tokens, index);
    // Without its pull such a net is x where nothing drives it, which asks more of the design and never less.
    if (tokens.is(index, {"tri0", "tri1"})) tokens.replace(index, index + 1, "wire");
    if (tokens.is(index, {"supply0", "supply1"})) supply_as_wire(tokens, index);
    if (tokens.is(index, {"if", "case", "casez", "casex"})) free_broken_promise(tokens, index);
    if (tokens.is(index, {"("}) && tokens.is(index + 1, {"*"})) rename_memory_attributes(tokens, index);
  }
}

}  // namespace bitexact::formal
