#include "tb/logic/sat.hpp"

#include <ccadical.h>

#include <array>
#include <stdexcept>

#include "tb/logic/word.hpp"

namespace bitexact::formal {
namespace {

constexpr int satisfiable = 10, unsatisfiable = 20;
constexpr int false_literal = 1;

}  // namespace

Sat::Sat(const Logic& logic, Deadline deadline) : logic_(logic), deadline_(deadline), solver_(ccadical_init()) {
  ccadical_set_option(solver_, "quiet", 1);
  ccadical_set_option(solver_, "factor", 0);  // Or version 3 would want each variable declared.
  ccadical_set_terminate(solver_, &deadline_,
                         [](void* time) { return static_cast<Deadline*>(time)->passed() ? 1 : 0; });
  ccadical_add(solver_, -false_literal);
  ccadical_add(solver_, 0);
}

Sat::~Sat() { ccadical_release(solver_); }

void Sat::add_clause(std::initializer_list<int> literals) {
  if (std::ranges::count(literals, -false_literal) > 0) return;
  for (const int one : literals) {
    if (one != false_literal) ccadical_add(solver_, one);
  }
  ccadical_add(solver_, 0);
}

// Tseitin's encoding, of each gate when it is first asked for.
int Sat::literal(Bit bit) {
  if (numbers_.size() <= bit / 2) numbers_.resize(logic_.size());
  if (numbers_[bit / 2] == 0) {
    const Logic::Node node = logic_.node(bit);
    if (node.kind == Logic::Node::Kind::product) throw std::logic_error("a product reached the SAT solver");
    if (node.kind == Logic::Node::Kind::variable) {
      variables_.push_back(uninverted(bit));
      numbers_[bit / 2] = ++count_;
    } else {
      const int select = literal(node.a), then = literal(node.b), otherwise = literal(node.c);
      const int out = ++count_;
      numbers_[bit / 2] = out;
      add_clause({-select, -then, out});
      add_clause({select, -otherwise, out});
      add_clause({select, otherwise, -out});
      add_clause({node.c == no ? false_literal : -select, then, -out});
    }
  }
  return (bit & 1) != 0 ? -numbers_[bit / 2] : numbers_[bit / 2];
}

void Sat::require(Bit bit) { add_clause({literal(bit)}); }

Answer Sat::solve(std::initializer_list<Bit> bits, int most_conflicts) {
  if (deadline_.passed()) return Answer::unknown;
  for (const Bit bit : bits) literal(bit);
  for (const Bit bit : bits) ccadical_assume(solver_, literal(bit));
  ccadical_limit(solver_, "conflicts", most_conflicts);
  const int result = ccadical_solve(solver_);
  return result == satisfiable ? Answer::possible : result == unsatisfiable ? Answer::impossible : Answer::unknown;
}

Assignment Sat::assignment() const {
  Assignment ones;
  for (const Bit bit : variables_) {
    if (ccadical_val(solver_, numbers_[bit / 2]) > 0) ones.insert(logic_.node(bit).a);
  }
  return ones;
}

Decision solve(const Logic& logic, Bit function, int most_conflicts, Deadline deadline) {
  Sat sat(logic, deadline);
  sat.require(function);
  const Answer answer = sat.solve({}, most_conflicts);
  return {.answer = answer, .witness = answer == Answer::possible ? sat.assignment() : Assignment()};
}

// The last six variables go through all their values within one run, as the columns of a truth table do. A counter
// gives the others theirs.
Decision enumerate(Simulation& simulation, Bit function, double most_gates, Deadline deadline) {
  constexpr std::array<std::uint64_t, 6> columns{0xaaaaaaaaaaaaaaaa, 0xcccccccccccccccc, 0xf0f0f0f0f0f0f0f0,
                                                 0xff00ff00ff00ff00, 0xffff0000ffff0000, 0xffffffff00000000};
  const std::vector<Bit>& variables = simulation.variables();
  const std::size_t outer = variables.size() - std::min(variables.size(), columns.size());
  if (outer > 40 || static_cast<double>(simulation.cost()) * static_cast<double>(1ULL << outer) > most_gates) return {};
  for (std::uint64_t count = 0; count >> outer == 0; ++count) {
    if (count % 1024 == 0 && deadline.passed()) return {};
    for (std::size_t i = 0; i < variables.size(); ++i)
      simulation.set(variables[i], i < outer ? 0 - (count >> i & 1) : columns.at(i - outer));
    simulation.run();
    if (auto witness = simulation.witness(function)) return {.answer = Answer::possible, .witness = *witness};
  }
  return {.answer = Answer::impossible};
}

std::optional<std::vector<std::vector<bool>>> all_values(const Logic& logic, const Word& bits, std::size_t most,
                                                         Deadline deadline) {
  Logic gates;
  Rewriter copy(logic, gates);
  copy.for_product = [&](const Logic::Product&, const Word& a, const Word& b) {
    return multiply_in_gates(gates, a, b);
  };
  const Word copied = copy(bits);
  Simulation simulation(gates, copied);
  Sat sat(gates, deadline);
  std::vector<std::vector<bool>> found;
  while (found.size() <= most) {
    const Answer answer = sat.solve({}, no_limit);
    if (answer == Answer::impossible) return found;
    if (answer == Answer::unknown) break;
    simulation.run(sat.assignment());
    Word others;
    found.emplace_back();
    for (const Bit bit : copied) {
      found.back().push_back((simulation[bit] & 1) != 0);
      others.push_back(found.back().back() ? inverse(bit) : bit);
    }
    sat.require(any(gates, others));
  }
  return std::nullopt;
}

}  // namespace bitexact::formal
