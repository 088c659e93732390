// Gathers hypotheses of the form "the design is right under a contract that differs in this one respect".
#pragma once

#include <map>

#include "tb/explain/hypothesis.hpp"

namespace bitexact {

// Tallies the values that samples suggest for a constant.
class Guesses {
 public:
  void add(const Wide& value) { ++counts_[value]; }
  [[nodiscard]] std::vector<Wide> likeliest() const {
    constexpr std::size_t most_guesses = 6;
    std::vector<Wide> values;
    for (const auto& [value, count] : counts_) values.push_back(value);
    std::ranges::stable_sort(values, std::greater(), [&](const Wide& value) { return counts_.at(value); });
    values.resize(std::min(values.size(), most_guesses));
    return values;
  }

 private:
  std::map<Wide, int> counts_;
};

class ContractList {
 public:
  explicit ContractList(const Evidence& evidence) : evidence_(evidence), contract_(evidence.contract) {}

 protected:
  using Constants = std::vector<std::pair<Key, Wide>>;

  // Adds the hypothesis with the constants among its keys, unless the contract says just that. A key that a port
  // carries cannot be given another constant: that would change the stimulus, not the arithmetic.
  void add(Hypothesis hypothesis, const Constants& constants) {
    bool is_expressible = true;
    for (const auto& [key, value] : constants) {
      if (contract_[key].range == only(value)) continue;
      is_expressible &= evidence_.design.binding.find(key) == nullptr;
      hypothesis.keys.set(name_of(key), written(key, value));
    }
    if (hypothesis.keys.entries().empty()) return;
    if (!is_expressible) hypothesis.keys = Value::table();
    list_.push_back(std::move(hypothesis));
  }

  // read_as(type) predicts a design that reads the key's port in that type.
  void add_other_sign(Key key, const std::function<Prediction(const Format&)>& read_as) {
    const Domain& domain = contract_[key];
    const Field* field = evidence_.design.binding.find(key);
    if (field == nullptr || field->mapped() || domain.constant()) return;
    const bool is_whole_type = domain.range == domain.format.range();
    const Format type{is_whole_type ? domain.format.bits : field->width, !domain.format.is_signed};
    if (type.range().contains(domain.range)) return;
    list_.push_back({.kind = FaultKind::signedness,
                     .says = fmt::format("'{}' is read as {}", name_of(key), type.is_signed ? "signed" : "unsigned"),
                     .predicts = read_as(type),
                     .keys = is_whole_type ? Value::table({{name_of(key), type.name()}}) : Value::table()});
  }

  const Evidence& evidence_;
  const Contract& contract_;
  Hypotheses list_;

 private:
  // As a design file has it.
  static Value written(Key key, const Wide& value) {
    if (key == Key::relu) return value != 0;
    return is_choice(key) ? Value(words_of(key)[static_cast<int>(value)]) : Value(value);
  }
};

}  // namespace bitexact
