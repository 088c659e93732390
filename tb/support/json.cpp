// Value from and to JSON.
#include <nlohmann/json.hpp>

#include "tb/support/files.hpp"
#include "tb/support/folded_json.hpp"
#include "tb/support/value.hpp"

namespace bitexact {
namespace {

using Json = nlohmann::ordered_json;

constexpr int deepest_json = 32;
constexpr std::size_t most_json_bytes = 256 * mebibyte;

std::string text_of(const Json& json, int indent) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

bool is_deeper_than(const Json& json, int depth) {
  const auto is_too_deep = [&](const Json& item) { return is_deeper_than(item, depth - 1); };
  return json.is_structured() && !json.empty() && (depth == 0 || std::any_of(json.begin(), json.end(), is_too_deep));
}

Json json_from(std::string_view text, const std::string& name) {
  try {
    Json json = Json::parse(text);
    if (!is_deeper_than(json, deepest_json)) return json;
  } catch (const Json::exception& error) {
    const std::string_view message = error.what();
    throw InputError({name}, fmt::format("this is not valid JSON: {}", message.substr(message.find(' ') + 1, 200)),
                     "check that it is the right file and is complete");
  }
  throw InputError(Place{name}, fmt::format("values are nested more than {} deep", deepest_json));
}

// Calls change(item) for a table under that key, and for each item of a list under it, at any depth.
template <class Change>
void for_items_under(Json& json, std::string_view key, const Change& change) {
  if (!json.is_structured()) return;
  for (auto entry = json.begin(); entry != json.end(); ++entry) {
    const bool is_under_key = json.is_object() && entry.key() == key;
    if (is_under_key && entry->is_array()) {
      std::for_each(entry->begin(), entry->end(), change);
    } else if (is_under_key && (entry->is_object() || entry->is_string())) {
      change(*entry);
    } else {
      for_items_under(*entry, key, change);
    }
  }
}

Value value_of(const Json& json, const std::string& name) {
  Value value;
  if (json.is_structured()) {
    value = json.is_object() ? Value::table() : Value::list();
    for (auto entry = json.begin(); entry != json.end(); ++entry) {
      Value child = value_of(*entry, name);
      if (json.is_object()) {
        child.key = entry.key();
        child.key_place = {name};
      }
      value.push_back(std::move(child));
    }
  } else if (json.is_string()) {
    value = json.get<std::string>();
  } else if (json.is_number_unsigned()) {
    value = json.get<std::uint64_t>();
  } else if (json.is_number_integer()) {
    value = json.get<std::int64_t>();
  } else if (json.is_number_float()) {
    value = json.get<double>();
  } else if (json.is_boolean()) {
    value = json.get<bool>();
  }
  value.place = {name};
  return value;
}

Json json_of(const Value& value) {
  Json json;
  switch (value.kind()) {
    case Value::Kind::nothing: break;
    case Value::Kind::boolean: return value.boolean();
    case Value::Kind::integer: {
      const Wide integer = value.integer();
      return integer.fits_int64() ? Json(static_cast<std::int64_t>(integer)) : Json(integer.str());
    }
    case Value::Kind::real: return value.real();
    case Value::Kind::text: return value.text();
    case Value::Kind::list:
      json = Json::array();
      for (const Value& item : value.items()) json.push_back(json_of(item));
      break;
    case Value::Kind::table:
      json = Json::object();
      for (const Value& entry : value.entries()) json[entry.key] = json_of(entry);
  }
  return json;
}

}  // namespace

Value parse_json(std::string_view text, const std::string& name) { return value_of(json_from(text, name), name); }

Value read_json(const fs::path& path, const Place& asked_at) {
  return parse_json(read_text(path, most_json_bytes, asked_at), path);
}

std::string to_json(const Value& value, int indent) { return text_of(json_of(value), indent); }

Value folded(const Value& value) { return to_json(value, -1); }

Value read_folded_json(const fs::path& path, std::string_view key) {
  Json json = json_from(read_text(path, most_json_bytes), path);
  for_items_under(json, key, [](Json& item) { item = text_of(item, -1); });
  return value_of(json, path);
}

std::string unfolded_json(const Value& value, std::string_view key, int indent) {
  Json json = json_of(value);
  for_items_under(json, key, [](Json& item) { item = Json::parse(item.get<std::string>()); });
  return text_of(json, indent);
}

}  // namespace bitexact
