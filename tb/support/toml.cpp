// Value from and to TOML.
#include <toml++/toml.h>

#include <sstream>

#include "tb/support/files.hpp"
#include "tb/support/value.hpp"

namespace bitexact {
namespace {

constexpr std::size_t largest_file = mebibyte, most_keys = 4096;
// The library recurses once for each dot in a key, without a limit.
constexpr std::ptrdiff_t most_dots = 10000;

Place place_of(const toml::source_region& region, const std::string& name, bool positions) {
  if (!positions) return {name};
  const auto& [begin, end, path] = region;
  return {name, static_cast<int>(begin.line), static_cast<int>(begin.column),
          begin.line == end.line ? static_cast<int>(end.column - begin.column) : 1};
}

Value value_of(const toml::node& node, const std::string& name, bool positions, int depth = 0) {
  constexpr int deepest = 32;
  const Place place = place_of(node.source(), name, positions);
  if (depth > deepest) throw InputError(place, fmt::format("values are nested more than {} deep", deepest));
  Value value;
  if (const auto* table = node.as_table()) {
    if (table->size() > most_keys) throw InputError(place, fmt::format("this table has more than {} keys", most_keys));
    // The library sorts keys by name; errors should come in the order of the file.
    std::vector<std::pair<const toml::key*, const toml::node*>> entries;
    for (const auto& [key, entry] : *table) entries.emplace_back(&key, &entry);
    std::ranges::sort(entries, [](auto a, auto b) { return a.first->source().begin < b.first->source().begin; });
    value = Value::table();
    for (const auto& [key, entry] : entries) {
      Value child = value_of(*entry, name, positions, depth + 1);
      child.key = key->str();
      child.key_place = place_of(key->source(), name, positions);
      value.push_back(std::move(child));
    }
  } else if (const auto* list = node.as_array()) {
    value = Value::list();
    for (const toml::node& item : *list) value.push_back(value_of(item, name, positions, depth + 1));
  } else if (const auto* text = node.as_string()) {
    value = text->get();
  } else if (const auto* integer = node.as_integer()) {
    value = integer->get();
  } else if (const auto* real = node.as_floating_point()) {
    value = real->get();
  } else if (const auto* boolean = node.as_boolean()) {
    value = boolean->get();
  } else {
    throw InputError(place, "a date or time has no meaning here", "put it in quotes");
  }
  value.place = place;
  return value;
}

std::string quoted(const std::string& text) {
  std::ostringstream stream;
  stream << toml::toml_formatter(toml::value<std::string>(text), toml::format_flags::allow_unicode_strings);
  return stream.str();
}

}  // namespace

Value parse_toml(std::string_view text, const std::string& name) {
  if (std::ranges::count(text, '.') > most_dots) {
    throw InputError({name}, fmt::format("this file has more than the limit of {} dots", most_dots),
                     "name long lists of sources by a glob or in a .f file");
  }
  try {
    Value document = value_of(toml::parse(text), name, true);
    document.place = {name};
    return document;
  } catch (const toml::parse_error& error) {
    const bool is_encoding = error.description().find("utf-8") != std::string_view::npos;
    throw InputError(place_of(error.source(), name, true), std::string(error.description()),
                     is_encoding ? "save it as UTF-8"
                                 : "this is not valid TOML; words need quotes, and paths need / or single quotes");
  }
}

Value read_toml(const fs::path& path, const Place& asked_at) {
  return parse_toml(read_text(path, largest_file, asked_at), path);
}

Value parse_option_value(std::string_view text, const std::string& option) {
  text = trim(text);
  Value value = text;
  try {
    value = value_of(*toml::parse(fmt::format("value = {}", text)).get("value"), option, false);
  } catch (const toml::parse_error& error) {
    if (text.starts_with('[') && text.ends_with(']') && text.find_first_of("[{\"", 1) == std::string_view::npos) {
      value = Value::list();
      for (const std::string& item : split(text.substr(1, text.size() - 2), ",")) {
        value.push_back(parse_option_value(item, option));
      }
    } else if (text.empty() || text.find_first_of("[{\"") == 0) {
      throw InputError({option}, std::string(error.description()), "write a TOML value, such as 5, int8 or '[0, 7]'");
    }
  }
  value.place = value.key_place = {option};
  return value;
}

std::string to_toml(const Value& value) {
  std::vector<std::string> parts;
  switch (value.kind()) {
    case Value::Kind::nothing: return "nothing";
    case Value::Kind::boolean: return value.boolean() ? "true" : "false";
    case Value::Kind::integer:
      return value.integer().fits_int64() ? value.integer().str() : quoted(value.integer().str());
    case Value::Kind::real: return fmt::format("{:#}", value.real());
    case Value::Kind::text: return quoted(value.text());
    case Value::Kind::list:
      for (const Value& item : value.items()) parts.push_back(to_toml(item));
      return "[" + join(parts) + "]";
    case Value::Kind::table:
      for (const Value& entry : value.entries()) {
        const bool bare = !entry.key.empty() && std::ranges::all_of(entry.key, is_word_letter);
        parts.push_back((bare ? entry.key : quoted(entry.key)) + " = " + to_toml(entry));
      }
  }
  return "{ " + join(parts) + " }";
}

}  // namespace bitexact
