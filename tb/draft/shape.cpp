// Guesses the lanes of plain vectors, and from the counts of lanes the shape of a case.
#include <bit>
#include <cmath>

#include "tb/draft/guess.hpp"

namespace bitexact {
namespace {

constexpr int widest_likely_sum = 48;

void cut_into_lanes(GuessedPort& port, int lane_bits) {
  if (port.lanes > 1 || lane_bits < 2 || port.lane_bits % lane_bits != 0) return;
  port.lanes = port.lane_bits / lane_bits;
  port.lane_bits = lane_bits;
}

// Slices are lanes, unless the result is one whole product: a multiplier may cut its factors up too.
void cut_operands(GuessedPort& x, GuessedPort& w, const GuessedPort& result) {
  const bool is_one_sum = result.lanes == 1 && result.bits() <= 2 * widest_likely_sum;
  const bool has_array = x.slicing.is_array || w.slicing.is_array;
  if (!has_array && is_one_sum && result.bits() >= x.bits() + w.bits() - 1 && result.slicing.bits < x.bits()) return;
  cut_into_lanes(x, x.slicing.bits);
  cut_into_lanes(w, w.slicing.bits);
  // Two vectors, of which one is seen to be cut.
  if (w.lanes > 1 && w.dimensions.empty()) cut_into_lanes(x, w.lane_bits);
  if (x.lanes > 1 && x.dimensions.empty()) cut_into_lanes(w, x.lane_bits);
}

void cut_result(const GuessedPort& x, const GuessedPort& w, GuessedPort& result) {
  if (x.lanes * w.lanes == 1) return;
  if (result.slicing.bits >= std::min(x.lane_bits, w.lane_bits)) cut_into_lanes(result, result.slicing.bits);
  if (x.lanes == w.lanes && result.bits() <= widest_likely_sum) return;
  for (const int lanes : {x.lanes * w.lanes, w.lanes / x.lanes, w.lanes, x.lanes}) {
    const int bits = lanes > 0 && result.bits() % lanes == 0 ? result.bits() / lanes : 0;
    if (bits >= x.lane_bits + w.lane_bits && bits <= widest_likely_sum) cut_into_lanes(result, bits);
  }
}

// Something other than the count of beats says where a sum starts or ends.
bool marks_sums(const Guess& guess) {
  const bool has_clear = std::ranges::count(guess.channels, GuessedChannel::Kind::clear, &GuessedChannel::kind) > 0;
  return has_clear || std::ranges::any_of(guess.ports, [](const GuessedPort& port) {
           return port.is_input && port.is_one_of({Role::first, Role::last, Role::terms, Role::index});
         });
}

// With all of a tile side by side, x has rows * k lanes, w has k * cols and the result rows * cols, which settles all
// three. Otherwise the array takes one term a beat, and its sums leave by rows, by columns or one by one.
std::optional<GuessedShape> shape_of_product(const GuessedPort& x, const GuessedPort& w, const GuessedPort& result,
                                             bool marks) {
  const auto terms = static_cast<int>(std::lround(std::sqrt(static_cast<double>(x.lanes) * w.lanes / result.lanes)));
  const bool is_whole = terms > 0 && x.lanes % terms == 0 && w.lanes % terms == 0 &&
                        (x.lanes / terms) * (w.lanes / terms) == result.lanes;
  const bool drains = result.lanes == x.lanes || result.lanes == w.lanes || result.lanes == 1;
  const bool is_square_array = marks && x.lanes == w.lanes && x.lanes == result.lanes && x.dimensions.size() < 2;
  if (!is_whole || is_square_array) {
    if (!drains || result.lane_bits > 2 * widest_likely_sum) return std::nullopt;
    return GuessedShape{.rows = x.lanes, .cols = w.lanes};
  }
  // A result with no bits to spare has no room for a second beat.
  const int needed = x.lane_bits + w.lane_bits + static_cast<int>(std::bit_width(static_cast<unsigned>(terms - 1)));
  return GuessedShape{.rows = x.lanes / terms,
                      .cols = w.lanes / terms,
                      .terms = terms,
                      .is_one_beat = !marks && result.lane_bits <= needed + 1};
}

void shape_product(Guess& guess, GuessedPort& x, GuessedPort& w, GuessedPort& result) {
  cut_operands(x, w, result);
  cut_result(x, w, result);
  // An output as wide as a product, with nothing to scale it, is the sum itself.
  if (!guess.has(Role::shift) && result.lane_bits >= x.lane_bits + w.lane_bits) result.role = Role::raw;
  // What lies in a memory is not seen in its ports.
  if (guess.memories.empty()) guess.shape = shape_of_product(x, w, result, marks_sums(guess));
}

void shape_conversion(Guess& guess, GuessedPort& acc, GuessedPort& out) {
  const auto lanes_of = [](const GuessedPort& port) {
    return port.slicing.bits > 0 ? port.bits() / port.slicing.bits : port.lanes;
  };
  if (lanes_of(acc) == lanes_of(out)) {
    cut_into_lanes(acc, acc.slicing.bits);
    cut_into_lanes(out, out.slicing.bits);
  }
  if (acc.lanes == out.lanes && guess.memories.empty()) guess.shape = {.cols = acc.lanes, .is_one_beat = true};
}

}  // namespace

void guess_shape(Guess& guess) {
  GuessedPort* result = guess.has(Role::raw) ? guess.find(Role::raw) : guess.find(Role::out);
  if (result == nullptr) return;
  if (guess.has(Role::x) && guess.has(Role::w)) {
    shape_product(guess, *guess.find(Role::x), *guess.find(Role::w), *result);
  } else if (guess.has(Role::acc)) {
    shape_conversion(guess, *guess.find(Role::acc), *result);
  }
  // A value for each column, as the RTL cuts it.
  for (GuessedPort& port : guess.ports) {
    const bool is_per_column = guess.shape && port.slicing.bits * guess.shape->cols == port.bits();
    if (is_per_column && port.is_one_of({Role::bias, Role::multiplier, Role::shift, Role::out}))
      cut_into_lanes(port, port.slicing.bits);
  }
  // A start value for every sum of a tile is no bias.
  GuessedPort* bias = guess.find(Role::bias);
  if (bias != nullptr && bias->lane_bits > 2 * widest_likely_sum) {
    bias->role = Role::unknown;
    bias->channel = -1;
  }
}

}  // namespace bitexact
