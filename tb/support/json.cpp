// Value from and to JSON.
#include <nlohmann/json.hpp>

#include "tb/support/files.hpp"
#include "tb/support/value.hpp"

namespace bitexact {
namespace {

using Json = nlohmann::ordered_json;

Value value_of(const Json& json, const std::string& name, int depth) {
  constexpr int deepest = 32;
  if (depth > deepest) throw InputError(Place{name}, fmt::format("values are nested more than {} deep", deepest));
  Value value;
  if (json.is_structured()) {
    value = json.is_object() ? Value::table() : Value::list();
    for (auto entry = json.begin(); entry != json.end(); ++entry) {
      Value child = value_of(*entry, name, depth + 1);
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

Value parse_json(std::string_view text, const std::string& name) {
  try {
    return value_of(Json::parse(text), name, 0);
  } catch (const Json::exception& error) {
    const std::string_view message = error.what();
    throw InputError({name}, fmt::format("this is not valid JSON: {}", message.substr(message.find(' ') + 1, 200)),
                     "check that it is the right file and is complete");
  }
}

Value read_json(const fs::path& path, const Place& asked_at) {
  return parse_json(read_text(path, 256 * mebibyte, asked_at), path);
}

std::string to_json(const Value& value, int indent) {
  return json_of(value).dump(indent, ' ', false, Json::error_handler_t::replace);
}

}  // namespace bitexact
