#include "tb/support/struct_value.hpp"

namespace bitexact::struct_value {

bool is_empty(const Value& value) {
  if (value.is(Value::Kind::text)) return value.text().empty();
  if (value.is(Value::Kind::list)) return value.items().empty();
  return value.is(Value::Kind::table) ? value.entries().empty() : value.is(Value::Kind::nothing);
}

std::size_t index_of(const Value& word, std::span<const std::string_view> words) {
  const auto found = std::ranges::find(words, word.text());
  if (found == words.end()) word.refuse(fmt::format("'{}' is none of {}", word.text().substr(0, 60), join(words)));
  return found - words.begin();
}

const std::vector<Value>& items_of(const Value& list, std::size_t count) {
  if (list.items().size() != count) list.refuse(fmt::format("this list must have {}", counted(count, "item")));
  return list.items();
}

std::string_view take_key(std::string_view& names, std::span<const Renamed> renamed) {
  const std::size_t comma = names.find(',');
  const std::string_view name = trim(names.substr(0, comma));
  names.remove_prefix(comma == std::string_view::npos ? names.size() : comma + 1);
  const auto found = std::ranges::find(renamed, name, &Renamed::member);
  return found == renamed.end() ? name : found->key;
}

}  // namespace bitexact::struct_value
