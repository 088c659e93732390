// One lane of one case while it is being solved: the inputs that have values so far, and what each node can still be.
//
// The solver works from a result back to the inputs. Each operator turns what is wanted of it into wants of its
// operands: it steers one to any value that leaves the others a way, and then those to make up the rest. An input keeps
// the first value that it gets, and nothing is undone, so an attempt is quick but may fail. Callers check, and try
// again.
//
// The terms of a sum lie in slots, each a run of terms with the same operands. Long sums have runs of a half, a quarter
// and so on of the terms, so that any total can be made, and the work grows only with the logarithm of the length.
#pragma once

#include <functional>

#include "golden/case.hpp"
#include "tb/formula/operator.hpp"

namespace bitexact {

using Steer = std::function<void(Site&, const Want&)>;

// The values of one lane.
struct Solution {
  int row = 0, col = 0;
  std::vector<std::size_t> counts;                       // The terms in each slot.
  std::vector<std::vector<std::optional<Wide>>> values;  // By input and slot; one slot for an input without k.
};

// Nodes from a result down, each an operand of the one before. They are steered so that the last shows in the result.
struct Route {
  std::vector<NodeId> nodes;
  std::size_t target = 0;  // Which of them `at_target` steers.
  const Steer* at_target = nullptr;
  const Steer* at_end = nullptr;      // For the last, if that is not the target.
  bool by_one = false;                // What is to show is a difference of 1, which a later rounding mostly drops.
  std::optional<std::size_t> term{};  // The slot in which it goes on under a reduction. Random if left out.
};

// The formula must outlive it, and must not grow meanwhile.
class Lane {
 public:
  Lane(const Formula& given, Random& source);

  // Frees every input, but for those that are configuration if there is a `configured` case.
  void start(int row, int col, const Case* configured = nullptr);
  void start_anywhere();  // In a random row and column.
  void restore(const Solution& solution);
  // Sets the number of terms, and their slots. It must come before any operand has a value.
  void lay_out(std::size_t terms);
  void lay_out(std::vector<std::size_t> counts);
  // Gives an input a value, or another one.
  void fix(InputId input, std::size_t slot, const Wide& value);

  [[nodiscard]] const Span& span(NodeId id, std::size_t slot = 0);
  [[nodiscard]] Span input_span(InputId input, std::size_t slot) const;
  // Whether a node is sure to be other than 0, at some k if it has that axis.
  [[nodiscard]] bool holds(NodeId id);
  [[nodiscard]] bool hides(NodeId id);

  // Each of these leaves the node with one value. steer() gives that.
  void follow(const Route& route);
  Wide steer(NodeId id, std::size_t slot, const Want& want);
  void settle(NodeId id, std::size_t slot);
  // Gives every input that is still free a value.
  void complete();

  [[nodiscard]] const Solution& solution() const { return solution_; }
  [[nodiscard]] bool is_laid_out() const { return !solution_.counts.empty(); }
  // A slot that has one term: any, if terms differ.
  [[nodiscard]] std::size_t single_term();
  [[nodiscard]] std::vector<std::size_t> shuffled_slots();
  [[nodiscard]] bool has_slots(InputId input) const { return (with_slots_ >> input & 1) != 0; }

  const Formula& formula;
  Random& random;
  // Since the start: the target did not get what it asked for, or the route may not show it.
  bool missed = false, hidden = false;
  bool is_thorough = false;  // Operators may take steps that cost far more than an attempt, such as factoring.

 private:
  friend class Site;
  static constexpr std::size_t off_route = -1;

  struct Cached {
    Span span;
    std::uint64_t time = 0;
  };

  Wide steer(NodeId id, std::size_t slot, const Want& want, std::size_t depth);
  void choose(InputId input, std::size_t slot, const Want& want);
  void need_layout();
  [[nodiscard]] bool work_out_value(NodeId id, std::size_t slot, Span& span);
  [[nodiscard]] bool is_fresh(const Node& node, std::size_t slot, std::uint64_t time) const;

  Solution solution_;
  const std::vector<InputId> inputs_;
  std::vector<const Node*> nodes_;             // Quicker to index than the formula's.
  std::vector<std::optional<bool>> is_plain_;  // By node, once it has been asked.
  std::uint64_t with_slots_ = 0;               // A bit for each input.
  const Route* route_ = nullptr;
  bool slot_for_each_term_ = false;
  // A span is good until one of its inputs changes, or everything does.
  std::vector<std::vector<Cached>> spans_;
  std::uint64_t clock_ = 1, cleared_at_ = 1;
  std::vector<std::uint64_t> changed_at_;
  std::vector<std::vector<std::uint64_t>> slot_changed_at_;
};

// One node in one slot, as its operator sees it.
class Site : public OperandSpans {
 public:
  Site(Lane& owner, NodeId id, std::size_t slot, std::size_t depth = Lane::off_route)
      : lane(owner), node(*owner.nodes_[id]), random(owner.random), id_(id), slot_(slot), depth_(depth) {}

  Lane& lane;
  const Node& node;
  Random& random;

  const Span& operator[](std::size_t operand) override { return lane.span(node.operands[operand], slot_); }
  std::vector<TermRun> runs() override;
  Span input(InputId input) override { return lane.input_span(input, slot_); }
  [[nodiscard]] const Span& own() { return lane.span(id_, slot_); }
  [[nodiscard]] const Span& term(std::size_t slot) { return lane.span(node.operands[0], slot); }
  [[nodiscard]] const std::vector<std::size_t>& counts() const { return lane.solution().counts; }

  // Whether the route goes on through this operand.
  [[nodiscard]] bool leads(std::size_t operand) const;
  [[nodiscard]] bool by_one() const { return leads(0) && lane.route_->by_one; }
  // The slot through which the route must go on, if it has one.
  [[nodiscard]] std::optional<std::size_t> leading_term() const { return leads(0) ? lane.route_->term : std::nullopt; }
  // Which of two operands to steer first: a constant, else mostly the one that leads.
  [[nodiscard]] std::size_t first_of_two();

  // Each gives the value that came of it.
  Wide steer(std::size_t operand, const Want& want) { return steer_at(operand, slot_, want, leads(operand)); }
  Wide settle(std::size_t operand) { return steer(operand, {.range = (*this)[operand].range}); }
  Wide steer_term(std::size_t slot, const Want& want, bool on_route) { return steer_at(0, slot, want, on_route); }
  // Steers the node as its operator does, and notes if that fails.
  void reach(const Want& want);
  // As steer(), and notes if that fails.
  Wide insist(std::size_t operand, const Want& want);
  void choose_input(const Want& want) { lane.choose(node.input, slot_, want); }

 private:
  Wide steer_at(std::size_t operand, std::size_t slot, const Want& want, bool on_route);

  NodeId id_;
  std::size_t slot_, depth_;
};

}  // namespace bitexact
