#include "tb/explain/failure.hpp"

#include <algorithm>
#include <array>

namespace bitexact {
namespace {

constexpr auto stage_names = std::to_array<std::string_view>({"raw", "output", "protocol", "unobserved"});
constexpr auto kind_names = std::to_array<std::string_view>(
    {"unknown",       "rounding",      "recipe",       "shift",         "overflow",
     "clamp",         "zero_point",    "bias",         "signedness",    "acc_width",
     "product_width", "most_negative", "dropped_term", "rounded_terms", "stale_accumulator",
     "lane_order",    "padding",       "latency",      "handshake",     "uninitialised",
     "hang",          "assertion"});
static_assert(kind_names.size() == static_cast<std::size_t>(FaultKind::assertion) + 1);

}  // namespace

std::span<const std::string_view> enum_names(Failure::Stage) { return stage_names; }
std::span<const std::string_view> enum_names(FaultKind) { return kind_names; }
std::string_view name_of(Failure::Stage stage) { return stage_names.at(static_cast<std::size_t>(stage)); }
std::string_view name_of(FaultKind kind) { return kind_names.at(static_cast<std::size_t>(kind)); }

std::vector<std::pair<std::string_view, std::string>> WrongValue::labelled() const {
  std::vector<std::pair<std::string_view, std::string>> parts;
  struct_value::for_each_member(*this, [&](std::string_view label, const std::string& part) {
    if (!part.empty()) parts.emplace_back(label, part);
  });
  return parts;
}

std::vector<std::string> listing_of(const std::vector<Suspect>& suspects) {
  std::vector<std::string> lines;
  for (const Suspect& suspect : suspects) {
    lines.push_back(fmt::format("{}:{}: {}", suspect.file, suspect.line, suspect.text));
    if (!suspect.passes.empty()) lines.push_back("  ^ all cases tried pass " + suspect.passes);
  }
  return lines;
}

}  // namespace bitexact
