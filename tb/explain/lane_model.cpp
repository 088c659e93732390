// A node is worked out when it is asked for. Those that no change reaches keep their values from one hypothesis to the
// next, and most hypotheses fall at the same sample, so each costs only the few nodes after its fault.
#include "tb/explain/lane_model.hpp"

namespace bitexact {
namespace {

constexpr std::size_t most_operands = std::tuple_size_v<decltype(Values<Wide>::operands)>;
using OperandColumns = std::array<std::span<const Wide>, most_operands>;

}  // namespace

class LaneModel::ChangedSite : public FaultSite {
 public:
  ChangedSite(LaneModel& model, NodeChanges changes) : model_(model), changes_(changes) {}

  std::span<const Wide> values_of(NodeId id) override { return model_.column(id, changes_); }
  Wide result_of(const Node& other) override { return result_with(other, most_operands, nullptr); }
  Wide result_of(const Node& other, std::size_t operand, const Wide& value) override {
    return result_with(other, operand, &value);
  }

 private:
  Wide result_with(const Node& other, std::size_t replaced, const Wide* value) {
    OperandColumns operands;
    for (std::size_t i = 0; i < other.operands.size(); ++i)
      operands.at(i) = i == replaced ? std::span(value, 1) : values_of(other.operands[i]);
    Wide result;
    model_.operate(other, std::span(operands).first(other.operands.size()), k, {&result, 1});
    return result;
  }

  LaneModel& model_;
  NodeChanges changes_;
};

LaneModel::LaneModel(const Design& design, std::vector<const Line*> judged, const std::vector<const Line*>& given)
    : formula(*design.contract.formula),
      lines(std::move(judged)),
      design_(design),
      scratch_(formula),
      given_(formula.nodes.size()),
      right_(formula.nodes.size()),
      faulty_(formula.nodes.size()) {
  for (const Line* line : given) given_[line->node] = line;
  for (NodeId id = 0; id < formula.nodes.size(); ++id) {
    std::vector<bool> depends(formula.nodes.size());
    depends[id] = true;
    for (const NodeId operand : formula[id].operands) {
      for (NodeId earlier = 0; earlier <= operand && given_[id] == nullptr; ++earlier)
        depends[earlier] = depends[earlier] || depends_[operand][earlier];
    }
    depends_.push_back(std::move(depends));
  }
}

FaultList LaneModel::fault_list() const {
  std::vector<NodeId> roots;
  for (const Line* line : lines) roots.push_back(line->node);
  return {design_.contract, roots, std::vector<bool>(given_.begin(), given_.end())};
}

void LaneModel::turn_to(const Sample& sample) {
  if (std::exchange(sample_, &sample) != &sample) ++sample_turn_;
}

std::span<const Wide> LaneModel::right(const Sample& sample, NodeId id) {
  turn_to(sample);
  return column(id, {});
}

std::optional<std::vector<Wide>> LaneModel::values(const Sample& sample, NodeChanges changes) {
  turn_to(sample);
  ++fault_turn_;
  is_open_ = false;
  std::vector<Wide> results;
  // A change of the line's own node is one after its port.
  for (const Line* line : lines) results.push_back(column(formula[line->node].operands[0], changes).front());
  if (!std::exchange(is_undefined_, false)) return results;
  ++sample_turn_;
  return std::nullopt;
}

bool LaneModel::predicts(const Sample& sample, NodeChanges changes) {
  const auto results = values(sample, changes);
  if (is_open_ || !results) return is_open_;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    if (!port_shows(*design_.binding.find(lines[i]->result), sample.got(*lines[i]), (*results)[i])) return false;
  }
  return true;
}

std::span<const Wide> LaneModel::column(NodeId id, NodeChanges changes) {
  const bool is_faulty =
      std::ranges::any_of(changes, [&](const NodeChange& change) { return depends_[id][change.node]; });
  Slot& slot = (is_faulty ? faulty_ : right_)[id];
  const std::uint64_t turn = is_faulty ? fault_turn_ : sample_turn_;
  // Two steps that have been moved may each wait for the other.
  is_undefined_ |= slot.is_under_way;
  if (slot.turn == turn) return slot.values;
  slot.turn = turn;
  slot.is_under_way = true;
  slot.values.resize(formula[id].axes.k ? sample_->tile->terms() : 1);
  compute(id, is_faulty ? changes : NodeChanges(), slot.values);
  slot.is_under_way = false;
  return slot.values;
}

