#include "tb/check/reference.hpp"

#include "golden/sums.hpp"
#include "tb/formula/operator.hpp"

namespace bitexact {
namespace {

constexpr std::size_t values_at_a_time = 2048;  // Of one node, so that all of them stay in the processor's caches.

struct Factor {
  InputId operand = 0;
  std::optional<InputId> zero_point{};
};

// Of a node that is an operand with a value for each row, or else for each column, perhaps less a zero point.
std::optional<Factor> factor_of(const Formula& formula, NodeId id, bool of_rows) {
  const Node& node = formula[id];
  const bool is_centred = is_a(node, OpKind::subtract);
  const Node& value = is_centred ? formula[node.operands[0]] : node;
  if (!is_a(value, OpKind::input) || !value.axes.k || (of_rows ? value.axes.col : value.axes.row)) return std::nullopt;
  const Contract& contract = formula.contract;
  if (contract.width(value.axes) != contract.width({.row = of_rows, .col = !of_rows})) return std::nullopt;
  if (!is_centred) return Factor{.operand = value.input};
  const Node& zero = formula[node.operands[1]];
  if (!is_a(zero, OpKind::input) || zero.axes.k || zero.axes.row || (zero.axes.col && of_rows)) return std::nullopt;
  if (bit_length(zero.span.range.largest_magnitude()) > widest_operand) return std::nullopt;
  return Factor{.operand = value.input, .zero_point = zero.input};
}

// The inputs of a sum that has the form of dot_sums().
std::optional<Dot> dot_of(const Formula& formula, const Node& sum) {
  if (!is_a(sum, OpKind::sum) || !is_a(formula[sum.operands[0]], OpKind::multiply)) return std::nullopt;
  const std::vector<NodeId>& factors = formula[sum.operands[0]].operands;
  for (const std::size_t first : {0, 1}) {
    const std::optional<Factor> x = factor_of(formula, factors[first], true);
    const std::optional<Factor> w = factor_of(formula, factors[1 - first], false);
    if (!x || !w) continue;
    // A written formula leaves the keys' own zero points at 0.
    return Dot{.x = x->operand,
               .w = w->operand,
               .x_zero = x->zero_point.value_or(input_of(Key::x_zero)),
               .w_zero = w->zero_point.value_or(input_of(Key::w_zero))};
  }
  return std::nullopt;
}

// Works through a few cases at a time. Each node has a column of its values, in the order case, k, row, col.
template <class T>
class Evaluator {
 public:
  Evaluator(const Batch& batch, const Results& observed, Results& expected)
      : batch_(batch),
        contract_(batch.contract()),
        formula_(*contract_.formula),
        observed_(observed),
        expected_(expected),
        columns_(formula_.nodes.size()),
        starts_(formula_.nodes.size()),
        dots_(formula_.nodes.size()),
        needed_(formula_.nodes.size()) {
    for (const Line& line : formula_.lines) {
      if (line.axes.k) continue;
      needed_[line.node] = true;
      expected.observe(line.result).resize(batch.size() * contract_.width(line.axes));
    }
    for (NodeId id = formula_.nodes.size(); id-- > 0;) {
      if (!needed_[id]) continue;
      const Node& node = formula_[id];
      if (const std::optional<Dot> dot = dot_of(formula_, node)) {
        dot_sums(batch, *dot, dots_[id].emplace(batch.host()));
        continue;
      }
      for (const NodeId operand : node.operands) needed_[operand] = true;
      has_terms_ |= node.axes.k;
    }
  }

  void run() {
    const std::size_t most = std::max<std::size_t>(values_at_a_time / contract_.lanes(), 1);
    for (from_ = 0; from_ < batch_.size(); from_ = to_) {
      to_ = from_ + 1;
      while (to_ < batch_.size() &&
             (has_terms_ ? batch_.first_term[to_ + 1] - batch_.first_term[from_] : to_ - from_) < most)
        ++to_;
      is_void_.clear();
      for (NodeId id = 0; id < needed_.size(); ++id) {
        if (needed_[id]) evaluate(id);
      }
    }
  }

 private:
  [[nodiscard]] std::size_t terms_before(std::size_t index) const {
    return batch_.first_term[index] - batch_.first_term[from_];
  }
  [[nodiscard]] std::size_t size_of(Axes axes) const {
    return (axes.k ? terms_before(to_) : to_ - from_) * contract_.width(axes);
  }

  T* room_for(NodeId id) {
    columns_[id].resize(size_of(formula_[id].axes));
    starts_[id] = columns_[id].data();
    return columns_[id].data();
  }

