#include "tb/formal/tokens.hpp"

#include <algorithm>
#include <cctype>

namespace bitexact::formal {
namespace {

constexpr std::string_view blanks = " \t\r\n\f";

bool is_word_character(char letter) {
  return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_' || letter == '$';
}

std::size_t gap_length(std::string_view text) {
  std::size_t at = 0;
  while (true) {
    at = std::min(text.find_first_not_of(blanks, at), text.size());
    const std::string_view start = text.substr(at, 2);
    if (start != "//" && start != "/*") return at;
    const std::string_view closer = start == "//" ? "\n" : "*/";
    const std::size_t end = text.find(closer, at + 2);
    if (end == std::string_view::npos) return text.size();
    at = end + closer.size();
  }
}

// An operator that ends in = is one token, and any other is a token for each character.
std::size_t token_length(std::string_view text) {
  if (text.empty()) return 0;
  if (text.front() == '\\') return std::min(text.find_first_of(blanks), text.size());
  if (is_word_character(text.front())) return std::ranges::find_if_not(text, is_word_character) - text.begin();
  if (text.front() == '"') {
    std::size_t at = 1;
    while (at < text.size() && text[at] != '"') at += text[at] == '\\' ? 2 : 1;
    return std::min(at + 1, text.size());
  }
  for (const std::string_view sign : {"<<<=", ">>>=", "<<=", ">>=", "===", "!==", "<=", ">=", "==", "!=", "::"}) {
    if (text.starts_with(sign)) return sign.size();
  }
  return 1;
}

}  // namespace

Tokens::Tokens(std::string_view text) {
  while (tokens_.empty() || !tokens_.back().read.empty()) {
    const std::string_view gap = text.substr(0, gap_length(text));
    text.remove_prefix(gap.size());
    const std::string_view token = text.substr(0, token_length(text));
    text.remove_prefix(token.size());
    tokens_.push_back({.gap = gap, .read = token, .written = std::string(token)});
  }
}

std::string_view Tokens::operator[](std::size_t index) const { return index < size() ? tokens_[index].read : ""; }

bool Tokens::is(std::size_t index, std::initializer_list<std::string_view> words) const {
  return std::ranges::find(words, (*this)[index]) != words.end();
}

std::string_view Tokens::gap_before(std::size_t index) const { return index < size() ? tokens_[index].gap : ""; }

std::string Tokens::copy(std::size_t from, std::size_t to) const {
  std::string text;
  for (std::size_t index = from; index < to; ++index)
    text.append(gap_before(index).empty() ? "" : " ").append((*this)[index]);
  return text + " ";
}

std::size_t Tokens::after_block(std::size_t index, std::initializer_list<std::string_view> openers,
                                std::initializer_list<std::string_view> closers) const {
  for (int depth = 0; index < size(); ++index) {
    if (is(index, openers)) ++depth;
    if (is(index, closers)) --depth;
    if (depth <= 0) break;
  }
  return index + 1;
}

std::size_t Tokens::after_item(std::size_t index) const { return after_block(index, {"(", "[", "{"}, {")", "]", "}"}); }

std::size_t Tokens::after_label(std::size_t index) const { return is(index, {":"}) ? index + 2 : index; }

std::size_t Tokens::after_statement(std::size_t index) const {
  if (index >= size()) return size();
  if (is(index, {"begin"})) return after_label(after_block(index, {"begin"}, {"end"}));
  if (is(index, {"case", "casez", "casex"})) return after_block(index, {"case", "casez", "casex"}, {"endcase"});
  if (is(index, {"unique", "unique0", "priority", "forever"})) return after_statement(index + 1);
  if (is(index, {"for", "foreach", "while", "repeat", "@"})) return after_statement(after_item(index + 1));
  if (is(index, {"("})) return after_statement(after_item(index));  // An attribute.
  if (is(index + 1, {":"})) return after_statement(index + 2);
  if (is(index, {"do"})) return after_statement(after_statement(index + 1));
  if (is(index, {"if", "assert", "assume"})) {
    while (index < size() && !is(index, {"("})) ++index;
    index = after_item(index);
    if (!is(index, {"else"})) index = after_statement(index);
    return is(index, {"else"}) ? after_statement(index + 1) : index;
  }
  while (index < size() && !is(index, {";", "begin"})) index = after_item(index);
  return is(index, {"begin"}) ? after_statement(index) : index + 1;  // A block may follow a delay.
}

void Tokens::replace(std::size_t index, std::string text) {
  if (index < size()) tokens_[index].written = std::move(text);
}

void Tokens::replace(std::size_t from, std::size_t to, std::string_view text) {
  // A string may go on over several lines.
  for (std::size_t index = from; index < to; ++index)
    replace(index, std::string(std::ranges::count((*this)[index], '\n'), '\n'));
  if (from < size()) tokens_[from].written.insert(0, text);
}

void Tokens::append(std::size_t index, std::string_view text) {
  if (index < size()) tokens_[index].appended.insert(0, text);
}

std::string Tokens::text() const {
  std::string text;
  for (const Token& token : tokens_) text.append(token.gap).append(token.written).append(token.appended);
  return text;
}

}  // namespace bitexact::formal
