#include "tb/formal/merge.hpp"

#include <unordered_map>

#include "tb/logic/sat.hpp"
#include "tb/support/random.hpp"

namespace bitexact::formal {
namespace {

constexpr int first_rounds = 64, most_tries = 4, most_hard_pairs = 6;
constexpr int conflicts_for_a_pair = 1000;

// SAT sweeping. Each node has a signature, the hash of its values under all assignments that were tried, so nodes with
// one signature may be equal. Nodes are copied from the inputs up, and one is replaced by an earlier one with its
// signature only if the solver proves them equal; the copy is therefore the same function, whatever the hashes say. A
// refutation gives an assignment that tells the two apart, and with it many other pairs.
class Merger {
 public:
  Merger(const Logic& from, Bit function, Logic& to, Deadline deadline)
      : from_(from),
        cone_(from.cone({&function, 1})),
        simulation_(from, {&function, 1}),
        copy_(from, to),
        sat_(to, deadline),
        signatures_(from.size()),
        phases_(from.size()) {
    cone_.insert(cone_.begin(), no);
    simulation_.run();
    for (const Bit bit : cone_) phases_[bit / 2] = (simulation_[bit] & 1) != 0;
    for (int round = 0; round < first_rounds; ++round) {
      run_random_round(simulation_, round);
      refine();
    }
  }

  Bit run(Bit function) {
    for (const Bit bit : cone_) {
      const bool merged = merge(bit);
      copy_(bit);
      if (!merged && earlier_.try_emplace(signatures_[bit / 2], normal(bit)).second) kept_.push_back(normal(bit));
    }
    return copy_(function);
  }

 private:
  bool merge(Bit bit) {
    for (int tries = 0; tries < most_tries && hard_pairs_ < most_hard_pairs; ++tries) {
      const auto twin = earlier_.find(signatures_[bit / 2]);
      if (twin == earlier_.end()) return false;
      const Bit own = copy_(normal(bit)), other = copy_(twin->second);
      switch (can_differ(own, other)) {
        case Answer::impossible: copy_.replace(normal(bit), other); return true;
        case Answer::possible: learn_from(sat_.assignment()); break;
        case Answer::unknown: ++hard_pairs_; return false;
      }
    }
    return false;
  }

  Answer can_differ(Bit a, Bit b) {
    if (a == b) return Answer::impossible;
    const Answer one_way = sat_.solve({a, inverse(b)}, conflicts_for_a_pair);
    return one_way == Answer::impossible ? sat_.solve({inverse(a), b}, conflicts_for_a_pair) : one_way;
  }

  // The node or its inverse, whichever is 0 when all variables are.
  [[nodiscard]] Bit normal(Bit bit) const { return bit ^ constant_bit(phases_[bit / 2]); }

  void refine() {
    for (const Bit bit : cone_) signatures_[bit / 2] = Random(signatures_[bit / 2] ^ simulation_[normal(bit)]).next();
  }

  // Tries the assignment, and 63 others that are near it.
  void learn_from(const Assignment& assignment) {
    for (const Bit variable : simulation_.variables()) {
      std::uint64_t flips = ~std::uint64_t{1};
      for (int i = 0; i < 6; ++i) flips &= random_.next();
      simulation_.set(variable, flips ^ (0 - assignment.count(from_.node(variable).a)));
    }
    simulation_.run();
    refine();
    earlier_.clear();
    for (const Bit bit : kept_) earlier_.try_emplace(signatures_[bit / 2], bit);
  }

  const Logic& from_;
  Word cone_, kept_;
  Simulation simulation_;
  Rewriter copy_;
  Sat sat_;
  Random random_{1};
  int hard_pairs_ = 0;                     // What comes after several of them is harder still.
  std::vector<std::uint64_t> signatures_;  // A hash of every value that a node has had.
  std::vector<bool> phases_;
  std::unordered_map<std::uint64_t, Bit> earlier_;
};

}  // namespace

Bit merge_equal_gates(const Logic& from, Bit function, Logic& to, Deadline deadline) {
  return Merger(from, function, to, deadline).run(function);
}

void run_random_round(Simulation& simulation, int round) {
  Random random(round);
  std::uint64_t values = random.next();
  for (const Bit variable : simulation.variables()) {
    std::uint64_t flips = random.next();
    for (int i = 0; i < round % 5; ++i) flips &= random.next();
    values ^= flips;
    simulation.set(variable, values);
  }
  simulation.run();
}

}  // namespace bitexact::formal
