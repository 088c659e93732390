#include "tb/suspects/signals.hpp"

#include <cstring>
#include <set>

#include "tb/support/text.hpp"

namespace bitexact {
namespace {

constexpr int narrowest_slice = 3, widest_slice = 127;
constexpr int most_sliced_bits = 1 << 19;  // Of one variable. A larger one is a memory.

// As Verilator stores a packed value: in a host integer, or in words of 32 bits.
std::size_t stored_bytes(int bits) {
  const auto bytes = static_cast<std::size_t>(bits + 7) / 8;
  return bytes <= 8 ? std::bit_ceil(bytes) : (bytes + 3) / 4 * 4;
}

std::string element_name(const Variable& variable, int element, std::size_t scopes_left_out) {
  std::vector<std::string> names = split(variable.scope, ".");
  names.erase(names.begin(), names.begin() + static_cast<std::ptrdiff_t>(std::min(scopes_left_out, names.size())));
  std::string indices;
  for (auto dimension = variable.dimensions.rbegin(); dimension != variable.dimensions.rend(); ++dimension) {
    indices.insert(0, fmt::format("[{}]", dimension->first + element % dimension->second));
    element /= dimension->second;
  }
  names.push_back(variable.name + indices);
  return join(names, ".");
}

bool has_lanes(const Variable& variable) { return variable.lane_bits < variable.element_bits; }

}  // namespace

std::vector<Slice> slices_of(const FlatDesign& design, const std::vector<int>& lane_counts) {
  std::vector<std::set<std::pair<int, int>>> parts(design.variables.size());
  std::vector<std::set<int>> lane_widths(design.variables.size());
  for (const Process& process : design.processes) {
    for_each_term(process.body, [&](const Term& term) {
      if (!term.is(Op::select) || term.is_element || !term.base().is(Op::variable)) return;
      const Term& index = term.operands[1];
      if (index.is(Op::constant)) {
        parts[term.base().variable].emplace(static_cast<int>(index.constant), term.bits);
      } else {
        lane_widths[term.base().variable].insert(term.bits);
      }
    });
  }
  std::vector<Slice> slices;
  for (int id = 0; id < std::ssize(design.variables); ++id) {
    const Variable& variable = design.variables[id];
    if (!variable.origin.is_users() || variable.is_parameter || variable.bits > most_sliced_bits) continue;
    const int whole = variable.element_bits;
    lane_widths[id].insert({whole, variable.lane_bits});
    for (const int count : lane_counts) lane_widths[id].insert(whole % count == 0 ? whole / count : whole);
    for (const int bits : lane_widths[id]) {
      for (int low = 0; bits >= narrowest_slice && low + bits <= whole; low += bits) parts[id].emplace(low, bits);
    }
    for (const auto& [low, bits] : parts[id]) {
      if (bits < narrowest_slice || bits > widest_slice || low < 0 || low > whole - bits) continue;
      for (int element = 0; element < variable.bits / whole; ++element)
        slices.push_back({.variable = id, .element = element, .low = low, .bits = bits});
    }
  }
  return slices;
}

std::string name_of(const FlatDesign& design, const Slice& slice) {
  const Variable& variable = design.variables[slice.variable];
  const std::string element = element_name(variable, slice.element, 2);
  if (slice.bits == variable.element_bits) return element;
  if (has_lanes(variable) && slice.bits == variable.lane_bits && slice.low % slice.bits == 0)
    return fmt::format("{}[{}]", element, slice.low / slice.bits);
  const int low = slice.low + variable.lowest_bit;
  return fmt::format("{}[{}:{}]", element, low + slice.bits - 1, low);
}

std::string traced_name_of(const FlatDesign& design, const Slice& slice) {
  const Variable& variable = design.variables[slice.variable];
  const std::string lane = has_lanes(variable) ? fmt::format("[{}]", slice.low / variable.lane_bits) : "";
  return fmt::format("{}{}[{}:{}]", element_name(variable, slice.element, 1), lane,
                     variable.lowest_bit + variable.lane_bits - 1, variable.lowest_bit);
}

SignalReader::Watched SignalReader::find(int variable) const {
  const Variable& wanted = design_.variables[variable];
  if (wanted.scope.empty() || wanted.bits == 0) return {};
  Watched found{.element_bytes = stored_bytes(wanted.element_bits)};
  found.bytes = found.element_bytes * (wanted.bits / wanted.element_bits);
  found.source =
      static_cast<const unsigned char*>(model_.variable(wanted.scope.c_str(), wanted.name.c_str(), found.bytes));
  return found;
}

Snapshot SignalReader::snapshot() const {
  Snapshot values(design_.variables.size());
  for (int id = 0; id < std::ssize(values); ++id) {
    const Watched stored = find(id);
    if (stored.source == nullptr) continue;
    const Variable& variable = design_.variables[id];
    values[id].resize((variable.bits + 63) / 64);
    for (int bit = 0; bit < variable.bits; ++bit) {
      const int own = bit % variable.element_bits;
      const std::uint64_t byte = stored.source[bit / variable.element_bits * stored.element_bytes + own / 8];
      values[id][bit / 64] |= (byte >> own % 8 & 1) << bit % 64;
    }
  }
  return values;
}

bool SignalReader::watch(int variable) {
  Watched& watched = watched_[variable];
  if (watched.source != nullptr) return true;
  watched = find(variable);
  if (watched.source == nullptr) return false;
  watched.offset = frame_bytes_;
  frame_bytes_ += watched.bytes;
  return true;
}

void SignalReader::capture(Frame& frame) const {
  frame.resize(frame_bytes_ + sizeof(Uint128) + 1);  // read() takes that many bytes wherever it starts.
  for (const Watched& watched : watched_) {
    if (watched.source != nullptr) std::memcpy(&frame[watched.offset], watched.source, watched.bytes);
  }
}

Uint128 SignalReader::read(const Frame& frame, const Slice& slice) const {
  const Watched& watched = watched_[slice.variable];
  const unsigned char* first = &frame[watched.offset + slice.element * watched.element_bytes + slice.low / 8];
  Uint128 bits = 0;
  std::memcpy(&bits, first, sizeof bits);
  if (const int skipped = slice.low % 8; skipped > 0)
    bits = bits >> skipped | Uint128{first[sizeof bits]} << (128 - skipped);
  return bits & low_mask(slice.bits);
}

}  // namespace bitexact
