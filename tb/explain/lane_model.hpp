// What the formula gives in one lane of one case, as it stands or with faults in its nodes.
#pragma once

#include "tb/explain/evidence.hpp"
#include "tb/formula/faults.hpp"

namespace bitexact {

using NodeChanges = std::span<const NodeChange>;

// A sample must stay where it is for as long as the model is used, since the values of the last one are kept.
class LaneModel {
 public:
  // The `judged` lines are worked out from the inputs, and from what the design showed for the `given` ones.
  LaneModel(const Design& design, std::vector<const Line*> judged, const std::vector<const Line*>& given);
  LaneModel(const LaneModel&) = delete;
  LaneModel& operator=(const LaneModel&) = delete;

  const Formula& formula;
  const std::vector<const Line*> lines;
  std::uint64_t work = 0;  // The values that have been worked out so far.

  // One without faults yet, of the nodes that matter here.
  [[nodiscard]] FaultList fault_list() const;

  // A node's values with no fault.
  [[nodiscard]] std::span<const Wide> right(const Sample& sample, NodeId id);
  // The value of each line. Nothing if the changes take an operator outside its domain.
  [[nodiscard]] std::optional<std::vector<Wide>> values(const Sample& sample, NodeChanges changes);
  // Whether the ports would show what they did.
  [[nodiscard]] bool predicts(const Sample& sample, NodeChanges changes);

  // For a change that looks beyond its lane: the sample at hand, and a way to say that any result may come of it.
  [[nodiscard]] const Sample& sample() const { return *sample_; }
  void allow_anything() { is_open_ = true; }

 private:
  class ChangedSite;
  struct Slot {
    std::vector<Wide> values;
    std::uint64_t turn = 0;
    bool is_under_way = false;
  };

  void turn_to(const Sample& sample);
  [[nodiscard]] std::span<const Wide> column(NodeId id, NodeChanges changes);
  void compute(NodeId id, NodeChanges changes, std::vector<Wide>& values);
  void read_leaf(const Node& node, std::vector<Wide>& values) const;
  void apply(const NodeChange& change, NodeChanges changes, std::vector<Wide>& values);
  // Fills in `values`, which are those from `first_k` on.
  void operate(const Node& node, std::span<const std::span<const Wide>> operands, std::size_t first_k,
               std::span<Wide> values);
  [[nodiscard]] bool is_in_domain(const Node& node, std::span<const std::span<const Wide>> operands);

  const Design& design_;
  Formula scratch_;                 // Its spans are set to the operands' values, to ask an operator about those.
  std::vector<const Line*> given_;  // By node.
  std::vector<std::vector<bool>> depends_;  // [node][earlier node]
  std::vector<Slot> right_, faulty_;
  const Sample* sample_ = nullptr;
  std::uint64_t sample_turn_ = 0, fault_turn_ = 0;
  bool is_undefined_ = false, is_open_ = false;
};

}  // namespace bitexact
