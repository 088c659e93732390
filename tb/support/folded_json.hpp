// JSON documents with millions of numbers. A Value takes some 200 bytes, so the tables under one key, and the items of
// the lists under it, stay folded: each is a text, which parse_json() unfolds when it is needed.
#pragma once

#include "tb/support/value.hpp"

namespace bitexact {

[[nodiscard]] Value folded(const Value& value);
[[nodiscard]] Value read_folded_json(const fs::path& path, std::string_view key);
// As to_json(), with the items unfolded.
[[nodiscard]] std::string unfolded_json(const Value& value, std::string_view key, int indent);

}  // namespace bitexact
