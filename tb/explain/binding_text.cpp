#include "tb/explain/binding_text.hpp"

namespace bitexact {

void merge_keys(Value& table, const Value& keys) {
  for (const Value& entry : keys.entries()) table.set(entry.key, entry);
}

std::size_t own_tables(const Design& design, std::string_view name) {
  const Value* tables = design.document.find(name);
  return tables != nullptr ? tables->one_or_more().size() : 0;
}

Value own_table(const Design& design, std::string_view name, std::size_t index) {
  return design.document.at(name).one_or_more().at(index);
}

void set_keys(Design& design, std::string_view name, std::size_t index, const Value& keys) {
  std::vector<Value> tables = design.document.at(name).one_or_more();
  merge_keys(tables.at(index), keys);
  design.document.set(name, Value::list(tables));
}

std::optional<Design> with_document(const Design& design, Value document) {
  DesignFile file = design;
  file.document = std::move(document);
  try {
    return bind(std::move(file), design.netlist);
  } catch (const InputError&) {
    return std::nullopt;
  }
}

std::string binding_text(const Design& given, const Design& found) {
  std::vector<std::string> lines;
  for (const char* name : binding_tables) {
    const std::size_t count = own_tables(given, name);
    for (std::size_t index = 0; index < count; ++index) {
      const Value before = own_table(given, name, index);
      const Value after = own_table(found, name, index);
      std::string heading =
          fmt::format("[[{}]]", name) + (count > 1 ? fmt::format("  # {} of {}", index + 1, count) : "");
      for (const Value& entry : after.entries()) {
        const Value* old = before.find(entry.key);
        if (old != nullptr && to_toml(*old) == to_toml(entry)) continue;
        if (!heading.empty()) lines.push_back(std::exchange(heading, ""));
        lines.push_back(entry.key + " = " + to_toml(entry));
      }
    }
  }
  return join(lines, "\n");
}

}  // namespace bitexact
