#include "tb/dut/meaning/bit_layout.hpp"

namespace bitexact::meaning {
namespace {

constexpr std::int64_t most_runs = 1 << 14;

bool is_type_alias(const SyntaxNode& type) { return type.is("refdtype", "enumdtype", "paramtypedtype", "constdtype"); }

bool is_slice(const SyntaxNode& part) { return part.is("slicesel") && part.children.size() == 3; }

Bits some_of(const Bits& bits) { return {.low = bits.low, .end = bits.end, .is_fixed = false}; }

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

// In elements of an unpacked array, and else in bits.
std::optional<Sweep> BitLayout::positions_of(const SyntaxNode& part, const LoopCounters* loops) const {
  if (part.is("structsel")) {
    const std::optional<std::int64_t> offset = offset_of(part);
    return offset ? std::optional(Sweep{.least = *offset}) : std::nullopt;
  }
  if (!part.is_select() && !is_slice(part)) return std::nullopt;
  if (const std::optional<Wide> index = constant_of(part.children[1], false))
    return Sweep{.least = static_cast<std::int64_t>(*index)};
  return loops != nullptr ? loops->sweep_of(part.children[1]) : std::nullopt;
}

BitLayout::Runs BitLayout::runs_of(const SyntaxNode& part, const LoopCounters* loops) const {
  const std::int64_t width = width_of(part);
  if (part.is_reference()) return {.around = {.end = width}, .first = {.end = width, .is_fixed = width > 0}};

  Runs runs = runs_of(part.children.front(), loops);
  if (!runs.first.is_fixed) return runs;
  const std::optional<Sweep> positions = positions_of(part, loops);
  if (!positions) return {.first = some_of(runs.around)};
  std::int64_t unit = part.is("arraysel") ? width : 1;
  if (is_slice(part)) unit = width / static_cast<std::int64_t>(constant_of(part.children[2]).value_or(1));
  for (const auto& [counter, rounds, stride] : positions->steps) {
    // A counter that is used twice, as on a diagonal, does not reach every combination.
    if (std::ranges::count(runs.steps, counter, &Sweep::Step::counter) > 0) return {.first = some_of(runs.around)};
    runs.steps.push_back({.counter = counter, .rounds = rounds, .stride = stride * unit});
  }
  runs.first.low += positions->least * unit;
  runs.first.end = runs.first.low + width;
  if (runs.steps.empty()) runs.around = runs.first;
  return runs;
}

std::vector<Bits> BitLayout::bits_of(const SyntaxNode& part, const LoopCounters* loops) const {
  auto [around, first, steps] = runs_of(part, loops);
  std::ranges::sort(steps, {}, &Sweep::Step::stride);
  std::vector<Bits> runs{first};
  for (const auto& [counter, rounds, stride] : steps) {
    const std::int64_t count = std::ssize(runs);
    if (count == 1 && stride <= runs[0].end - runs[0].low) {
      runs[0].end += (rounds - 1) * stride;
      continue;
    }
    if (count * rounds > most_runs) return {some_of(around)};
    for (std::int64_t at = 0; at < count * (rounds - 1); ++at)
      runs.push_back({.low = runs[at].low + stride, .end = runs[at].end + stride});
  }
  return runs;
}

}  // namespace bitexact::meaning
