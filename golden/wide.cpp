#include "golden/wide.hpp"

#include <ostream>

namespace bitexact {

static_assert(GMP_LIMB_BITS == 64 && sizeof(long) == 8, "bitexact needs a 64-bit machine");

Wide::Wide(Int128 value) {
  const auto low = static_cast<std::int64_t>(value);
  if (low == value) {
    mpz_init_set_si(z_, low);
    return;
  }
  mpz_init_set_si(z_, static_cast<std::int64_t>(value >> 64));
  mpz_mul_2exp(z_, z_, 64);
  mpz_add_ui(z_, z_, static_cast<std::uint64_t>(value));
}

std::optional<Wide> Wide::parse(std::string_view text) {
  const bool negative = text.starts_with('-');
  if (negative || text.starts_with('+')) text.remove_prefix(1);
  const bool hex = text.starts_with("0x") || text.starts_with("0X");
  if (hex) text.remove_prefix(2);
  const std::string_view digits = hex ? "0123456789abcdefABCDEF" : "0123456789";
  if (text.empty() || text.find_first_not_of(digits) != std::string_view::npos) return std::nullopt;
  Wide value;
  mpz_set_str(value.z_, std::string(text).c_str(), hex ? 16 : 10);
  return negative ? -value : value;
}

std::string Wide::str(int base) const {
  std::string text(mpz_sizeinbase(z_, base) + 2, '\0');
  mpz_get_str(text.data(), base, z_);
  text.resize(text.find('\0'));
  return text;
}

Wide::operator Int128() const {
  const Uint128 bits = static_cast<Uint128>(mpz_getlimbn(z_, 1)) << 64 | mpz_getlimbn(z_, 0);
  return static_cast<Int128>(sign() < 0 ? 0 - bits : bits);
}

Wide operator+(const Wide& a, const Wide& b) { return Wide::made_by(mpz_add, a.z_, b.z_); }
Wide operator-(const Wide& a, const Wide& b) { return Wide::made_by(mpz_sub, a.z_, b.z_); }
Wide operator*(const Wide& a, const Wide& b) { return Wide::made_by(mpz_mul, a.z_, b.z_); }
Wide operator/(const Wide& a, const Wide& b) { return Wide::made_by(mpz_tdiv_q, a.z_, b.z_); }
Wide operator%(const Wide& a, const Wide& b) { return Wide::made_by(mpz_tdiv_r, a.z_, b.z_); }
Wide operator&(const Wide& a, const Wide& b) { return Wide::made_by(mpz_and, a.z_, b.z_); }
Wide operator|(const Wide& a, const Wide& b) { return Wide::made_by(mpz_ior, a.z_, b.z_); }
Wide operator^(const Wide& a, const Wide& b) { return Wide::made_by(mpz_xor, a.z_, b.z_); }
Wide operator<<(const Wide& a, int places) { return Wide::made_by(mpz_mul_2exp, a.z_, places); }
Wide operator>>(const Wide& a, int places) { return Wide::made_by(mpz_fdiv_q_2exp, a.z_, places); }
Wide operator-(const Wide& a) { return Wide::made_by(mpz_neg, a.z_); }
Wide gcd(const Wide& a, const Wide& b) { return Wide::made_by(mpz_gcd, a.z_, b.z_); }
Wide floor_div(const Wide& a, const Wide& b) { return Wide::made_by(mpz_fdiv_q, a.z_, b.z_); }

Wide& Wide::operator+=(const Wide& other) {
  mpz_add(z_, z_, other.z_);
  return *this;
}

Wide& Wide::operator-=(const Wide& other) {
  mpz_sub(z_, z_, other.z_);
  return *this;
}

std::ostream& operator<<(std::ostream& stream, const Wide& value) { return stream << value.str(); }

}  // namespace bitexact
