// Yosys gives x for a broken promise only to what every item assigns, only where the items differ, and never for an
// `if`. So the choice is made in two steps. The first gives each item a number of its own, and is the one that may
// give x. The second runs the item of that number, which is then any item or none:
//
//   unique case (s)      begin automatic logic [1:0] bx_item = 'x;
//                          unique0 case (s) A: bx_item = 0; B: bx_item = 1; endcase
//                          priority case (bx_item)
//     A: first;              0: first;
//     B: second;             1: second;
//   endcase                endcase end
#include "tb/formal/promised_choices.hpp"

#include <algorithm>
#include <bit>

#include "tb/support/text.hpp"

namespace bitexact::formal {
namespace {

struct Promise {
  bool full = false;      // An item matches.
  bool parallel = false;  // No two do.
};

struct Choice {
  std::string head;                 // As that of a case.
  std::vector<std::string> labels;  // Of each item but the default.
  bool has_default = false;
  std::size_t after_head = 0;
};

// `// synopsys full_case` after the head of a case, and attributes in front of it.
std::vector<std::string> directives_of(const Tokens& tokens, std::size_t head) {
  std::vector<std::string> words = split(tokens.comments_before(tokens.after_item(head + 1)), " \t\r\n/*,");
  const auto names_tool = [](const std::string& word) {
    return word == "synopsys" || word == "synthesis" || word == "pragma" || word == "cadence";
  };
  if (std::ranges::none_of(words, names_tool)) words.clear();
  if (!tokens.is(head - 1, {")"}) || !tokens.is(head - 2, {"*"})) return words;
  for (std::size_t index = head - 2; index > 0 && !tokens.is(index, {"("}); --index) {
    if (!tokens.is(index + 1, {"="}) || !tokens.is(index + 2, {"0"})) words.emplace_back(tokens[index]);
  }
  return words;
}

Promise promise_of(const Tokens& tokens, std::size_t head) {
  Promise promise{.full = tokens.is(head - 1, {"unique", "priority"}),
                  .parallel = tokens.is(head - 1, {"unique", "unique0"})};
  if (tokens.is(head, {"if"})) return promise;
  for (const std::string& word : directives_of(tokens, head)) {
    promise.full |= word == "full_case";
    promise.parallel |= word == "parallel_case";
  }
  return promise;
}

// These two put numbers in the place of the labels, and close the second step.
Choice number_case_items(Tokens& tokens, std::size_t head) {
  const std::size_t end = tokens.after_statement(head) - 1;
  std::size_t item = tokens.after_item(head + 1);
  if (tokens.is(item, {"inside"})) ++item;
  Choice choice{.head = tokens.copy(head, item), .after_head = item};
  while (item < end) {
    if (tokens.is(item, {"default"})) {
      choice.has_default = true;
      item = tokens.after_statement(item + (tokens.is(item + 1, {":"}) ? 2 : 1));
      continue;
    }
    std::size_t colon = item;
    while (colon < end && !tokens.is(colon, {":"})) colon = tokens.after_item(colon);
    tokens.replace(item, colon, std::to_string(choice.labels.size()));
    choice.labels.push_back(tokens.copy(item, colon));
    item = tokens.after_statement(colon + 1);
  }
  tokens.wrap(head, end + 1, "", " end ");
  return choice;
}

Choice number_if_branches(Tokens& tokens, std::size_t head) {
  Choice choice{.head = "case (1'b1)", .after_head = head};
  std::size_t next = head;
  do {
    const std::size_t condition = next + (tokens.is(next, {"else"}) ? 2 : 1), body = tokens.after_item(condition);
    tokens.replace(next, body, fmt::format(" {}: ", choice.labels.size()));
    choice.labels.push_back("|" + tokens.copy(condition, body));
    next = tokens.after_statement(body);
  } while (tokens.is(next, {"else"}) && tokens.is(next + 1, {"if"}));
  if (tokens.is(next, {"else"})) {
    choice.has_default = true;
    tokens.replace(next, next + 1, "default:");
    next = tokens.after_statement(next + 1);
  }
  tokens.wrap(head, next, "", " endcase end ");
  return choice;
}

}  // namespace

void free_broken_promise(Tokens& tokens, std::size_t head) {
  const Promise promise = promise_of(tokens, head);
  if (!promise.full && !promise.parallel) return;
  const Choice choice = tokens.is(head, {"if"}) ? number_if_branches(tokens, head) : number_case_items(tokens, head);
  const bool may_miss = promise.full && !choice.has_default;
  const std::size_t no_item = choice.labels.size();

  std::string text =
      fmt::format("begin automatic logic [{}:0] bx_item = {}; {} {}", std::bit_width(no_item | 1) - 1,
                  may_miss ? "'x" : std::to_string(no_item), promise.parallel ? "unique0" : "", choice.head);
  for (std::size_t i = 0; i < choice.labels.size(); ++i) text += fmt::format("{}: bx_item = {}; ", choice.labels[i], i);
  text += fmt::format("default: ; endcase {} case (bx_item) ", may_miss ? "priority" : "");
  const bool has_keyword = tokens.is(head - 1, {"unique", "unique0", "priority"});
  tokens.replace(has_keyword ? head - 1 : head, choice.after_head, text);
}

}  // namespace bitexact::formal
