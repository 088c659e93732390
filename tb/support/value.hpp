// A TOML or JSON document in which every value knows its place, so that a wrong one is reported where it stands.
#pragma once

#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tb/support/error.hpp"
#include "tb/support/text.hpp"

namespace bitexact {

class Value {
 public:
  enum class Kind { nothing, boolean, integer, real, text, list, table };

  Value() = default;
  Value(bool value) : kind_(Kind::boolean), integer_(static_cast<int>(value)) {}
  Value(Wide value) : kind_(Kind::integer), integer_(std::move(value)) {}
  Value(std::integral auto value) : Value(Wide{value}) {}
  Value(double value) : kind_(Kind::real), real_(value) {}
  Value(std::string value) : kind_(Kind::text), text_(std::move(value)) {}
  Value(std::string_view value) : Value(std::string(value)) {}
  Value(const char* value) : Value(std::string(value)) {}

  [[nodiscard]] static Value list(std::vector<Value> items = {});
  template <class Items>
  [[nodiscard]] static Value list_of(const Items& items) {
    return list(std::vector<Value>(items.begin(), items.end()));
  }
  // Entries keep their order.
  [[nodiscard]] static Value table(std::initializer_list<std::pair<std::string_view, Value>> entries = {});

  Place place, key_place;
  std::string key;  // Of an entry of a table.

  [[nodiscard]] Kind kind() const { return kind_; }
  [[nodiscard]] bool is(Kind kind) const { return kind_ == kind; }

  // Each of these throws InputError if the value is of another kind.
  [[nodiscard]] bool boolean() const;
  // Text that spells an integer counts, which is how those past 64 bits are stored.
  [[nodiscard]] Wide integer() const;
  [[nodiscard]] std::int64_t integer(std::int64_t min, std::int64_t max) const;
  [[nodiscard]] double real() const;  // An integer counts.
  [[nodiscard]] const std::string& text() const;
  [[nodiscard]] const std::vector<Value>& items() const;    // Of a list.
  [[nodiscard]] const std::vector<Value>& entries() const;  // Of a table; each has its `key`.
  [[nodiscard]] std::vector<Value> one_or_more() const;     // A list's items, or any other value alone.

  [[nodiscard]] const Value* find(std::string_view name) const;
  [[nodiscard]] const Value& at(std::string_view name) const;
  // Throws at the first other key, and suggests the nearest known one.
  void allow_only(const std::vector<std::string>& keys) const;
  [[noreturn]] void refuse(const std::string& cause, std::string mend = {}) const;

  void push_back(Value item);
  // Adds an entry to a table or replaces it.
  Value& set(std::string_view name, Value value);

 private:
  void expect(Kind kind, std::string_view wanted) const;

  Kind kind_ = Kind::nothing;
  Wide integer_;
  double real_ = 0;
  std::string text_;
  std::vector<Value> children_;
};

// `name` is the file, or whatever else an error should name.
[[nodiscard]] Value parse_toml(std::string_view text, const std::string& name);
[[nodiscard]] Value read_toml(const fs::path& path, const Place& asked_at = {});
// The value in an option such as --set KEY=VALUE: TOML, where quotes around a word are optional.
[[nodiscard]] Value parse_option_value(std::string_view text, const std::string& option);
// As it would stand after `key = `.
[[nodiscard]] std::string to_toml(const Value& value);

[[nodiscard]] Value parse_json(std::string_view text, const std::string& name);
[[nodiscard]] Value read_json(const fs::path& path, const Place& asked_at = {});
// Integers past 64 bits become strings. An indent of -1 gives one line.
[[nodiscard]] std::string to_json(const Value& value, int indent = 2);

}  // namespace bitexact
