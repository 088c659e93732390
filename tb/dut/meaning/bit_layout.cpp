#include "tb/dut/meaning/bit_layout.hpp"

namespace bitexact::meaning {
namespace {

bool is_type_alias(const SyntaxNode& type) { return type.is("refdtype", "enumdtype", "paramtypedtype", "constdtype"); }

bool is_slice(const SyntaxNode& part) { return part.is("slicesel") && part.children.size() == 3; }

}  // namespace

BitLayout::BitLayout(const SyntaxTree& tree) : tree_(tree) {
  tree.root.for_each([&](const SyntaxNode& node) {
    if (!node.id.empty() && node.kind.ends_with("dtype")) types_[node.id] = &node;
  });
}

std::int64_t BitLayout::width_of(const SyntaxNode& node) const {
  const int bits = tree_.type_of(node).bits;
  return bits > 0 ? bits : width_of_type(node.type);
}

// For the types that no port can have, such as a struct with an array in it.
std::int64_t BitLayout::width_of_type(const std::string& id) const {
  const auto found = types_.find(id);
  if (found == types_.end()) return 0;
  const SyntaxNode& type = *found->second;
  if (const int bits = tree_.type_of({.type = id}).bits; bits > 0) return bits;
  if (is_type_alias(type)) return type.inner_type == id ? 0 : width_of_type(type.inner_type);
  if (const auto range = range_in(type))
    return (std::abs(range->first - range->second) + 1) * width_of_type(type.inner_type);
  if (!type.is("structdtype")) return 0;
  std::int64_t width = 0;
  for (const SyntaxNode& member : type.children) width += width_of_type(member.inner_type);
  return width;
}

// The first member is the highest.
std::optional<std::int64_t> BitLayout::offset_of(const SyntaxNode& member) const {
  auto type = types_.find(member.children.front().type);
  while (type != types_.end() && is_type_alias(*type->second)) type = types_.find(type->second->inner_type);
  if (type == types_.end() || !type->second->is("structdtype")) return std::nullopt;
  const std::vector<SyntaxNode>& members = type->second->children;
  std::int64_t offset = 0;
  for (auto lower = members.rbegin(); lower != members.rend() && lower->name != member.name; ++lower)
    offset += width_of_type(lower->inner_type);
  return offset;
}

std::optional<std::int64_t> BitLayout::constant_index(const SyntaxNode& index) {
  const std::optional<Wide> value = constant_of(index, false);
  return value ? std::optional(static_cast<std::int64_t>(*value)) : std::nullopt;
}

Bits BitLayout::bits_of(const SyntaxNode& part, const IndexOf& index_of) const {
  const std::int64_t width = width_of(part);
  if (part.is_reference()) return {.end = width, .is_fixed = width > 0};
  const Bits from = bits_of(part.children.front(), index_of);
  if (!from.is_fixed) return from;
  std::optional<std::int64_t> position;  // In elements of an unpacked array, and else in bits.
  if (part.is("structsel")) position = offset_of(part);
  if (part.is_select() || is_slice(part)) position = index_of(part.children[1]);
  if (!position) return {.low = from.low, .end = from.end, .is_fixed = false};
  std::int64_t unit = part.is("arraysel") ? width : 1;
  if (is_slice(part)) unit = width / constant_index(part.children[2]).value_or(1);
  const std::int64_t low = std::min(from.low + *position * unit, from.end);
  return {.low = low, .end = std::min(low + width, from.end)};
}

}  // namespace bitexact::meaning
