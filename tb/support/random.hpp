// Seeded random numbers that are the same on every machine.
#pragma once

#include <cstdint>
#include <iterator>

#include "golden/wide.hpp"

namespace bitexact {

// A Weyl sequence through a folded 128-bit multiply: one multiplication for 64 good bits.
class Random {
 public:
  // Each `stream` of a seed is a sequence of its own.
  explicit Random(std::uint64_t seed, std::uint64_t stream = 0)
      : state_(mixed(mixed(seed + step) + stream * step + step)) {}

  std::uint64_t next() { return mixed(state_ += step); }
  // From 0 to count - 1.
  std::uint64_t below(std::uint64_t count) {
    return static_cast<std::uint64_t>((static_cast<Uint128>(next()) * count) >> 64);
  }
  bool one_in(std::uint64_t count) { return below(count) == 0; }

  // Both ends are included. In a host integer, max - min must fit.
  template <class T>
  T between(const T& min, const T& max) {
    if constexpr (sizeof(T) <= sizeof(std::uint64_t)) {
      return min + static_cast<T>(below(static_cast<std::uint64_t>(max - min) + 1));
    } else {
      const T span = max - min;
      const int bits = bit_length(span);
      if (bits < 64) return min + T{below(static_cast<std::uint64_t>(span) + 1)};
      while (true) {
        T value{next() >> 1 >> (62 - (bits - 1) % 63)};
        for (int words = (bits - 1) / 63; words > 0; --words) value = (value << 63) + T{next() >> 1};
        if (value <= span) return min + value;
      }
    }
  }

  template <class Items>
  auto pick(const Items& items) {
    return *std::next(std::begin(items), static_cast<std::ptrdiff_t>(below(std::size(items))));
  }
  template <class T>
  T pick(std::initializer_list<T> items) {
    return pick<std::initializer_list<T>>(items);
  }

 private:
  static constexpr std::uint64_t step = 0x9e3779b97f4a7c15;

  static std::uint64_t mixed(std::uint64_t value) {
    const Uint128 product = static_cast<Uint128>(value) * (value ^ 0xd1342543de82ef95);
    return static_cast<std::uint64_t>(product >> 64) ^ static_cast<std::uint64_t>(product);
  }

  std::uint64_t state_;
};

// As std::shuffle, whose order differs between libraries.
template <class Items>
void shuffle(Items& items, Random& random) {
  for (std::size_t left = std::size(items); left > 1; --left) std::swap(items[left - 1], items[random.below(left)]);
}

}  // namespace bitexact
