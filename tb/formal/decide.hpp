// Decides whether a function can be 1: by enumeration, by SAT with the products cut, and setting by setting.
#pragma once

#include <string>

#include "tb/formal/products.hpp"
#include "tb/logic/sat.hpp"

namespace bitexact::formal {

// The variables behind one setting.
struct Split {
  std::string name;
  std::vector<Name> variables;
  bool changes_operands = false;  // So the products cannot be matched until it is fixed.
};

// How the questions were settled.
struct Methods {
  std::size_t by_structure = 0, by_enumeration = 0, by_sat = 0;
  bool cut = false;  // At a product.
  std::set<std::string> split_on;
  bool cut_too_coarse = false;  // It let something through that no true product was found for.
};

class Decider {
 public:
  // `splits` are tried in order.
  Decider(std::vector<Split> splits, Deadline deadline) : splits_(std::move(splits)), deadline_(deadline) {}

  // Without `patient`, a part that is hard is left unknown. A witness holds with the true products.
  [[nodiscard]] Decision decide(const Logic& logic, Bit function, bool patient);
  // With little work, and even if the `loosened` bits could be anything.
  [[nodiscard]] bool is_plainly_impossible(const Logic& logic, Bit function, const Word& loosened = {});

  Methods methods;

 private:
  Decision decide_from(const Logic& logic, Bit function, std::size_t first_split);
  Decision split(const Logic& logic, Bit function, std::size_t index);
  // Looks for a true witness near one that was found with the products cut.
  Decision with_true_products(const Logic& logic, Bit function, const WithoutProducts& cut, const Assignment& witness);

  std::vector<Split> splits_;
  Deadline deadline_;
  bool patient_ = false;
};

}  // namespace bitexact::formal
