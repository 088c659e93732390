// Boolean functions as a graph in which equal gates are one gate. A product of two words stays whole in it, so that a
// proof can be cut there.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <vector>

#include "golden/format.hpp"

namespace bitexact::formal {

// Twice the number of a node, plus 1 if it is inverted.
using Bit = std::uint32_t;
inline constexpr Bit no = 0, yes = 1;
constexpr Bit inverse(Bit bit) { return bit ^ 1; }
constexpr Bit uninverted(Bit bit) { return bit & ~yes; }
constexpr Bit constant_bit(bool value) { return value ? yes : no; }
constexpr bool is_constant(Bit bit) { return bit <= yes; }

// An integer in two's complement, lowest bit first. The last bit repeats for ever.
using Word = std::vector<Bit>;
// The name of a variable, which is the same in every Logic.
using Name = std::uint32_t;
// The variables that are 1.
using Assignment = std::set<Name>;

class Logic {
 public:
  struct Node {
    enum class Kind : std::uint8_t { constant, variable, gate, product };
    Kind kind = Kind::constant;
    // A variable: its name in `a`. A gate: a ? b : c. A product: bit `b` of product number `a`.
    std::uint32_t a = 0, b = 0, c = 0;
  };
  struct Product {
    Word a, b, bits;
    std::optional<Range> range;  // Known to hold under every assignment.
  };

  Bit new_variable();
  Bit variable(Name name);
  Bit mux(Bit select, Bit then, Bit otherwise);
  Bit and_gate(Bit a, Bit b);
  Bit or_gate(Bit a, Bit b) { return inverse(and_gate(inverse(a), inverse(b))); }
  Bit xor_gate(Bit a, Bit b);
  // Use multiply(), which first simplifies.
  Word product(const Word& a, const Word& b, const std::optional<Range>& range);

  [[nodiscard]] std::size_t size() const { return nodes_.size(); }
  [[nodiscard]] Node node(Bit bit) const { return nodes_[bit / 2]; }
  [[nodiscard]] const Product& product_of(Bit bit) const { return products_[node(bit).a]; }
  // The bits that a node is made of.
  [[nodiscard]] std::vector<Bit> operands(Bit bit) const;
  // Every node that the roots depend on, uninverted, each after its operands.
  [[nodiscard]] std::vector<Bit> cone(std::span<const Bit> roots) const;
  // The variables among those.
  [[nodiscard]] std::vector<Bit> support(std::span<const Bit> roots) const;

 private:
  Bit add(const Node& node);
  Bit gate(Bit select, Bit then, Bit otherwise);
  std::uint32_t& slot(Bit select, Bit then, Bit otherwise);

  std::vector<Node> nodes_{Node{}};
  std::vector<std::uint32_t> gates_ = std::vector<std::uint32_t>(1024);  // A hash table of node numbers; 0 is free.
  std::map<Name, Bit> variables_;
  std::vector<Product> products_;
  std::map<std::pair<Word, Word>, std::size_t> product_numbers_;
};

// Builds functions again, in another Logic or the same, with some of their nodes replaced.
class Rewriter {
 public:
  Rewriter(const Logic& from, Logic& to) : from_(from), to_(to) {}

  // Call it before anything that depends on the bit is rewritten.
  void replace(Bit bit, Bit by);
  Bit operator()(Bit bit);
  Word operator()(const Word& word);

  // What stands for a variable that was not replaced, and for a product of rewritten operands. By default, the same.
  std::function<std::optional<Bit>(Bit variable)> for_variable;
  std::function<Word(const Logic::Product& old, const Word& a, const Word& b)> for_product;

 private:
  static constexpr Bit unset = ~Bit{0};
  void rewrite_product(Bit bit);

  const Logic& from_;
  Logic& to_;
  std::vector<Bit> done_;
};

// Evaluates functions under 64 assignments at once, one in each bit of a std::uint64_t.
class Simulation {
 public:
  Simulation(const Logic& logic, std::span<const Bit> roots);

  [[nodiscard]] const std::vector<Bit>& variables() const { return variables_; }
  [[nodiscard]] bool has_products() const { return cost_ > variables_.size() + steps_.size(); }
  // About how many gates run() evaluates.
  [[nodiscard]] std::size_t cost() const { return cost_; }
  void set(Bit variable, std::uint64_t values) { values_[variable / 2] = values; }
  void run();
  void run(const Assignment& assignment);
  [[nodiscard]] std::uint64_t operator[](Bit bit) const { return values_[bit / 2] ^ (0 - std::uint64_t{bit & 1}); }
  // Under the first assignment.
  [[nodiscard]] Wide value(const Word& word) const;
  [[nodiscard]] Assignment assignment(int index) const;
  // The first assignment under which the function is 1, if there is one.
  [[nodiscard]] std::optional<Assignment> witness(Bit function) const;

 private:
  void multiply(const Logic::Product& product);

  const Logic& logic_;
  std::vector<Bit> variables_, steps_;
  std::vector<std::uint64_t> values_;
  std::size_t cost_ = 0;
};

[[nodiscard]] Wide value_of(const Logic& logic, const Word& word, const Assignment& assignment);

}  // namespace bitexact::formal
