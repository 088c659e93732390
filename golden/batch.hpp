// Many cases in host integers, one array a key: the form in which cases are drawn, driven and compared.
#pragma once

#include <cstdint>
#include <vector>

#include "golden/case.hpp"
#include "golden/host.hpp"

namespace bitexact {

// Reads one key of a batch, whether it is constant, one value a case or one a column.
template <class T>
struct KeyView {
  const T* values = nullptr;
  std::size_t case_stride = 0, col_stride = 0;

  const T& operator()(std::size_t index, std::size_t col) const {
    return values[index * case_stride + col * col_stride];
  }
};

class Batch {
 public:
  // The contract must outlive the batch.
  Batch(const Contract& contract, Host host);

  // An operand has at most 32 bits, and these are those bits: a uint32 above 2^31 reads as negative.
  std::vector<std::int32_t> x;             // x[(first_term[case] + k) * rows + row]
  std::vector<std::int32_t> w;             // w[(first_term[case] + k) * cols + col]
  std::vector<std::size_t> first_term{0};  // One entry more than there are cases.
  // stride(key) values a case of every other key. A constant is stored once.
  PerInput<Column> values;

  // x, w or an operand of a written formula.
  [[nodiscard]] std::vector<std::int32_t>& operands(InputId input) {
    return input >= first_named_input ? named_operands_[input - first_named_input] : input == 0 ? x : w;
  }
  [[nodiscard]] const std::vector<std::int32_t>& operands(InputId input) const {
    return input >= first_named_input ? named_operands_[input - first_named_input] : input == 0 ? x : w;
  }
  // Of any input, by Contract::position().
  [[nodiscard]] Wide get(InputId input, std::size_t index, std::size_t position) const;

  [[nodiscard]] const Contract& contract() const { return *contract_; }
  [[nodiscard]] Host host() const { return values[Key::acc].host(); }
  [[nodiscard]] std::size_t size() const { return first_term.size() - 1; }
  [[nodiscard]] int terms(std::size_t index) const {
    return static_cast<int>(first_term[index + 1] - first_term[index]);
  }
  [[nodiscard]] std::size_t stride(Key key) const { return strides_[key]; }
  [[nodiscard]] std::size_t stride(InputId input) const { return strides_[input]; }
  // The products that the cases call for; none in a conversion block.
  [[nodiscard]] std::uint64_t macs() const {
    return contract_->multiplies ? first_term.back() * contract_->lanes() : 0;
  }
  // `stored & operand_mask(key)` is the value of an entry of x or w.
  [[nodiscard]] std::int64_t operand_mask(InputId input) const {
    return contract_->domains[input].format.is_signed ? -1 : std::int64_t{0xffffffff};
  }
  [[nodiscard]] std::int64_t operand_mask(Key key) const { return operand_mask(input_of(key)); }

  template <class T>
  [[nodiscard]] KeyView<T> view(InputId input) const {
    return {values[input].as<T>().data(), strides_[input], strides_[input] > 1 ? 1U : 0U};
  }
  template <class T>
  [[nodiscard]] KeyView<T> view(Key key) const {
    return view<T>(input_of(key));
  }

  void clear();
  // The case must fit the contract.
  void push_back(const Case& tile);
  [[nodiscard]] Case operator[](std::size_t index) const;

 private:
  const Contract* contract_;
  PerInput<std::size_t> strides_;
  std::vector<InputId> operand_inputs_;
  std::vector<std::vector<std::int32_t>> named_operands_;
};

// Reads the conversions of a batch.
template <class T>
class ConversionView {
 public:
  explicit ConversionView(const Batch& batch) {
    const Range out = batch.contract().out.value_or(Format{}).range();
    out_min_ = static_cast<T>(out.min);
    out_max_ = static_cast<T>(out.max);
    for (const Key key : setting_keys) keys_[key] = batch.view<T>(key);
  }

  [[gnu::always_inline]] Conversion<T> operator()(std::size_t index, std::size_t col) const {
    return gather_conversion(out_min_, out_max_, [&](Key key) -> const T& { return keys_[key](index, col); });
  }

 private:
  PerKey<KeyView<T>> keys_;
  T out_min_, out_max_;
};

}  // namespace bitexact
