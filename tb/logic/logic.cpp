#include "tb/logic/logic.hpp"

#include "tb/logic/word.hpp"

namespace bitexact::formal {

using NodeKind = Logic::Node::Kind;

Bit Logic::add(const Node& node) {
  nodes_.push_back(node);
  return static_cast<Bit>(2 * (nodes_.size() - 1));
}

Bit Logic::new_variable() {
  static Name last = 0;
  return variable(++last);
}

Bit Logic::variable(Name name) {
  const auto [entry, is_new] = variables_.try_emplace(name);
  if (is_new) entry->second = add({.kind = NodeKind::variable, .a = name});
  return entry->second;
}

// Open addressing: the gate's place in the table, or the free place where it would go.
std::uint32_t& Logic::slot(Bit select, Bit then, Bit otherwise) {
  const std::uint64_t hash = select * 0x9e3779b97f4a7c15 + then * 0xd1342543de82ef95 + otherwise * 0xaf251af3b0f025b5;
  for (std::size_t at = hash >> 32;; ++at) {
    std::uint32_t& number = gates_[at & (gates_.size() - 1)];
    const Node& found = nodes_[number];
    if (number == 0 || (found.a == select && found.b == then && found.c == otherwise)) return number;
  }
}

Bit Logic::gate(Bit select, Bit then, Bit otherwise) {
  if (2 * nodes_.size() > gates_.size()) {
    gates_.assign(std::bit_ceil(4 * nodes_.size()), 0);
    for (std::uint32_t number = 1; number < nodes_.size(); ++number) {
      if (const Node& old = nodes_[number]; old.kind == NodeKind::gate) slot(old.a, old.b, old.c) = number;
    }
  }
  std::uint32_t& number = slot(select, then, otherwise);
  if (number == 0) number = add({.kind = NodeKind::gate, .a = select, .b = then, .c = otherwise}) / 2;
  return 2 * number;
}

Bit Logic::and_gate(Bit a, Bit b) {
  if (a > b) std::swap(a, b);
  if (a == no || a == inverse(b)) return no;
  return a == yes || a == b ? b : gate(a, b, no);
}

Bit Logic::xor_gate(Bit a, Bit b) {
  const Bit inverted = (a ^ b) & 1;
  const Bit first = uninverted(std::min(a, b)), second = uninverted(std::max(a, b));
  if (first == second) return inverted;
  return inverted ^ (first == no ? second : gate(first, inverse(second), second));
}

// Each function has one form, so that equal gates are found: neither the select nor `then` is inverted.
Bit Logic::mux(Bit select, Bit then, Bit otherwise) {
  if ((select & 1) != 0) return mux(inverse(select), otherwise, then);
  if (select == no || then == otherwise) return otherwise;
  if (otherwise == no || otherwise == select) return and_gate(select, then);
  if (otherwise == yes || otherwise == inverse(select)) return or_gate(inverse(select), then);
  if (then == no || then == inverse(select)) return and_gate(inverse(select), otherwise);
  if (then == yes || then == select) return or_gate(select, otherwise);
  if (then == inverse(otherwise)) return xor_gate(select, otherwise);
  const Bit inverted = then & 1;
  return inverted ^ gate(select, then ^ inverted, otherwise ^ inverted);
}

Word Logic::product(const Word& a, const Word& b, const std::optional<Range>& range) {
  const auto [entry, is_new] = product_numbers_.try_emplace({a, b}, products_.size());
  if (is_new) {
    Product made{.a = a, .b = b};
    for (std::uint32_t bit = 0; bit < a.size() + b.size(); ++bit)
      made.bits.push_back(add({.kind = NodeKind::product, .a = static_cast<std::uint32_t>(entry->second), .b = bit}));
    products_.push_back(std::move(made));
  }
  if (range) products_[entry->second].range = range;
  return products_[entry->second].bits;
}

std::vector<Bit> Logic::operands(Bit bit) const {
  const Node found = node(bit);
  if (found.kind == NodeKind::gate) return {found.a, found.b, found.c};
  if (found.kind != NodeKind::product) return {};
  std::vector<Bit> all = product_of(bit).a;
  all.insert(all.end(), product_of(bit).b.begin(), product_of(bit).b.end());
  return all;
}

std::vector<Bit> Logic::cone(std::span<const Bit> roots) const {
  std::vector<bool> seen(nodes_.size());
  std::vector<Bit> found;
  const auto visit = [&](Bit bit) {
    if (is_constant(bit) || seen[bit / 2]) return;
    seen[bit / 2] = true;
    found.push_back(uninverted(bit));
  };
  std::ranges::for_each(roots, visit);
  for (std::size_t next = 0; next < found.size(); ++next) {  // NOLINT(modernize-loop-convert): it grows.
    const Node one = node(found[next]);
    if (one.kind == NodeKind::gate) {
      visit(one.a);
      visit(one.b);
      visit(one.c);
    }
    if (one.kind == NodeKind::product) std::ranges::for_each(operands(found[next]), visit);
  }
  std::ranges::sort(found);
  return found;
}

std::vector<Bit> Logic::support(std::span<const Bit> roots) const {
  std::vector<Bit> found = cone(roots);
  std::erase_if(found, [&](Bit bit) { return node(bit).kind != NodeKind::variable; });
  return found;
}

void Rewriter::replace(Bit bit, Bit by) {
  if (done_.size() <= bit / 2) done_.resize(bit / 2 + 1, unset);
  done_[bit / 2] = by ^ (bit & 1);
}

Bit Rewriter::operator()(Bit bit) {
  if (is_constant(bit)) return bit;
  if (done_.size() <= bit / 2) done_.resize(bit / 2 + 1, unset);
  if (done_[bit / 2] == unset) {
    const Logic::Node node = from_.node(bit);
    const Bit plain = uninverted(bit);
    if (node.kind == NodeKind::variable) {
      const std::optional<Bit> other = for_variable ? for_variable(plain) : std::nullopt;
      replace(plain, other ? *other : to_.variable(node.a));
    } else if (node.kind == NodeKind::product) {
      rewrite_product(plain);
    } else if (const Bit select = (*this)(node.a); is_constant(select)) {
      replace(plain, (*this)(select == yes ? node.b : node.c));
    } else {
      const Bit then = (*this)(node.b);
      replace(plain, to_.mux(select, then, (*this)(node.c)));
    }
  }
  return done_[bit / 2] ^ (bit & 1);
}

void Rewriter::rewrite_product(Bit bit) {
  // NOLINTNEXTLINE(performance-unnecessary-copy-initialization): it may move.
  const Logic::Product old = from_.product_of(bit);
  const Word a = (*this)(old.a), b = (*this)(old.b);
  const Word made = for_product ? for_product(old, a, b) : multiply(to_, a, b, old.range);
  for (std::size_t i = 0; i < old.bits.size(); ++i) replace(old.bits[i], bit_at(made, i));
}

Word Rewriter::operator()(const Word& word) {
  Word made;
  for (const Bit bit : word) made.push_back((*this)(bit));
  return made;
}

Simulation::Simulation(const Logic& logic, std::span<const Bit> roots) : logic_(logic), values_(logic.size()) {
  std::set<std::uint32_t> products;
  for (const Bit bit : logic.cone(roots)) {
    const Logic::Node node = logic.node(bit);
    if (node.kind == NodeKind::product) {
      if (!products.insert(node.a).second) continue;
      cost_ += logic.product_of(bit).bits.size() * logic.product_of(bit).bits.size() / 2;
    }
    (node.kind == NodeKind::variable ? variables_ : steps_).push_back(bit);
    ++cost_;
  }
}

void Simulation::run() {
  for (const Bit bit : steps_) {
    const Logic::Node node = logic_.node(bit);
    if (node.kind == NodeKind::product) {
      multiply(logic_.product_of(bit));
    } else {
      const std::uint64_t select = (*this)[node.a];
      values_[bit / 2] = (select & (*this)[node.b]) | (~select & (*this)[node.c]);
    }
  }
}

void Simulation::run(const Assignment& assignment) {
  for (const Bit bit : variables_) set(bit, assignment.count(logic_.node(bit).a));
  run();
}

void Simulation::multiply(const Logic::Product& product) {
  const std::size_t width = product.bits.size();
  std::uint64_t* sum = &values_[product.bits.front() / 2];
  std::fill_n(sum, width, 0);
  for (std::size_t row = 0; row < width; ++row) {
    const std::uint64_t taken = (*this)[bit_at(product.b, row)];
    std::uint64_t carry = 0;
    for (std::size_t at = row; at < width && taken != 0; ++at) {
      const std::uint64_t term = taken & (*this)[bit_at(product.a, at - row)], half = sum[at] ^ term;
      sum[at] = half ^ carry;
      carry = (half & carry) | (~half & term);
    }
  }
}

Wide Simulation::value(const Word& word) const {
  Wide result = -Wide{(*this)[word.back()] & 1};
  for (std::size_t i = word.size() - 1; i-- > 0;) result = (result << 1) + ((*this)[word[i]] & 1);
  return result;
}

Assignment Simulation::assignment(int index) const {
  Assignment ones;
  for (const Bit bit : variables_) {
    if (((*this)[bit] >> index & 1) != 0) ones.insert(logic_.node(bit).a);
  }
  return ones;
}

std::optional<Assignment> Simulation::witness(Bit function) const {
  if ((*this)[function] == 0) return std::nullopt;
  return assignment(std::countr_zero((*this)[function]));
}

Wide value_of(const Logic& logic, const Word& word, const Assignment& assignment) {
  Simulation simulation(logic, word);
  simulation.run(assignment);
  return simulation.value(word);
}

}  // namespace bitexact::formal
