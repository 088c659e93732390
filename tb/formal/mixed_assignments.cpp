// A `<=` takes effect when the block has ended. So it writes two copies of the variable instead, one that starts as
// zeros and one as ones, and in the end the variable takes the bits in which they agree:
//
//   begin                begin automatic type(v) low = 0, high = -1;
//     v[i] <= a;           low[i] = a; high[i] = low[i];
//     v = b;               v = b;
//   end                    v = low | v & (low ^ high); end
//
// An asynchronous reset must stay the block's outermost `if`, so each branch of that has copies of its own.
#include "tb/formal/mixed_assignments.hpp"

#include <algorithm>
#include <map>

#include "tb/support/text.hpp"

namespace bitexact::formal {
namespace {

struct AssignmentStatement {
  std::size_t target = 0, sign = 0, end = 0;  // Its first token, its operator, and the token after its semicolon.
  std::vector<std::size_t> variables;         // Several, if the target is a concatenation.
};

// The semicolon after a value, or the colon if it is the label of a case item.
std::size_t end_of_value(const Tokens& tokens, std::size_t index) {
  for (int choices = 0; index < tokens.size() && !tokens.is(index, {";"}); index = tokens.after_item(index)) {
    if (tokens.is(index, {"?"})) ++choices;
    if (tokens.is(index, {":"}) && --choices < 0) break;
  }
  return index;
}

std::vector<std::size_t> variables_in(const Tokens& tokens, std::size_t target, std::size_t sign) {
  std::vector<std::size_t> variables;
  for (std::size_t index = target; index < sign;) {
    const bool opens = tokens.is(index, {"{"});
    if (!opens && (index == target || tokens.is(index - 1, {"{", ","}))) variables.push_back(index);
    index = opens ? index + 1 : tokens.after_item(index);
  }
  return variables;
}

std::vector<AssignmentStatement> assignments_in(const Tokens& tokens, std::size_t from, std::size_t to) {
  std::vector<AssignmentStatement> found;
  std::size_t target = from;
  for (std::size_t index = from; index < to; index = tokens.after_item(index)) {
    if (tokens.is(index, {"<=", "=", "+=", "-=", "|=", "&=", "^=", "<<=", ">>=", ">>>=", "++", "--"})) {
      const std::size_t sign = index;
      index = end_of_value(tokens, sign);
      if (!tokens.is(index, {";"})) continue;
      found.push_back(
          {.target = target, .sign = sign, .end = index + 1, .variables = variables_in(tokens, target, sign)});
    } else if (!tokens.is(index, {"[", "."}) && !tokens.is(index - 1, {"."})) {
      target = index;
    }
  }
  return found;
}

class Unmixer {
 public:
  Unmixer(Tokens& tokens, std::size_t body) : tokens_(tokens) {
    const std::vector<AssignmentStatement> assignments = assignments_in(tokens, body, tokens.after_statement(body));
    // A name that is always followed by a dot may be an interface or a scope.
    std::set<std::string_view> blocking, delayed, undotted;
    for (const AssignmentStatement& one : assignments) {
      for (const std::size_t variable : one.variables) {
        (tokens.is(one.sign, {"<="}) ? delayed : blocking).insert(tokens[variable]);
        std::size_t next = variable + 1;
        while (tokens.is(next, {"["})) next = tokens.after_item(next);
        if (!tokens.is(next, {"."})) undotted.insert(tokens[variable]);
      }
    }
    for (const std::string_view name : undotted) {
      if (blocking.contains(name) && delayed.contains(name)) add(name);
    }
    // What shares a concatenation with such a variable has to go the same way.
    for (std::size_t known = 0; known != numbers_.size();) {
      known = numbers_.size();
      for (const AssignmentStatement& one : assignments) {
        if (!is_deferred(one)) continue;
        for (const std::size_t variable : one.variables) add(tokens[variable]);
      }
    }
  }

  void rewrite(std::size_t statement) {
    if (numbers_.empty()) return;
    if (tokens_.is(statement, {"if"})) {
      const std::size_t branch = tokens_.after_item(statement + 1), next = tokens_.after_statement(branch);
      rewrite(branch);
      if (tokens_.is(next, {"else"})) rewrite(next + 1);
      return;
    }
    const std::size_t inner = statement + (tokens_.is(statement + 1, {":"}) ? 3 : 1);
    if (tokens_.is(statement, {"begin"}) && tokens_.is(inner, {"if", "begin"}) &&
        tokens_.is(tokens_.after_statement(inner), {"end"}))
      return rewrite(inner);
    defer_to_end(statement);
  }

 private:
  void add(std::string_view name) { numbers_.try_emplace(name, numbers_.size()); }

  [[nodiscard]] bool is_deferred(const AssignmentStatement& one) const {
    return tokens_.is(one.sign, {"<="}) &&
           std::ranges::any_of(one.variables, [&](std::size_t index) { return numbers_.contains(tokens_[index]); });
  }

  [[nodiscard]] std::string target_in(std::string_view copy, const AssignmentStatement& one) const {
    std::string text;
    for (std::size_t index = one.target; index < one.sign; ++index) {
      const bool is_variable = std::ranges::count(one.variables, index) > 0;
      text += is_variable ? fmt::format("{}{} ", copy, numbers_.at(tokens_[index])) : std::string(tokens_[index]) + " ";
    }
    return text;
  }

  void defer_to_end(std::size_t statement) {
    const std::size_t end = tokens_.after_statement(statement);
    std::set<std::string_view> names;
    for (const AssignmentStatement& one : assignments_in(tokens_, statement, end)) {
      if (!is_deferred(one)) continue;
      for (const std::size_t variable : one.variables) names.insert(tokens_[variable]);
      const std::string low = target_in("bx_low", one);
      tokens_.replace(one.target, one.sign + 1, low + "= ");
      tokens_.wrap(one.target, one.end, " begin ", fmt::format(" {}= {}; end ", target_in("bx_high", one), low));
    }
    std::string before, after;
    for (const std::string_view name : names) {
      before += fmt::format(
          "typedef type({0} ) bx_type{1}; typedef logic [$bits({0} )-1:0] bx_bits{1}; automatic bx_type{1} "
          "bx_low{1} = bx_type{1}'(bx_bits{1}'(0)), bx_high{1} = bx_type{1}'(~bx_bits{1}'(0)); ",
          name, numbers_.at(name));
      after += fmt::format(
          " {0} = bx_type{1}'(bx_bits{1}'(bx_low{1}) | "
          "bx_bits{1}'({0} ) & (bx_bits{1}'(bx_low{1}) ^ bx_bits{1}'(bx_high{1})));",
          name, numbers_.at(name));
    }
    if (!names.empty()) tokens_.wrap(statement, end, " begin " + before, after + " end ");
  }

  Tokens& tokens_;
  std::map<std::string_view, std::size_t> numbers_;  // Of the variables whose `<=` are deferred.
};

}  // namespace

void unmix_assignments(Tokens& tokens, std::size_t always) {
  const std::size_t body = tokens.is(always + 1, {"@"}) ? tokens.after_item(always + 2) : always + 1;
  Unmixer(tokens, body).rewrite(body);
}

}  // namespace bitexact::formal
