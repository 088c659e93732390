// Any struct that names its members (members.hpp) to a Value and back: the one way to send or store typed data.
//
// A struct is a table. An optional member without a value is left out, and a member that a table lacks keeps its
// default, so that older files stay readable. A struct may also declare:
//   static constexpr bool omits_empty = true;     empty texts, lists and tables are left out too
//   static constexpr std::array renamed{...};     of Renamed, for members that are stored under another name
//   using Base = ...;                             the members of its base class come first
// An enumeration is a number, unless an enum_names() for it gives its words.
#pragma once

#include <algorithm>
#include <array>
#include <span>
#include <type_traits>

#include "golden/format.hpp"
#include "tb/support/members.hpp"
#include "tb/support/value.hpp"

namespace bitexact {

struct Renamed {
  std::string_view member, key;
};

template <class T>
[[nodiscard]] Value to_value(const T& source);
// Throws InputError at a value of the wrong kind.
template <class T>
[[nodiscard]] T from_value(const Value& value);

namespace struct_value {

// clang-format off
template <class T> concept Struct = requires { T::member_names; };
template <class T> concept Derived = requires { typename T::Base; };
template <class T> concept OmitsEmpty = T::omits_empty;
template <class T> concept Renames = requires { T::renamed; };
template <class T> concept NamedEnum = requires(T value) { enum_names(value); };
template <class T> concept Optional = std::same_as<T, std::optional<typename T::value_type>>;
template <class T> concept Pair = requires { typename T::second_type; };
template <class T> concept Map = requires { typename T::mapped_type; };
template <class T> concept Array = requires { std::tuple_size<T>::value; };
// clang-format on

[[nodiscard]] bool is_empty(const Value& value);
[[nodiscard]] std::size_t index_of(const Value& word, std::span<const std::string_view> words);
// The items of a list that must have so many.
[[nodiscard]] const std::vector<Value>& items_of(const Value& list, std::size_t count);
// Takes the first name off a list such as "a, b, c", and gives the key under which it is stored.
[[nodiscard]] std::string_view take_key(std::string_view& names, std::span<const Renamed> renamed);

// Calls visit(key, member) for each member that the struct itself names.
template <class T, class Visit>
void for_each_member(T& object, Visit visit) {
  std::string_view names = T::member_names;
  std::span<const Renamed> renamed;
  if constexpr (Renames<T>) renamed = T::renamed;
  object.visit_members([&](auto&... members) { (visit(take_key(names, renamed), members), ...); });
}

template <Struct T>
Value table_of(const T& source) {
  Value table = Value::table();
  if constexpr (Derived<T>) table = table_of<typename T::Base>(source);
  for_each_member(source, [&]<class Member>(std::string_view key, const Member& member) {
    if constexpr (Optional<Member>) {
      if (member) table.set(key, to_value(*member));
    } else if (Value value = to_value(member); !OmitsEmpty<T> || !is_empty(value)) {
      table.set(key, std::move(value));
    }
  });
  return table;
}

template <Struct T>
void read_table(const Value& table, T& target) {
  if constexpr (Derived<T>) read_table<typename T::Base>(table, target);
  for_each_member(target, [&]<class Member>(std::string_view key, Member& member) {
    const Value* found = table.find(key);
    if (found != nullptr && !found->is(Value::Kind::nothing)) member = from_value<Member>(*found);
  });
}

template <class T>
void read_list(const Value& list, T& target) {
  if constexpr (Array<T>) {
    std::ranges::transform(items_of(list, target.size()), target.begin(), from_value<typename T::value_type>);
  } else if constexpr (Map<T>) {
    using Entry = std::pair<typename T::key_type, typename T::mapped_type>;
    for (const Value& item : list.items()) target.insert(from_value<Entry>(item));
  } else {
    for (const Value& item : list.items()) target.insert(target.end(), from_value<typename T::value_type>(item));
  }
}

}  // namespace struct_value

template <class T>
Value to_value(const T& source) {
  if constexpr (struct_value::Struct<T>) {
    return struct_value::table_of(source);
  } else if constexpr (struct_value::NamedEnum<T>) {
    return enum_names(source)[static_cast<std::size_t>(source)];
  } else if constexpr (std::is_enum_v<T>) {
    return static_cast<int>(source);
  } else if constexpr (struct_value::Optional<T>) {
    return source ? to_value(*source) : Value();
  } else if constexpr (std::same_as<T, Range>) {
    return Value::table({{"min", source.min}, {"max", source.max}});
  } else if constexpr (struct_value::Pair<T>) {
    return Value::list({to_value(source.first), to_value(source.second)});
  } else if constexpr (std::is_convertible_v<T, Value>) {
    return source;
  } else {
    Value list = Value::list();
    for (const auto& item : source) list.push_back(to_value(item));
    return list;
  }
}

template <class T>
T from_value(const Value& value) {
  if constexpr (std::same_as<T, Value>) {
    return value;
  } else if constexpr (std::same_as<T, bool>) {
    return value.boolean();
  } else if constexpr (std::integral<T> || std::same_as<T, Wide>) {
    return static_cast<T>(value.integer());
  } else if constexpr (std::same_as<T, double>) {
    return value.real();
  } else if constexpr (std::same_as<T, std::string>) {
    return value.text();
  } else if constexpr (struct_value::NamedEnum<T>) {
    return static_cast<T>(struct_value::index_of(value, enum_names(T{})));
  } else if constexpr (std::is_enum_v<T>) {
    return static_cast<T>(from_value<int>(value));
  } else if constexpr (struct_value::Optional<T>) {
    return value.is(Value::Kind::nothing) ? T() : T(from_value<typename T::value_type>(value));
  } else if constexpr (std::same_as<T, Range>) {
    return Range{.min = value.at("min").integer(), .max = value.at("max").integer()};
  } else if constexpr (struct_value::Pair<T>) {
    const std::vector<Value>& items = struct_value::items_of(value, 2);
    return {from_value<typename T::first_type>(items[0]), from_value<typename T::second_type>(items[1])};
  } else {
    T target{};
    if constexpr (struct_value::Struct<T>) {
      struct_value::read_table(value, target);
    } else {
      struct_value::read_list(value, target);
    }
    return target;
  }
}

}  // namespace bitexact