  void evaluate(NodeId id) {
    const Node& node = formula_[id];
    if (dots_[id]) {
      starts_[id] = dots_[id]->template as<T>().data() + from_ * contract_.lanes();
    } else if (is_a(node, OpKind::input) || is_a(node, OpKind::past)) {
      read_input(id);
    } else if (is_a(node, OpKind::line)) {
      finish_line(id);
    } else if (node.op->signature.reduces) {
      reduce(id);
    } else {
      Values<T> values{.results = room_for(id), .count = size_of(node.axes)};
      for (std::size_t i = 0; i < node.operands.size(); ++i)
        values.operands.at(i) = along(node.operands[i], node.axes, scratch_.at(i));
      node.op->evaluate(node, values);
    }
  }

  void read_input(NodeId id) {
    const Node& node = formula_[id];
    const std::size_t lanes = contract_.width(node.axes), count = size_of(node.axes);
    const std::size_t stride = batch_.stride(node.input);
    if (contract_.is_operand(node.input)) {
      const std::int32_t* stored = batch_.operands(node.input).data() + batch_.first_term[from_] * lanes;
      const std::int64_t mask = batch_.operand_mask(node.input);
      std::transform(stored, stored + count, room_for(id), [mask](std::int32_t value) { return T{value & mask}; });
      return;
    }
    const T* stored = batch_.values[node.input].template as<T>().data();
    if (stride == 0) {
      std::fill_n(room_for(id), count, *stored);
    } else if (!node.axes.k) {
      starts_[id] = stored + from_ * stride;
    } else {
      // Of past(), k counts cases back.
      T* next = room_for(id);
      for (std::size_t index = from_; index < to_; ++index) {
        for (std::size_t age = 0; std::cmp_less(age, batch_.terms(index)); ++age)
          next = std::copy_n(stored + (index - std::min(index, age)) * stride, stride, next);
      }
    }
  }

  // A node's values, repeated along those of `axes` that it lacks.
  const T* along(NodeId id, Axes axes, std::vector<T>& room) {
    const Axes own = formula_[id].axes;
    const std::size_t lanes = contract_.width(axes), own_lanes = contract_.width(own);
    if (own.k == axes.k && own_lanes == lanes) return starts_[id];
    room.resize(size_of(axes));
    T* next = room.data();
    const std::size_t rows = axes.row ? contract_.rows : 1, cols = axes.col ? contract_.cols : 1;
    const std::size_t col_step = own.col ? 1 : 0, row_step = !own.row ? 0 : own.col ? contract_.cols : 1;
    for (std::size_t index = from_; index < to_; ++index) {
      for (int k = 0; k < (axes.k ? batch_.terms(index) : 1); ++k) {
        const T* values = starts_[id] + (own.k ? terms_before(index) + k : index - from_) * own_lanes;
        for (std::size_t row = 0; row < rows; ++row) {
          for (std::size_t col = 0; col < cols; ++col) *next++ = values[row * row_step + col * col_step];
        }
      }
    }
    return room.data();
  }

  void reduce(NodeId id) {
    const Node& node = formula_[id];
    const std::size_t lanes = contract_.width(node.axes);
    const T* terms = along(node.operands[0], node.axes | Axes{.k = true}, scratch_[0]);
    const T* seconds = node.operands.size() > 1 ? along(node.operands[1], node.axes, scratch_[1]) : nullptr;
    T* results = room_for(id);
    std::size_t at = 0;
    for (std::size_t index = from_; index < to_; ++index) {
      const auto count = static_cast<std::size_t>(batch_.terms(index));
      for (std::size_t i = 0; i < (node.axes.k ? count : 1) * lanes; ++i, ++at) {
        const T* first = terms + terms_before(index) * lanes + i % lanes;
        node.op->evaluate(node, Values<T>{.operands = {first, seconds != nullptr ? seconds + at : nullptr},
                                          .results = results + at,
                                          .count = 1,
                                          .terms = count,
                                          .stride = lanes});
      }
    }
  }

  // Later nodes go on from what the design showed for a line. A value that the line cannot have might overflow the host
  // or index past a table, so it is clamped, and its case is void from there on: whatever was seen is expected.
  void finish_line(NodeId id) {
    const Node& node = formula_[id];
    starts_[id] = starts_[node.operands[0]];
    if (node.axes.k) return;
    const Result result = formula_.lines[static_cast<std::size_t>(node.number)].result;
    const std::size_t lanes = contract_.width(node.axes), count = size_of(node.axes);
    T* wanted = expected_.observe(result).template as<T>().data() + from_ * lanes;
    std::copy_n(starts_[id], count, wanted);
    if (!observed_.has(result)) return;
    const T* seen = observed_[result].template as<T>().data() + from_ * lanes;
    for (std::size_t i = 0; i < count && !is_void_.empty(); ++i) {
      if (is_void_[i / lanes]) wanted[i] = seen[i];
    }
    if (std::equal(seen, seen + count, starts_[id])) return;
    const auto least = static_cast<T>(node.span.range.min), greatest = static_cast<T>(node.span.range.max);
    T* used = room_for(id);
    for (std::size_t i = 0; i < count; ++i) {
      used[i] = std::clamp(seen[i], least, greatest);
      if (used[i] == seen[i]) continue;
      is_void_.resize(to_ - from_);
      is_void_[i / lanes] = true;
    }
  }

