// Changes to the binding as the design file has them: made in its document, and told as its text.
#pragma once

#include "tb/design/design.hpp"

namespace bitexact {

// The tables of a design file that bind fields to ports.
inline constexpr std::array binding_tables{"input", "output", "step", "memory"};

// Gives `table` each entry of `keys`.
void merge_keys(Value& table, const Value& keys);

// How many [[`name`]] tables the design file itself has. They come first among the binding's channels.
[[nodiscard]] std::size_t own_tables(const Design& design, std::string_view name);
[[nodiscard]] Value own_table(const Design& design, std::string_view name, std::size_t index);
// Sets these keys in one of them. The design's binding stays as it is.
void set_keys(Design& design, std::string_view name, std::size_t index, const Value& keys);
// The design under another document, or nothing if that is refused.
[[nodiscard]] std::optional<Design> with_document(const Design& design, Value document);

// Each line of a channel, step or memory that `found` has in place of that of `given`, under its table's heading.
[[nodiscard]] std::string binding_text(const Design& given, const Design& found);

}  // namespace bitexact
