// Wide, the unbounded integer that defines every result, and the few helpers that it shares with host integers.
#pragma once

#include <gmp.h>

#include <algorithm>
#include <bit>
#include <compare>
#include <concepts>
#include <cstdint>
#include <iosfwd>
#include <optional>
#include <string>
#include <string_view>

namespace bitexact {

__extension__ using Int128 = __int128;
__extension__ using Uint128 = unsigned __int128;

// A GMP integer that behaves as a built-in signed integer would if it never overflowed: `/` and `%` truncate, `>>`
// floors, and `&` acts in two's complement. One template therefore serves Wide and the host integers alike, which
// gmpxx's expression types do not allow.
class Wide {
 public:
  Wide() noexcept { mpz_init(z_); }
  template <std::integral I>
  requires(sizeof(I) <= sizeof(long)) Wide(I value) {
    if constexpr (std::is_signed_v<I>) {
      mpz_init_set_si(z_, value);
    } else {
      mpz_init_set_ui(z_, value);
    }
  }
  Wide(Int128 value);
  Wide(const Wide& other) { mpz_init_set(z_, other.z_); }
  Wide(Wide&& other) noexcept : Wide() { mpz_swap(z_, other.z_); }
  Wide& operator=(const Wide& other) {
    if (this != &other) mpz_set(z_, other.z_);
    return *this;
  }
  Wide& operator=(Wide&& other) noexcept {
    mpz_swap(z_, other.z_);
    return *this;
  }
  ~Wide() { mpz_clear(z_); }

  // Decimal, or hexadecimal after 0x, with an optional sign.
  [[nodiscard]] static std::optional<Wide> parse(std::string_view text);
  [[nodiscard]] std::string str(int base = 10) const;

  // These keep the low bits, as a cast between built-in integers does.
  explicit operator Int128() const;
  template <std::integral I>
  requires(sizeof(I) <= sizeof(long) && !std::same_as<I, bool>) explicit operator I() const {
    const unsigned long magnitude = mpz_get_ui(z_);
    return static_cast<I>(sign() < 0 ? 0 - magnitude : magnitude);
  }
  explicit operator double() const { return mpz_get_d(z_); }

  [[nodiscard]] int sign() const { return mpz_sgn(z_); }
  [[nodiscard]] bool fits_int64() const { return mpz_fits_slong_p(z_) != 0; }

  friend Wide operator+(const Wide& a, const Wide& b);
  friend Wide operator-(const Wide& a, const Wide& b);
  friend Wide operator*(const Wide& a, const Wide& b);
  friend Wide operator/(const Wide& a, const Wide& b);
  friend Wide operator%(const Wide& a, const Wide& b);
  friend Wide operator&(const Wide& a, const Wide& b);
  friend Wide operator|(const Wide& a, const Wide& b);
  friend Wide operator^(const Wide& a, const Wide& b);
  friend Wide operator<<(const Wide& a, int places);
  friend Wide operator>>(const Wide& a, int places);
  friend Wide operator-(const Wide& a);
  Wide& operator+=(const Wide& other);
  Wide& operator-=(const Wide& other);

  friend bool operator==(const Wide& a, const Wide& b) { return mpz_cmp(a.z_, b.z_) == 0; }
  friend std::strong_ordering operator<=>(const Wide& a, const Wide& b) { return mpz_cmp(a.z_, b.z_) <=> 0; }
  friend bool operator==(const Wide& a, std::same_as<int> auto b) { return mpz_cmp_si(a.z_, b) == 0; }
  friend std::strong_ordering operator<=>(const Wide& a, std::same_as<int> auto b) { return mpz_cmp_si(a.z_, b) <=> 0; }
  friend std::ostream& operator<<(std::ostream& stream, const Wide& value);

  // The number of bits in |value|; 0 for 0.
  friend int bit_length(const Wide& value) {
    return value.sign() == 0 ? 0 : static_cast<int>(mpz_sizeinbase(value.z_, 2));
  }
  // How often 2 divides a value that is not 0.
  friend int trailing_zeros(const Wide& value) { return static_cast<int>(mpz_scan1(value.z_, 0)); }
  // The quotient rounded down, for a divisor of either sign.
  friend Wide floor_div(const Wide& a, const Wide& b);
  // Not negative; 0 only if both are.
  friend Wide gcd(const Wide& a, const Wide& b);

 private:
  template <class Operation, class... Operands>
  static Wide made_by(Operation operation, Operands... operands) {
    Wide result;
    operation(result.z_, operands...);
    return result;
  }

  mpz_t z_;
};

[[nodiscard]] inline Wide ceil_div(const Wide& a, const Wide& b) { return -floor_div(-a, b); }
[[nodiscard]] inline Wide power_of_two(int exponent) { return Wide{1} << exponent; }

template <class T>
[[nodiscard]] T magnitude(const T& value) {
  return value < 0 ? -value : value;
}

// The remainder in [0, modulus).
template <class T>
[[nodiscard]] T floor_mod(const T& value, const T& modulus) {
  const T rest = value % modulus;
  return rest < 0 ? rest + modulus : rest;
}

[[nodiscard]] inline int bit_length(std::int64_t value) {
  const auto bits = static_cast<std::uint64_t>(value);
  return static_cast<int>(std::bit_width(value < 0 ? 0 - bits : bits));
}

[[nodiscard]] inline int bit_length(Int128 value) {
  const Uint128 bits = value < 0 ? 0 - static_cast<Uint128>(value) : static_cast<Uint128>(value);
  const auto high = static_cast<std::uint64_t>(bits >> 64);
  return static_cast<int>(high != 0 ? 64 + std::bit_width(high) : std::bit_width(static_cast<std::uint64_t>(bits)));
}

// The narrowest two's complement width that holds the value.
template <class T>
[[nodiscard]] int signed_bits(const T& value) {
  return bit_length(value < 0 ? T(-(value + 1)) : value) + 1;
}

}  // namespace bitexact
