// Decides whether a function can be 1: by enumeration, by SAT with the products cut, and setting by setting.
#pragma once

#include <string>

#include "tb/formal/sat.hpp"

namespace bitexact::formal {

struct Decision {
  Answer answer = Answer::unknown;
  Assignment witness;  // Of Answer::possible. It holds with the true products.
};

// The variables behind one setting.
struct Split {
  std::string name;
  std::vector<Name> variables;
  bool changes_operands = false;  // So the products cannot be matched until it is fixed.
};

// How the questions were settled.
struct Methods {
  std::size_t by_structure = 0, by_enumeration = 0, by_sat = 0, by_sat_with_cut = 0;
  std::set<std::string> split_on;
  bool cut_too_coarse = false;  // It let something through that no true product was found for.
};

class Decider {
 public:
  // `splits` are tried in order. `deadline` is in seconds_now().
  Decider(std::vector<Split> splits, double deadline) : splits_(std::move(splits)), deadline_(deadline) {}

  // Without `patient`, a part that is hard is left unknown.
  [[nodiscard]] Decision decide(const Logic& logic, Bit function, bool patient);
  // With very little work.
  [[nodiscard]] bool is_plainly_impossible(const Logic& logic, Bit function) const;

  Methods methods;

 private:
  Decision decide_from(const Logic& logic, Bit function, std::size_t first_split, bool patient);
  Decision split(const Logic& logic, Bit function, std::size_t index, bool patient);
  Decision by_sat(const Logic& logic, Bit function, int most_conflicts);

  std::vector<Split> splits_;
  double deadline_;
};

}  // namespace bitexact::formal
