// Has Yosys plant faults in a design. All are in one netlist, in which a tied input selects one.
#pragma once

#include "tb/formal/yosys.hpp"

namespace bitexact::formal {

struct Mutant {
  Place place;
  std::string text;  // Such as "bit 3 of the result of `+` (sum_q[3]) is stuck at 0".
};

class MutatedDesign {
 public:
  // There are fewer than `count` if the design is too small.
  MutatedDesign(const Design& design, const FlatDesign& flat, int count, std::uint64_t seed);

  // With mutants[number - 1] in it. Number 0 is the netlist without a fault. One model serves them all.
  [[nodiscard]] Design with_mutant(std::size_t number) const;

  std::vector<Mutant> mutants;
  fs::path json;  // The same netlist, for read_circuit().

 private:
  Design design_;
};

}  // namespace bitexact::formal
