#include "tb/design/description.hpp"

#include "golden/sums.hpp"
#include "golden/width.hpp"
#include "tb/formula/formula.hpp"
#include "tb/support/text.hpp"

namespace bitexact {
namespace {

std::string terms_text(const Contract& contract) {
  const std::string most = counted(contract.max_terms(), "term");
  return contract.terms().constant() ? most : fmt::format("{} to {}", contract.terms().min, most);
}

}  // namespace

std::string describe(const Contract& contract) {
  std::vector<std::string> parts;
  if (contract.lanes() > 1) parts.push_back(fmt::format("{} x {}", contract.rows, contract.cols));
  if (!contract.has_keys()) {
    if (contract.max_terms() > 1) parts.push_back(terms_text(contract));
    parts.push_back("a formula of " + counted(contract.formula->lines.size(), "line"));
    return join(parts);
  }
  if (contract.multiplies) {
    parts.push_back(contract[Key::x].format.name() + " x " + contract[Key::w].format.name());
    parts.push_back(terms_text(contract));
  }
  parts.push_back(contract[Key::acc].format.name() + " sums");
  if (contract.out) {
    const auto choice = [&](Key key) {
      const std::vector<int>& choices = contract[key].choices;
      return choices.size() == 1
                 ? std::string(words_of(key)[choices[0]])
                 : fmt::format("{} {}{}", choices.size(), name_of(key), key == Key::overflow ? " rules" : "s");
    };
    const bool exact = contract[Key::recipe].range.max == static_cast<int>(Recipe::exact);
    parts.push_back(fmt::format("{} out ({}, {})", contract.out->name(), choice(exact ? Key::rounding : Key::recipe),
                                choice(Key::overflow)));
  }
  return join(parts);
}

Declared declared_by(const Contract& contract, Host host) {
  Declared declared{.sum_integer = name_of(host)};
  if (contract.multiplies) {
    declared.accumulator = contract[Key::acc].format;
    declared.sums = sum_width(contract).sums;
    declared.sum_integer = sum_integer(contract, host);
  }
  if (const Line* out = contract.formula->find(Result::out))
    declared.out = contract.out ? contract.out->range() : (*contract.formula)[out->node].span.range;
  return declared;
}

}  // namespace bitexact
