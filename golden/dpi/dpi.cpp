// The C side of bitexact_pkg.sv. A value_t crosses DPI as eight 32-bit words, lowest first, so svdpi.h is not needed.
#include <cstdint>
#include <stdexcept>
#include <string>

#include "golden/contract.hpp"

namespace bitexact {
namespace {

constexpr int word_bits = 32;
constexpr Format value_type{.bits = 256};

Wide from_words(const std::uint32_t* words) {
  Wide value;
  for (int word = value_type.bits / word_bits; word-- > 0;) value = (value << word_bits) + words[word];
  return value_type.wrap(value);
}

template <class Choice>
Choice choice_named(Key key, const char* word) {
  if (const auto value = value_of_word(key, word)) return static_cast<Choice>(*value);
  std::string message = std::string(name_of(key)) + " is '" + word + "', and must be one of:";
  for (const std::string_view known : words_of(key)) message += " " + std::string(known);
  throw std::invalid_argument(message);
}

// Stores what `compute` gives. An exception must not reach the simulator, so it is returned as text.
template <class Compute>
const char* answer(std::uint32_t* words, Compute compute) {
  thread_local std::string error;
  try {
    const Wide value = compute();
    if (!value_type.range().contains(value)) throw std::invalid_argument("the result does not fit in value_t");
    for (int word = 0; word < value_type.bits / word_bits; ++word) {
      words[word] = static_cast<std::uint32_t>(value >> (word * word_bits));
    }
    return "";
  } catch (const std::exception& problem) {
    error = problem.what();
    return error.c_str();
  }
}

}  // namespace

extern "C" const char* bitexact_dpi_pre_clip(const std::uint32_t* acc, const std::uint32_t* multiplier, int shift,
                                             const char* recipe, const char* rounding, const std::uint32_t* zero_point,
                                             std::uint32_t* result) {
  return answer(result, [&] {
    constexpr int longest_shift = 1024;
    if (shift < -longest_shift || shift > longest_shift)
      throw std::invalid_argument("shift must be from -1024 to 1024");
    const Conversion<> how{.multiplier = from_words(multiplier),
                           .shift = shift,
                           .recipe = choice_named<Recipe>(Key::recipe, recipe),
                           .rounding = choice_named<Rounding>(Key::rounding, rounding),
                           .zero_point = from_words(zero_point)};
    return convert(from_words(acc), how).pre_clip;
  });
}

extern "C" const char* bitexact_dpi_limit(const std::uint32_t* value, const char* out, const std::uint32_t* zero_point,
                                          std::uint8_t relu, const std::uint32_t* clamp_min,
                                          const std::uint32_t* clamp_max, const char* overflow, std::uint32_t* result) {
  return answer(result, [&] {
    const auto type = Format::parse(out);
    if (!type || type->bits >= value_type.bits) {
      throw std::invalid_argument(std::string("out is '") + out + "', and must be intN or uintN with N below 256");
    }
    const Range range = type->range();
    const Conversion<> how{.zero_point = from_words(zero_point),
                           .relu = relu != 0,
                           .out_min = range.min,
                           .out_max = range.max,
                           .clamp_min = std::max(range.min, from_words(clamp_min)),
                           .clamp_max = std::min(range.max, from_words(clamp_max)),
                           .overflow = choice_named<Overflow>(Key::overflow, overflow)};
    return limit(from_words(value), how);
  });
}

}  // namespace bitexact
