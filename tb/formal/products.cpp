#include "tb/formal/products.hpp"

#include "tb/logic/sat.hpp"

namespace bitexact::formal {
namespace {

constexpr int conflicts_for_operands = 100000;
constexpr int trial_divisions = 1 << 24;

// Finds a product among the earlier ones.
class Matcher {
 public:
  Matcher(Logic& logic, Deadline deadline) : logic_(logic), deadline_(deadline) {}

  // The low `bits` bits of a * b, if those follow from `known`: the operands are its own, or their magnitudes.
  std::optional<Word> match(const Word& a, const Word& b, std::size_t bits, const Logic::Product& known) {
    for (const auto& [first, second] : {std::pair(&a, &b), std::pair(&b, &a)}) {
      const std::optional<Bit> one = negation(*first, known.a, bits);
      const std::optional<Bit> other = one ? negation(*second, known.b, bits) : std::nullopt;
      if (one && other) return negated_if(logic_, logic_.xor_gate(*one, *other), known.bits);
    }
    return std::nullopt;
  }

 private:
  // When `operand` is the negative of `known`, if at all other times it is the same.
  std::optional<Bit> negation(const Word& operand, const Word& known, std::size_t bits) {
    for (const Bit negated : std::set{no, sign_of(known)}) {
      const Bit same = equal(logic_, resized(operand, bits), resized(negated_if(logic_, negated, known), bits));
      if (same == yes || Sat(logic_, deadline_).solve({inverse(same)}, conflicts_for_operands) == Answer::impossible)
        return negated;
    }
    return std::nullopt;
  }

  Logic& logic_;
  Deadline deadline_;
};

// What holds for every true product.
Bit is_plausible(Logic& logic, const Logic::Product& product, const Range& range) {
  const Bit nonzero = logic.and_gate(any(logic, product.a), any(logic, product.b));
  const Bit negative = logic.and_gate(nonzero, logic.xor_gate(sign_of(product.a), sign_of(product.b)));
  return inverse(
      any(logic, {less(logic, product.bits, constant(range.min)), less(logic, constant(range.max), product.bits),
                  logic.xor_gate(nonzero, any(logic, product.bits)), logic.xor_gate(negative, sign_of(product.bits))}));
}

// A factor of `product` within `wanted` whose cofactor is within `other`, among the smallest that there can be.
std::optional<Wide> small_factor(const Wide& product, const Range& wanted, const Range& other) {
  if (product == 0 || bit_length(product) > 64) return std::nullopt;
  const auto size = static_cast<std::uint64_t>(magnitude(product));
  const auto least = static_cast<std::uint64_t>(ceil_div(magnitude(product), other.largest_magnitude()));
  for (std::uint64_t factor = least; factor - least < trial_divisions; ++factor) {
    if (size % factor != 0) continue;
    for (const Wide& signed_factor : {Wide{factor}, -Wide{factor}}) {
      if (wanted.contains(signed_factor) && other.contains(product / signed_factor)) return signed_factor;
    }
  }
  return std::nullopt;
}

}  // namespace

// Copies the function, and meets its products from the inputs up. One whose operands are proved to be an earlier one's,
// up to order and sign, takes that one's bits, which keeps the function the same. Any other gets the treatment, and
// what that assumes of it is added to the function as a further condition.
WithoutProducts::WithoutProducts(const Logic& from, Bit function, const Treatment& treatment, Deadline deadline) {
  std::map<Bit, std::size_t> bits_used;  // By a product's lowest bit.
  std::vector<Bit> with_range;
  for (const Bit one : from.cone({&function, 1})) {
    if (from.node(one).kind != Logic::Node::Kind::product) continue;
    bits_used[from.product_of(one).bits.front()] = from.node(one).b + 1;
    if (from.product_of(one).range) with_range.push_back(one);
  }
  Bit facts = yes;
  Matcher matcher(logic, deadline);
  Rewriter copy(from, logic);
  copy.for_product = [&](const Logic::Product& old, const Word& a, const Word& b) {
    for (const Logic::Product& known : products) {
      if (auto bits = matcher.match(a, b, bits_used.at(old.bits.front()), known)) return *bits;
    }
    Logic::Product made{.a = a, .b = b};
    if (treatment.kind == Treatment::Kind::cut) {
      const Range all = range_of(a) * range_of(b);
      const Range range = old.range ? intersection(*old.range, all) : all;
      const Format type = Format::narrowest_for(range);
      made.bits = wrapped(new_unsigned(logic, type.bits), type);
      facts = logic.and_gate(facts, is_plausible(logic, made, range));
    } else {
      const Word factor = treatment.kind == Treatment::Kind::pinned ? constant(treatment.operand) : b;
      made.bits = multiply_in_gates(logic, a, factor);
      facts = logic.and_gate(facts, equal(logic, b, factor));
    }
    return products.emplace_back(made).bits;
  };
  // These go first, so that the others inherit their ranges.
  copy(with_range);
  bit = copy(function);
  bit = logic.and_gate(bit, facts);
}

std::vector<Wide> promising_operands(const WithoutProducts& cut, const Assignment& assignment) {
  const Logic::Product& product = cut.products.front();
  const Wide seen = value_of(cut.logic, product.b, assignment);
  const Range range = range_of(product.b);
  // A power of two leaves the other operand's bits as they are, and an odd number reaches every remainder.
  const Wide power = range.nearest(power_of_two(std::max(bit_length(seen), 1) - 1) * (seen < 0 ? -1 : 1));
  std::vector<Wide> values;
  for (const Wide& value :
       {power, range.nearest(1), power + 1, seen,
        small_factor(value_of(cut.logic, product.bits, assignment), range, range_of(product.a)).value_or(seen)}) {
    if (std::ranges::count(values, value) == 0) values.push_back(value);
  }
  return values;
}

}  // namespace bitexact::formal