void LaneModel::compute(NodeId id, NodeChanges changes, std::vector<Wide>& values) {
  const Node& node = formula[id];
  if (given_[id] != nullptr) {
    values.front() = sample_->got(*given_[id]);
  } else if (node.operands.empty()) {
    read_leaf(node, values);
  } else {
    OperandColumns operands;
    std::array<std::vector<Wide>, most_operands> changed;
    for (std::size_t i = 0; i < node.operands.size(); ++i) {
      operands.at(i) = column(node.operands[i], changes);
      for (const NodeChange& change : changes) {
        if (change.node != id || change.operand != i) continue;
        if (changed.at(i).empty()) changed.at(i).assign(operands.at(i).begin(), operands.at(i).end());
        apply(change, changes, changed.at(i));
        operands.at(i) = changed.at(i);
      }
    }
    operate(node, std::span(operands).first(node.operands.size()), 0, values);
  }
  for (const NodeChange& change : changes) {
    if (change.node == id && !change.operand) apply(change, changes, values);
  }
}

void LaneModel::read_leaf(const Node& node, std::vector<Wide>& values) const {
  const Sample& at = *sample_;
  if (is_a(node, OpKind::constant)) {
    values.front() = node.number;
    return;
  }
  const bool is_past = is_a(node, OpKind::past);
  for (std::size_t k = 0; k < values.size(); ++k)
    values[k] =
        at.evidence->input(node.input, is_past ? at.index - std::min(at.index, k) : at.index, at.row, at.col, k);
}

void LaneModel::apply(const NodeChange& change, NodeChanges changes, std::vector<Wide>& values) {
  ChangedSite site(*this, changes);
  site.node = &formula[change.node];
  site.unchanged = values;
  site.terms = sample_->tile->terms();
  std::vector<Wide> results(values.size());
  for (; site.k < values.size() && !is_undefined_; ++site.k) results[site.k] = change.value(site);
  std::ranges::move(results, values.begin());
  work += values.size();
}

void LaneModel::operate(const Node& node, std::span<const std::span<const Wide>> operands, std::size_t first_k,
                        std::span<Wide> values) {
  is_undefined_ = is_undefined_ || !is_in_domain(node, operands);
  if (is_undefined_) return;
  const bool reduces = node.op->signature.reduces;
  for (std::size_t i = 0; i < values.size(); ++i) {
    Values<Wide> one{.results = &values[i], .count = 1, .terms = operands[0].size(), .stride = 1};
    for (std::size_t operand = 0; operand < operands.size(); ++operand) {
      const bool is_whole = operands[operand].size() == 1 || (reduces && operand == 0);
      one.operands.at(operand) = &operands[operand][is_whole ? 0 : first_k + i];
    }
    node.op->evaluate(node, one);
  }
  work += std::max(values.size(), reduces ? operands[0].size() : 0);
}

// A fault may give a negative shift, a divisor of 0 or an index outside a table.
bool LaneModel::is_in_domain(const Node& node, std::span<const std::span<const Wide>> operands) {
  std::vector<NodeId> widened;
  for (std::size_t i = 0; i < operands.size(); ++i) {
    const NodeId id = node.operands[i];
    Range& range = scratch_.nodes[id].span.range;
    for (const Wide& value : operands[i]) {
      if (range.contains(value)) continue;
      (value < range.min ? range.min : range.max) = value;
      if (widened.empty() || widened.back() != id) widened.push_back(id);
    }
  }
  const bool has_meaning = widened.empty() || node.op->objection(scratch_, node).empty();
  for (const NodeId id : widened) scratch_.nodes[id].span = formula[id].span;
  return has_meaning;
}

}  // namespace bitexact
