#include "tb/stimulus/sweep.hpp"

#include "tb/support/text.hpp"

namespace bitexact {
namespace {

constexpr std::uint64_t most_pairs = 1 << 18, most_products = std::uint64_t{1} << 30;
constexpr std::uint64_t most_inputs = 1 << 20, most_conversions = 1 << 22;
constexpr std::uint64_t most_beats_of_lengths = 9'000'000, most_products_of_lengths = 300'000'000;
constexpr std::uint64_t scatter = 40503;  // 2^16 over the golden ratio: its multiples lie far apart.
constexpr int preferred_terms = 64;
constexpr int products_per_sum = 48;  // What draining and converting a sum costs.

Wide count_of(const Domain& domain) {
  return domain.choices.empty() ? domain.range.count() : Wide{domain.choices.size()};
}

bool is_streamed_operand(const Contract& contract, InputId input) {
  const Domain& domain = contract.domains[input];
  return contract.is_operand(input) && varies(domain) && !domain.held && !domain.sorted;
}

std::string names_of(const Contract& contract, std::span<const InputId> inputs) {
  std::vector<std::string> names;
  for (const InputId input : inputs) names.emplace_back(contract.name(input));
  return join_with_and(names);
}

}  // namespace

Sweep::Sweep(const Contract& contract, bool one_configuration)
    : contract_(contract), one_configuration_(one_configuration), terms_(static_cast<int>(contract.terms().min)) {
  if (contract.formula->has_history()) return;
  if (std::ranges::any_of(contract.inputs(), [&](InputId input) { return is_streamed_operand(contract, input); })) {
    plan_operands();
  } else {
    plan_values();
  }
  if (value_cases_ > 0 && contract.lanes() > 1) description_ += ", in every lane";
  plan_lengths();
}

void Sweep::plan_operands() {
  Wide combinations = 1;
  for (const InputId input : contract_.inputs()) {
    if (!is_streamed_operand(contract_, input)) continue;
    swept_.push_back(input);
    combinations = combinations * count_of(contract_.domains[input]);
  }
  // Whole beats, so that each multiplier of a beat has its turn.
  const int per_beat = contract_.terms_per_beat;
  const Wide terms = contract_.terms().nearest((preferred_terms + per_beat - 1) / per_beat * per_beat);
  const auto cases_for = [&](const Wide& apart) { return ceil_div(combinations, std::max<Wide>(terms / apart, 1)); };
  const auto affords = [&](const Wide& apart) {
    return cases_for(apart) * contract_.lanes() * (terms + products_per_sum) <= most_products;
  };
  if (swept_.empty() || combinations > most_pairs || !affords(1)) return;
  terms_ = static_cast<int>(terms);
  terms_apart_ = affords(per_beat) ? per_beat : 1;
  combinations_ = static_cast<std::uint64_t>(combinations);
  value_cases_ = static_cast<std::uint64_t>(cases_for(terms_apart_));
  const char* several = swept_.size() == 2 ? "pairs" : "combinations";
  description_ = fmt::format("all {} {} of {}{}", grouped(combinations_), swept_.size() == 1 ? "values" : several,
                             names_of(contract_, swept_),
                             terms_apart_ > 1 ? fmt::format(", at each of the {} terms of a beat", terms_apart_) : "");
}

// Everything if that is small enough, else the data: the inputs with the most lanes, or the first of those.
void Sweep::plan_values() {
  const auto lanes_of = [&](InputId input) { return std::pair(contract_.axes(input).row, contract_.axes(input).col); };
  bool is_whole = true;
  for (const bool held : {false, true}) {
    for (const InputId input : contract_.inputs()) {
      if (input == terms_input || !varies(contract_.domains[input]) || contract_.domains[input].held != held) continue;
      const bool is_left_out = (held && one_configuration_) || contract_.is_operand(input);
      is_whole &= !is_left_out;
      if (!is_left_out) swept_.push_back(input);
    }
  }
  if (swept_.empty()) return;
  const auto space = [&] {
    Wide count = 1;
    for (const InputId input : swept_) count = count * count_of(contract_.domains[input]);
    return count;
  };
  // A conversion costs about as much as this many terms.
  constexpr int terms_per_conversion = 8;
  const Wide work = Wide{contract_.lanes()} * ceil_div(contract_.max_terms(), terms_per_conversion);
  const auto is_too_large = [&] {
    const Wide beats = space() * ceil_div(contract_.max_terms(), contract_.terms_per_beat);
    return space() > most_inputs || space() * work > most_conversions * 4 || beats > most_beats_of_lengths;
  };
  if (space() * work > most_conversions) {
    const std::size_t all = swept_.size();
    const auto most = lanes_of(std::ranges::max(swept_, {}, lanes_of));
    std::erase_if(swept_, [&](InputId input) { return lanes_of(input) != most || contract_.domains[input].held; });
    while (swept_.size() > 1 && is_too_large()) swept_.pop_back();
    if (swept_.empty() || is_too_large()) return;
    is_whole &= swept_.size() == all;
  }
  value_cases_ = static_cast<std::uint64_t>(space());
  description_ = fmt::format("all {} {} of {}{}", grouped(value_cases_), swept_.size() > 1 ? "combinations" : "values",
                             names_of(contract_, swept_), is_whole ? "" : ", under random settings");
}

// A design may work in chunks of any size. Past the lengths that can all be afforded, those of whole chunks of 32 go
// on.
void Sweep::plan_lengths() {
  constexpr int usual_chunk = 32;
  const Range& terms = contract_.terms();
  if (terms.constant() || (one_configuration_ && contract_.domains[terms_input].held)) return;
  const std::uint64_t most_terms =
      std::min(most_beats_of_lengths * contract_.terms_per_beat, most_products_of_lengths / contract_.lanes());
  std::uint64_t total = 0;
  int length = static_cast<int>(terms.min);
  for (; length <= terms.max && total + length <= most_terms; ++length) {
    lengths_.push_back(length);
    total += length;
  }
  if (lengths_.empty()) return;
  description_ += fmt::format("{}every length from {} to {}", description_.empty() ? "" : "; ", lengths_.front(),
                              grouped(lengths_.back()));
  length += usual_chunk - 1 - (length - 1) % usual_chunk;
  for (total = 0; length <= terms.max && total + length <= most_terms / 2; length += usual_chunk) {
    lengths_.push_back(length);
    total += length;
  }
}

void Sweep::draw(const Stimulus& stimulus, std::uint64_t first, std::size_t count, Random& random, Batch& batch) const {
  const std::size_t of_values = first < value_cases_ ? std::min<std::uint64_t>(count, value_cases_ - first) : 0;
  std::vector<int> lengths(of_values, terms_);
  for (std::uint64_t number = first + of_values; number < first + count; ++number)
    lengths.push_back(lengths_.at(number - value_cases_));
  const bool has_operands = !swept_.empty() && contract_.is_operand(swept_.front());
  Draw cases{.count = count, .one_configuration = one_configuration_};
  if (has_operands || of_values < count) cases.lengths = lengths;
  stimulus.draw(batch, cases, random);
  if (of_values == 0) return;
  if (has_operands) return apply_to_operands(batch, first);
  apply_to_values(batch, first);
  put_in_order(batch);
}

void Sweep::apply_to_values(Batch& batch, std::uint64_t first) const {
  with_host(batch.host(), [&]<class T>() {
    std::uint64_t period = 1;
    for (const InputId input : swept_) {
      const Domain& domain = contract_.domains[input];
      const auto count = static_cast<std::uint64_t>(count_of(domain));
      const auto least = static_cast<T>(domain.range.min);
      const std::size_t stride = batch.stride(input);
      std::vector<T>& values = batch.values[input].as<T>();
      for (std::size_t i = 0; i < values.size(); ++i) {
        // Each lane starts somewhere else.
        const auto digit = static_cast<std::int64_t>(
            ((first + i / stride) / period + (period == 1 ? i % stride * scatter : 0)) % count);
        values[i] = domain.choices.empty() ? least + digit : T{domain.choices[digit]};
      }
      period *= count;
    }
  });
}

// The beats of the sweep are numbered, and the digits of that number are the operands. Each term of a beat and each
// lane starts somewhere else, and each digit is moved by the one before it, so that every operand changes from term to
// term. For any one multiplier, all that is still a one-to-one map of the combinations.
void Sweep::apply_to_operands(Batch& batch, std::uint64_t first) const {
  struct Digit {
    std::int32_t* values;
    std::uint32_t least, count, lanes, step;
  };
  std::vector<Digit> digits;
  for (const InputId input : swept_) {
    const Range& range = contract_.domains[input].range;
    const auto count = static_cast<std::uint32_t>(range.count());
    digits.push_back({.values = batch.operands(input).data(),
                      .least = static_cast<std::uint32_t>(range.min),
                      .count = count,
                      .lanes = static_cast<std::uint32_t>(contract_.width(contract_.axes(input))),
                      .step = static_cast<std::uint32_t>(37 + 64 * digits.size()) % count});
  }
  const std::uint64_t beats = std::max(terms_ / terms_apart_, 1);
  for (std::uint64_t number = first; number < std::min(first + batch.size(), value_cases_); ++number) {
    for (int k = 0; k < terms_; ++k) {
      auto left =
          static_cast<std::uint32_t>((number * beats + k / terms_apart_ + k % terms_apart_ * scatter) % combinations_);
      std::uint32_t before = 0;
      for (Digit& digit : digits) {
        std::uint32_t value = (left % digit.count + before * 29) % digit.count;
        before = value;
        left /= digit.count;
        for (std::uint32_t lane = 0; lane < digit.lanes; ++lane) {
          *digit.values++ = static_cast<std::int32_t>(digit.least + value);
          value += digit.step - (value + digit.step >= digit.count ? digit.count : 0);
        }
      }
    }
  }
}

}  // namespace bitexact
