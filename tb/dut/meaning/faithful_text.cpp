#include "tb/dut/meaning/faithful_text.hpp"

#include "tb/dut/meaning/guards.hpp"
#include "tb/dut/meaning/locals.hpp"
#include "tb/dut/wrapper.hpp"

namespace bitexact {
namespace {

// In hardware an asynchronous reset is a level, and in a four-state simulator it has an edge out of x. One that powers
// up active has neither here, so it is given an edge when the first clock comes.
void wake_reset(SourceText& text, int edge) {
  int last = edge;
  while (!text[last + 1].is("or", ",", ")", "iff", "")) last = text.partner(last + 1);
  text.wrap(edge + 1, last, "((",
            fmt::format(" ) {}{}.{})", text[edge].is("posedge") ? "& " : "| !", wrapper_module, powered_flag));
}

int end_of_statement(const SourceText& text, int first) {
  int depth = 0;
  for (int index = first; index < text.size(); index = text.partner(index) + 1) {
    const Token& token = text[index];
    if (token.is("begin", "case", "casex", "casez", "fork")) ++depth;
    const bool ends_block = token.is("end", "endcase", "join", "join_any", "join_none");
    if (ends_block) --depth;
    if (ends_block && text[index + 1].is(":")) index += 2;
    if (depth == 0 && (ends_block || token.is(";")) && !text[index + 1].is("else")) return index;
  }
  return text.size() - 1;
}

void erase(SourceText& text, int first, int last) {
  for (int index = first; index <= last; ++index) text.replace(index, "");
}

// Without time, `initial #100 check` would look at the design before anything has happened in it. Such a check is
// made at the end of each power-up instead. A block that only waits and then stops is a watchdog, and is left out.
void postpone(SourceText& text, int initial, bool always_stops, std::vector<std::string>& notes) {
  const int last = end_of_statement(text, initial + 1);
  bool waits = false;
  for (int index = initial; index <= last; ++index) {
    if (!text[index].is("#")) continue;
    erase(text, index, text.partner(index + 1));
    waits = true;
  }
  if (!waits) return;
  text.replace(initial, always_stops ? "final begin end" : "final");
  if (!always_stops) return;
  erase(text, initial + 1, last);
  const auto [file, line, column] = text.spot_of(initial);
  notes.push_back(
      fmt::format("The initial block at {}:{} only waits and then stops, and was left out.", shown(file), line));
}

}  // namespace

std::vector<std::string> make_faithful(SourceText& text, const Hazards& hazards) {
  refuse_static_initialisers(text, hazards);
  clear_locals(text, hazards);
  guard_selects(text, hazards);
  guard_divisions(text, hazards);
  std::vector<std::string> notes;
  for (int index = 0; index < text.size(); ++index) {
    const Token& token = text[index];
    // These are hints for synthesis, which no other simulator takes for assertions.
    if (token.is("/*verilator full_case*/", "/*verilator parallel_case*/")) text.replace(index, "");
    if (token.kind == Token::Kind::number && hazards.lone_floats.contains(text.spot_of(index)))
      text.replace(index, replace_all(replace_all(lower_case(token.text), "z", "x"), "?", "x"));
    if (!hazards.replacements.empty() && hazards.replacements.contains(text.spot_of(index)))
      text.replace(index, hazards.replacements.at(text.spot_of(index)));
    if (!token.is("posedge", "negedge", "initial")) continue;
    const Spot spot = text.spot_of(index);
    if (hazards.derived_resets.contains(spot)) wake_reset(text, index);
    if (hazards.initial_checks.contains(spot) || hazards.initial_stops.contains(spot))
      postpone(text, index, hazards.initial_stops.contains(spot), notes);
  }
  return notes;
}

}  // namespace bitexact
