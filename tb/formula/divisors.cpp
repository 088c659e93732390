#include "tb/formula/divisors.hpp"

#include <numeric>
#include <vector>

namespace bitexact {
namespace {

std::uint64_t times_modulo(std::uint64_t a, std::uint64_t b, std::uint64_t modulus) {
  return static_cast<std::uint64_t>(static_cast<Uint128>(a) * b % modulus);
}

// Fermat's test. The rare composite that passes it only stays unsplit.
bool seems_prime(std::uint64_t number) {
  std::uint64_t power = 1, square = 2;
  for (std::uint64_t exponent = number - 1; exponent != 0; exponent >>= 1) {
    if ((exponent & 1) != 0) power = times_modulo(power, square, number);
    square = times_modulo(square, square, number);
  }
  return power == 1;
}

// Pollard's rho: x^2 + 1 comes round again modulo a prime p after about the root of p steps. Gives 1 or the number
// itself if it finds no divisor.
std::uint64_t some_divisor(std::uint64_t number) {
  constexpr int most_steps = 1 << 15, steps_to_a_gcd = 16;
  std::uint64_t value = 2, mark = 2, gaps = 1;
  for (unsigned step = 1; step <= most_steps; ++step) {
    value = times_modulo(value, value, number) + 1;
    gaps = times_modulo(gaps, std::max(value, mark) - std::min(value, mark), number);
    if (std::has_single_bit(step)) mark = value;
    if (step % steps_to_a_gcd == 0 && std::gcd(gaps, number) != 1) return std::gcd(gaps, number);
  }
  return 1;
}

// Numbers whose product it is: its primes, as far as they are easy to find.
std::vector<Wide> pieces_of(Wide number) {
  constexpr int largest_trial = 255;
  std::vector<Wide> pieces;
  for (int trial = 2; trial <= largest_trial; trial += trial == 2 ? 1 : 2) {
    for (const Wide divisor = trial; number % divisor == 0; number = number / divisor) pieces.push_back(divisor);
  }
  std::size_t next = pieces.size();
  pieces.push_back(number);
  while (next < pieces.size() && bit_length(number) <= 64) {
    const auto piece = static_cast<std::uint64_t>(pieces[next]);
    const std::uint64_t divisor = piece == 1 || seems_prime(piece) ? 1 : some_divisor(piece);
    if (divisor == 1 || divisor == piece) {
      ++next;
      continue;
    }
    pieces[next] = piece / divisor;
    pieces.emplace_back(divisor);
  }
  return pieces;
}

}  // namespace

std::optional<Wide> divisor_within(const Wide& number, const Range& sizes, Random& random) {
  constexpr int tries = 16;
  std::vector<Wide> pieces = pieces_of(number);
  for (int attempt = 0; attempt < tries; ++attempt) {
    shuffle(pieces, random);
    Wide divisor = 1;
    for (const Wide& piece : pieces) {
      if (divisor * piece <= sizes.max) divisor = divisor * piece;
    }
    if (sizes.contains(divisor)) return divisor;
  }
  return std::nullopt;
}

}  // namespace bitexact
