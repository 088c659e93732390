#include "golden/host.hpp"

#include "golden/width.hpp"

namespace bitexact {

std::string_view name_of(Host host) { return host == Host::int64 ? "int64" : host == Host::int128 ? "int128" : "GMP"; }

Host host_for_bits(int signed_bits) {
  return signed_bits <= 64 ? Host::int64 : signed_bits <= 128 ? Host::int128 : Host::gmp;
}

Host host_for(const Contract& contract, const Range& observed_raw) {
  // The greatest magnitude of any intermediate value. Wrapping takes a type's least value off, and adds 1 to its span.
  Wide largest = sum_width(contract).bound + contract[Key::acc].range.count();
  for (const Key key : all_keys) largest = std::max(largest, contract[key].range.largest_magnitude() * 2 + 1);
  largest = std::max(largest, observed_raw.largest_magnitude());
  if (contract.out) {
    const Range raw = hull(raw_range(contract), observed_raw);
    Contract unshifted = contract;
    unshifted[Key::shift].set(Range{std::min<Wide>(contract[Key::shift].range.min, 0), 0});
    const Wide product = pre_clip_range(unshifted, raw).largest_magnitude();
    const Wide remainder = power_of_two(static_cast<int>(contract[Key::shift].range.largest_magnitude())) - 1;
    largest = std::max({largest, product + contract.out->range().count(), remainder});
  }
  return host_for_bits(bit_length(largest) + 1);
}

Column::Column(Host host) {
  with_host(host, [&]<class T>() { values_.emplace<std::vector<T>>(); });
}

std::size_t Column::size() const {
  return std::visit([](const auto& values) { return values.size(); }, values_);
}

Wide Column::operator[](std::size_t index) const {
  return std::visit([&](const auto& values) { return Wide{values[index]}; }, values_);
}

void Column::set(std::size_t index, const Wide& value) {
  with_host(host(), [&]<class T>() { as<T>()[index] = static_cast<T>(value); });
}

void Column::append(std::span<const Wide> values) {
  with_host(host(), [&]<class T>() {
    for (const Wide& value : values) as<T>().push_back(static_cast<T>(value));
  });
}

void Column::resize(std::size_t size) {
  std::visit([&](auto& values) { values.resize(size); }, values_);
}

}  // namespace bitexact
