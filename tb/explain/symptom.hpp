// What is to be explained: the lines that are wrong, the samples in which they are, and the lanes and modes of those.
#pragma once

#include <map>
#include <set>

#include "tb/explain/lane_model.hpp"

namespace bitexact {

inline constexpr std::size_t enough_samples = 8;  // To say "only" of anything.

using Samples = std::vector<const Sample*>;

class Symptom {
 public:
  // `example` is the wrong value that the report quotes, and `line` its line. Both evidences must outlive this.
  Symptom(const Evidence& gathered, const Sample& example, const Line& line);

  const Evidence& evidence;
  LaneModel model;
  Samples wrong;      // The shortest first.
  Samples right;      // In the lanes and modes that are ever wrong.
  Samples elsewhere;  // In the others.

  [[nodiscard]] bool is_in_scope(const Sample& sample) const;
  // Such as "It was seen only in column 3 and with rounding = half_even." Empty if there is nothing to say.
  [[nodiscard]] std::string scope_sentence() const;

 private:
  void find_lanes(const Sample& example);
  void find_modes(const Sample& example);
  [[nodiscard]] std::string lanes_text() const;

  std::vector<bool> lanes_;  // Empty if too few values are wrong to tell.
  std::map<InputId, std::set<int>> modes_;
};

}  // namespace bitexact