  const Batch& batch_;
  const Contract& contract_;
  const Formula& formula_;
  const Results& observed_;
  Results& expected_;
  std::vector<std::vector<T>> columns_;
  std::vector<const T*> starts_;  // In a column, in the batch or in `dots_`.
  std::vector<std::optional<Column>> dots_;
  std::vector<bool> needed_, is_void_;
  std::array<std::vector<T>, 3> scratch_;
  bool has_terms_ = false;
  std::size_t from_ = 0, to_ = 0;
};

bool has_same_configuration(const Batch& batch, InputId input, std::size_t index) {
  const Contract& contract = batch.contract();
  const std::size_t lanes = contract.width(contract.axes(input));
  const std::size_t count = lanes * (contract.is_operand(input) ? batch.terms(index) : 1);
  if (contract.is_operand(input)) {
    const std::int32_t* values = batch.operands(input).data() + batch.first_term[index] * lanes;
    return batch.terms(index) == batch.terms(index - 1) && std::equal(values, values + count, values - count);
  }
  if (batch.stride(input) == 0) return true;
  return with_host(batch.host(), [&]<class T>() {
    const T* values = batch.values[input].as<T>().data() + index * count;
    return std::equal(values, values + count, values - count);
  });
}

}  // namespace

Host host_for(const Formula& formula) {
  constexpr int spare_bits = 2;  // For a value doubled, and the step past it.
  int bits = 0;
  for (const Node& node : formula.nodes)
    bits = std::max({bits, node.span.range.signed_bits(), node.op->working_bits(formula, node)});
  for (const InputId input : formula.contract.inputs())
    bits = std::max(bits, formula.contract.domains[input].range.signed_bits());
  return host_for_bits(bits + spare_bits);
}

std::vector<bool> unsettled_cases(const Batch& batch) {
  const Contract& contract = batch.contract();
  if (contract.has_keys() || !contract.formula->has_history()) return {};
  std::vector<InputId> held = contract.inputs();
  std::erase_if(held, [&](InputId input) { return !contract.domains[input].held; });
  std::vector<bool> unsettled(batch.size());
  for (std::size_t index = 0, since = 0; index < batch.size(); ++index) {
    if (index > 0 &&
        !std::ranges::all_of(held, [&](InputId input) { return has_same_configuration(batch, input, index); }))
      since = index;
    unsettled[index] = index - since + 1 < static_cast<std::size_t>(batch.terms(index));
  }
  return unsettled;
}

bool has_history(const Formula& formula, const Line& line) {
  return formula.has_history() &&
         std::ranges::any_of(formula.cone({line.node}), [&](NodeId id) { return is_a(formula[id], OpKind::past); });
}

void copy_unsettled(const Batch& batch, const Results& from, Results& to) {
  const std::vector<bool> unsettled = unsettled_cases(batch);
  if (unsettled.empty()) return;
  const Formula& formula = *batch.contract().formula;
  for (const Line& line : formula.lines) {
    if (!from.has(line.result) || !has_history(formula, line)) continue;
    const std::size_t lanes = batch.contract().width(line.axes);
    with_host(batch.host(), [&]<class T>() {
      const T* source = from[line.result].as<T>().data();
      T* target = to.observe(line.result).as<T>().data();
      for (std::size_t index = 0; index < batch.size(); ++index) {
        if (unsettled[index]) std::copy_n(source + index * lanes, lanes, target + index * lanes);
      }
    });
  }
}

void evaluate_lines(const Batch& batch, const Results& observed, Results& expected) {
  if (batch.contract().has_keys()) {
    // The library has these lines as kernels, and a test holds them equal to the formula that the keys stand for.
    raw_sums(batch, expected.observe(Result::raw));
    const Column& raw = (observed.has(Result::raw) ? observed : expected)[Result::raw];
    if (batch.contract().out)
      convert_all(batch, raw, expected.observe(Result::pre_clip), expected.observe(Result::out));
    return;
  }
  with_host(batch.host(), [&]<class T>() { Evaluator<T>(batch, observed, expected).run(); });
  copy_unsettled(batch, observed, expected);
}

}  // namespace bitexact
