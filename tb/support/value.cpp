#include "tb/support/value.hpp"

#include <algorithm>

namespace bitexact {
namespace {

// How a message names the value, and the table in which something is wrong.
std::string subject_for(const std::string& key) { return key.empty() ? "this" : "'" + key + "'"; }
std::string in_table(const std::string& key) { return key.empty() ? "" : " in '" + key + "'"; }

}  // namespace

Value Value::list(std::vector<Value> items) {
  Value value;
  value.kind_ = Kind::list;
  value.children_ = std::move(items);
  return value;
}

Value Value::table(std::initializer_list<std::pair<std::string_view, Value>> entries) {
  Value value;
  value.kind_ = Kind::table;
  for (const auto& [name, entry] : entries) value.set(name, entry);
  return value;
}

void Value::refuse(const std::string& cause, std::string mend) const {
  throw InputError(place, cause, std::move(mend));
}

void Value::expect(Kind kind, std::string_view wanted) const {
  if (kind_ == kind) return;
  const std::string found = is(Kind::list) ? "a list" : is(Kind::table) ? "a table" : to_toml(*this).substr(0, 60);
  refuse(fmt::format("{} must be {}, not {}", subject_for(key), wanted, found));
}

bool Value::boolean() const {
  expect(Kind::boolean, "true or false");
  return integer_ != 0;
}

Wide Value::integer() const {
  if (auto spelled = Wide::parse(text_)) return *spelled;
  expect(Kind::integer, "a whole number");
  return integer_;
}

std::int64_t Value::integer(std::int64_t min, std::int64_t max) const {
  const Wide value = integer();
  if (value < min || value > max) {
    refuse(fmt::format("{} must be from {} to {}, not {}", subject_for(key), min, max, value));
  }
  return static_cast<std::int64_t>(value);
}

double Value::real() const {
  if (is(Kind::integer)) return static_cast<double>(integer_);
  expect(Kind::real, "a number");
  return real_;
}

const std::string& Value::text() const {
  expect(Kind::text, "text in quotes");
  return text_;
}

const std::vector<Value>& Value::items() const {
  expect(Kind::list, "a list");
  return children_;
}

const std::vector<Value>& Value::entries() const {
  expect(Kind::table, "a table");
  return children_;
}

std::vector<Value> Value::one_or_more() const { return is(Kind::list) ? children_ : std::vector{*this}; }

const Value* Value::find(std::string_view name) const {
  const auto found = std::ranges::find(entries(), name, &Value::key);
  return found == children_.end() ? nullptr : &*found;
}

const Value& Value::at(std::string_view name) const {
  if (const Value* found = find(name)) return *found;
  refuse(fmt::format("'{}' is missing{}", name, in_table(key)), fmt::format("add {} = ...", name));
}

void Value::allow_only(const std::vector<std::string>& keys) const {
  for (const Value& entry : entries()) {
    if (std::ranges::count(keys, entry.key) > 0) continue;
    throw InputError(entry.key_place, fmt::format("unknown key '{}'{}", entry.key, in_table(key)),
                     fmt::format("the nearest known key is '{}'", nearest(entry.key, keys)));
  }
}

void Value::push_back(Value item) { children_.push_back(std::move(item)); }

Value& Value::set(std::string_view name, Value value) {
  value.key = name;
  const auto found = std::ranges::find(children_, value.key, &Value::key);
  if (found == children_.end()) return children_.emplace_back(std::move(value));
  *found = std::move(value);
  return *found;
}

}  // namespace bitexact
