#include "tb/formula/scanner.hpp"

#include <cctype>

#include "tb/support/text.hpp"

namespace bitexact {
namespace {

bool is_name_character(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_'; }

}  // namespace

bool is_name(std::string_view text) {
  return !text.empty() && std::isdigit(static_cast<unsigned char>(text.front())) == 0 &&
         std::ranges::all_of(text, is_name_character);
}

void FormulaScanner::refuse(std::size_t from, std::size_t to, const std::string& cause, std::string mend) {
  throw FormulaError(from, std::max(to, from + 1) - from, cause, std::move(mend));
}

void FormulaScanner::refuse_token(std::string_view expected) {
  skip_space(false);
  const std::string_view rest = text_.substr(at_);
  const char* roundings = "RULE is floor, trunc, half_up, half_even or another rounding";
  if (rest.starts_with(">>"))
    refuse(at_, at_ + 2, "there is no >>, since it does not say how to round",
           fmt::format("write round(v, shift, RULE); {}", roundings));
  if (rest.starts_with('/'))
    refuse(at_, at_ + 1, "there is no /, since it does not say how to round",
           fmt::format("write divide(v, d, RULE); {}", roundings));
  if (rest.empty() || rest.front() == '\n')
    refuse(end_ - std::min<std::size_t>(end_, 1), end_, fmt::format("{} must follow this", expected),
           "finish the line");
  std::size_t end = at_ + 1;
  while (is_name_character(rest.front()) && end < text_.size() && is_name_character(text_[end])) ++end;
  const bool is_plain = std::isprint(static_cast<unsigned char>(rest.front())) != 0;
  refuse(at_, end,
         fmt::format("expected {}, not {}", expected,
                     is_plain ? fmt::format("'{}'", text_.substr(at_, end - at_)) : "this character"),
         "the operators are + - * << < <= > >= == != and ?:");
}

void FormulaScanner::skip_space(bool past_lines) {
  for (; at_ < text_.size(); ++at_) {
    if (text_[at_] == '#') at_ = std::min(text_.find('\n', at_), text_.size());
    if (at_ == text_.size()) return;
    const bool goes_on = text_[at_] != '\n' || past_lines || brackets_ > 0;
    if (std::isspace(static_cast<unsigned char>(text_[at_])) == 0 || !goes_on) return;
  }
}

bool FormulaScanner::accept(std::string_view symbol) {
  skip_space(false);
  const std::string_view rest = text_.substr(at_);
  const bool is_part =
      symbol.size() == 1 && (rest.starts_with("<<") || rest.starts_with(">>") || rest.starts_with("=="));
  if (!rest.starts_with(symbol) || is_part) return false;
  at_ += symbol.size();
  end_ = at_;
  return true;
}

void FormulaScanner::expect(std::string_view symbol) {
  if (!accept(symbol)) refuse_token(fmt::format("'{}'", symbol));
}

std::size_t FormulaScanner::start() {
  skip_space(false);
  return at_;
}

std::string FormulaScanner::word() {
  const auto characters = [&] {
    const std::size_t from = at_;
    while (at_ < text_.size() && is_name_character(text_[at_])) ++at_;
    return std::string(text_.substr(from, at_ - from));
  };
  const std::size_t from = start();
  std::string result = characters();
  if (at_ < text_.size() && text_[at_] == '$') {
    const std::size_t dollar = at_++;
    const std::string name = characters();
    const std::optional<Wide> value = parameters_ ? parameters_(name) : std::nullopt;
    if (!value)
      refuse(dollar, at_, fmt::format("the top module has no integer parameter '{}'", name),
             "check its name, or write the number");
    result += value->str();
  }
  if (at_ > from) end_ = at_;
  return result;
}

std::string FormulaScanner::excerpt(std::size_t from) const {
  std::string text;
  for (const std::string& part : split(text_.substr(from, end_ - from), "\n"))
    text += part.substr(0, part.find('#')) + " ";
  return join(split(text), " ");
}

}  // namespace bitexact
