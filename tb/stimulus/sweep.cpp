#include "tb/stimulus/sweep.hpp"

#include "tb/support/text.hpp"

namespace bitexact {
namespace {

constexpr std::uint64_t most_pairs = 1 << 18, most_products = std::uint64_t{1} << 30;
constexpr std::uint64_t most_inputs = 1 << 20, most_conversions = 1 << 22;
constexpr int preferred_terms = 64;
constexpr int products_per_sum = 48;  // What draining and converting a sum costs.

Wide count_of(const Domain& domain) {
  return domain.choices.empty() ? domain.range.count() : Wide{domain.choices.size()};
}

}  // namespace

Sweep::Sweep(const Contract& contract) : drawn_under_(contract) {
  if (contract.multiplies) {
    const Wide pairs = count_of(contract[Key::x]) * count_of(contract[Key::w]);
    const Wide terms = contract[Key::terms].range.nearest(preferred_terms);
    if (pairs > most_pairs || pairs * contract.lanes() * (terms + products_per_sum) / terms > most_products) return;
    drawn_under_[Key::terms].set(Range{terms, terms});
    // Where a beat has several terms, further passes move each pair on to the next multiplier.
    const Wide passes = std::clamp<Wide>(Wide{most_pairs} / pairs, 1, contract.terms_per_beat);
    cases_ = static_cast<std::uint64_t>(ceil_div(pairs * passes, terms));
    description_ = fmt::format("all {} pairs of x and w{}", grouped(static_cast<std::uint64_t>(pairs)),
                               contract.lanes() > 1 ? ", in every lane" : "");
    return;
  }
  const Wide inputs = count_of(contract[Key::acc]);
  Wide space = inputs;
  swept_ = {Key::acc};
  for (const bool held : {false, true}) {
    for (const Key key : setting_keys) {
      if (contract[key].constant() || contract[key].held != held) continue;
      space = space * count_of(contract[key]);
      swept_.push_back(key);
    }
  }
  const bool whole = space * contract.lanes() <= most_conversions;
  if (!whole && (inputs > most_inputs || inputs * contract.lanes() > most_conversions * 4)) return;
  if (!whole) swept_.resize(1);
  cases_ = static_cast<std::uint64_t>(whole ? space : inputs);
  description_ = fmt::format("all {} {}{}", grouped(cases_),
                             swept_.size() > 1 ? "combinations of acc and the settings"
                             : whole           ? "values of acc"
                                               : "values of acc, under random settings",
                             contract.lanes() > 1 ? ", in every lane" : "");
}

void Sweep::apply(Batch& batch, std::uint64_t first) const {
  if (drawn_under_.multiplies) return apply_to_operands(batch, first);
  with_host(batch.host(), [&]<class T>() {
    std::uint64_t period = 1;
    for (const Key key : swept_) {
      const Domain& domain = drawn_under_[key];
      const auto count = static_cast<std::uint64_t>(count_of(domain));
      const auto least = static_cast<T>(domain.range.min);
      const std::size_t stride = batch.stride(key);
      std::vector<T>& values = batch.values[key].as<T>();
      for (std::size_t i = 0; i < values.size(); ++i) {
        // Each lane starts somewhere else.
        const auto digit = static_cast<std::int64_t>(
            ((first + i / stride) / period + (key == Key::acc ? i % stride * 40503 : 0)) % count);
        values[i] = domain.choices.empty() ? least + digit : T{domain.choices[digit]};
      }
      period *= count;
    }
    if (swept_.size() == 1) return;
    // A pair of clamps in the wrong order becomes one in the right order again.
    const KeyView<T> low = batch.view<T>(Key::clamp_min), high = batch.view<T>(Key::clamp_max);
    for (std::size_t index = 0; index < batch.size(); ++index) {
      if (low(index, 0) <= high(index, 0)) continue;
      for (const auto& [key, open] : {std::pair(Key::clamp_min, drawn_under_[Key::clamp_min].range.min),
                                      std::pair(Key::clamp_max, drawn_under_[Key::clamp_max].range.max)}) {
        std::fill_n(batch.values[key].template as<T>().data() + index * batch.stride(key), batch.stride(key),
                    static_cast<T>(open));
      }
    }
  });
}

void Sweep::apply_to_operands(Batch& batch, std::uint64_t first) const {
  const Contract& contract = drawn_under_;
  const auto x_count = static_cast<std::uint32_t>(count_of(contract[Key::x])),
             w_count = static_cast<std::uint32_t>(count_of(contract[Key::w]));
  const auto fill = [](std::int32_t* values, int lanes, const Wide& least, std::uint32_t start, std::uint32_t step,
                       std::uint32_t count) {
    const auto base = static_cast<std::uint32_t>(least);
    step %= count;
    for (int lane = 0; lane < lanes; ++lane) {
      values[lane] = static_cast<std::int32_t>(base + start);
      start += step - (start + step >= count ? count : 0);
    }
  };
  const std::uint32_t pairs = x_count * w_count;
  for (std::size_t k = 0; k < batch.first_term.back(); ++k) {
    const auto term = static_cast<std::uint32_t>(first * contract.max_terms() + k),
               pair = (term + term / pairs) % pairs;
    // For any row and column, this is a one-to-one map of the pairs in which both operands change from term to term.
    const std::uint32_t i = pair % x_count, j = (pair / x_count + i * 29) % w_count;
    fill(&batch.x[k * contract.rows], contract.rows, contract[Key::x].range.min, i, 37, x_count);
    fill(&batch.w[k * contract.cols], contract.cols, contract[Key::w].range.min, j, 101, w_count);
  }
}

}  // namespace bitexact
