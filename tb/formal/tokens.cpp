#include "tb/formal/tokens.hpp"

#include <algorithm>

namespace bitexact::formal {

Tokens::Tokens(SourceText& text) : text_(text) {
  for (int place = 0; place < text.size(); ++place) {
    if (text[place].kind != Token::Kind::comment) places_.push_back(place);
  }
}

bool Tokens::is(std::size_t index, std::initializer_list<std::string_view> words) const {
  return std::ranges::find(words, (*this)[index]) != words.end();
}

std::string Tokens::comments_before(std::size_t index) const {
  std::string comments;
  for (int place = place_of(index - 1) + 1; place < place_of(index); ++place) comments += text_[place].text;
  return comments;
}

std::string Tokens::copy(std::size_t from, std::size_t to) const {
  return text_.between(place_of(from), place_of(std::min(to, size()) - 1));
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

void Tokens::replace(std::size_t from, std::size_t to, const std::string& text) {
  for (std::size_t index = from; index < std::min(to, size()); ++index)
    text_.replace(place_of(index), index == from ? text : "");
}

void Tokens::wrap(std::size_t from, std::size_t to, std::string before, std::string after) {
  text_.wrap(place_of(from), place_of(to - 1), std::move(before), std::move(after));
}

}  // namespace bitexact::formal
