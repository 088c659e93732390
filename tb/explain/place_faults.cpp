#include "tb/explain/place_faults.hpp"

#include "tb/design/description.hpp"

namespace bitexact {
namespace {

constexpr std::size_t most_inputs_paired = 10, fewest_in_a_group = 3, most_quoted = 4;
constexpr int farthest_case = 3, most_options = 1024;
constexpr std::array case_steps{1, -1, 2, farthest_case};

std::vector<NodeId> varying_inputs(const FaultList& list) {
  std::vector<NodeId> inputs = list.nodes;
  std::erase_if(inputs, [&](NodeId id) {
    const Node& node = list.formula[id];
    return !is_a(node, OpKind::input) || node.span.constant() || node.input == terms_input;
  });
  return inputs;
}

// Inputs that may share a register or a select: each alone, each two, and all.
std::vector<std::vector<NodeId>> groups_of(const std::vector<NodeId>& inputs) {
  std::vector<std::vector<NodeId>> groups;
  for (const NodeId input : inputs) groups.push_back({input});
  for (std::size_t i = 0; i < inputs.size() && inputs.size() <= most_inputs_paired; ++i) {
    for (std::size_t j = i + 1; j < inputs.size(); ++j) groups.push_back({inputs[i], inputs[j]});
  }
  if (inputs.size() > 2) groups.push_back(inputs);
  return groups;
}

std::string group_text(const FaultList& list, const std::vector<NodeId>& group) {
  std::vector<std::string> names;
  for (const NodeId id : group) names.push_back(list.name(id));
  return join(names, " and ");
}

// A misplaced bias or zero point is a fault of that.
FaultKind kind_of_misplaced(const FaultList& list, const std::vector<NodeId>& group, FaultKind otherwise) {
  const FaultKind role = list.role(group.front(), otherwise);
  return group.size() == 1 && role == FaultKind::bias ? role : otherwise;
}

void add_mixed_up_inputs(LaneModel& model, FaultList& list) {
  const std::vector<NodeId> inputs = varying_inputs(list);
  const auto takes = [&](NodeId id, NodeId other) {
    const auto value = [&model, input = list.formula[other].input](FaultSite& site) {
      return model.sample().input(input, site.k);
    };
    return NodeChange{.node = id, .value = value};
  };
  for (const NodeId id : inputs) {
    for (const NodeId other : inputs) {
      if (other == id || list.formula[other].axes.k != list.formula[id].axes.k) continue;
      const FaultKind kind = list.role(id, FaultKind::unknown);
      list.all.push_back({.kind = kind,
                          .says = fmt::format("{} is used in place of {}", list.name(other), list.name(id)),
                          .changes = {takes(id, other)}});
      if (other < id) continue;
      list.all.push_back({.kind = kind,
                          .says = fmt::format("{} and {} are swapped", list.name(id), list.name(other)),
                          .changes = {takes(id, other), takes(other, id)}});
    }
  }
}

std::string case_text(int step) {
  if (step == -1) return "the case before";
  return step == 1 ? "the next case" : fmt::format("{} cases later", step);
}

FaultyValue input_of_other_case(LaneModel& model, InputId input, int step) {
  return [&model, input, step](FaultSite& site) {
    const Sample& at = model.sample();
    if (at.index + step < at.evidence->cases.size()) return at.evidence->input(input, at.index + step, at.row, at.col);
    model.allow_anything();
    return site.right();
  };
}

void add_inputs_of_other_cases(LaneModel& model, FaultList& list) {
  std::vector<NodeId> settings = varying_inputs(list);
  std::erase_if(settings, [&](NodeId id) { return list.formula[id].axes.k; });
  // The data itself is late only if the whole result is.
  std::erase(settings, list.main_path(model.lines.front()->node).back());
  for (const std::vector<NodeId>& group : groups_of(settings)) {
    for (const int step : case_steps) {
      NodeFault fault{.kind = kind_of_misplaced(list, group, FaultKind::latency),
                      .says = fmt::format("a case takes {} from {}", group_text(list, group), case_text(step))};
      for (const NodeId id : group)
        fault.changes.push_back({.node = id, .value = input_of_other_case(model, list.formula[id].input, step)});
      list.all.push_back(std::move(fault));
    }
  }
}

// An input with several uses needs a delay of its own for each.
void add_uses_from_other_cases(LaneModel& model, FaultList& list) {
  for (const NodeId input : varying_inputs(list)) {
    std::vector<std::pair<NodeId, std::size_t>> uses;
    for (const NodeId user : list.nodes) {
      const std::vector<NodeId>& operands = list.formula[user].operands;
      for (std::size_t i = 0; i < operands.size() && !list.is_given(user); ++i) {
        if (operands[i] == input) uses.emplace_back(user, i);
      }
    }
    if (uses.size() < 2 || list.formula[input].axes.k) continue;
    for (const auto& [user, operand] : uses) {
      for (const int step : case_steps) {
        list.add_to_operand(user, operand, FaultKind::latency,
                            fmt::format("in {}, {} comes from {}", list.text(user), list.name(input), case_text(step)),
                            input_of_other_case(model, list.formula[input].input, step));
      }
    }
  }
}

// One operand has a register more than the others. What it holds in a case's first beat is left from the case before.
void add_late_operands(LaneModel& model, FaultList& list) {
  if (list.formula.has_history()) return;
  const std::size_t lanes = list.contract.terms_per_beat;
  for (const NodeId id : varying_inputs(list)) {
    if (!list.formula[id].axes.k) continue;
    const auto value = [&model, lanes, input = list.formula[id].input](FaultSite& site) {
      const Sample& at = model.sample();
      if (site.k >= lanes) return at.input(input, site.k - lanes);
      if (at.index > 0) {
        const std::size_t terms = at.evidence->cases[at.index - 1].terms();
        const std::size_t k = (terms - 1) / lanes * lanes + site.k;
        if (k < terms) return at.evidence->input(input, at.index - 1, at.row, at.col, k);
      }
      model.allow_anything();
      return site.right();
    };
    list.add(id, FaultKind::latency, fmt::format("each beat takes {} from the beat before it", list.name(id)), value);
  }
}

// The first line that a sum goes into.
struct SumLine {
  const Line* line = nullptr;
  NodeId value = 0, sum = 0;
  std::optional<Format> accumulator;

  [[nodiscard]] Wide held(const Wide& total) const { return accumulator ? accumulator->wrap(total) : total; }
  // What the design had there for the case before, in some lane.
  [[nodiscard]] Wide before(LaneModel& model, int row, int col) const {
    const Sample& at = model.sample();
    const Evidence& gathered = *at.evidence;
    if (at.index == 0) model.allow_anything();
    const Results& results = gathered.observed.has(line->result) ? gathered.observed : gathered.expected;
    return at.index == 0 ? Wide{0} : gathered.value(results, *line, at.index - 1, row, col);
  }
};

std::vector<SumLine> sum_lines(const Symptom& symptom, const FaultList& list) {
  const Design& design = symptom.evidence.design;
  std::vector<SumLine> lines;
  for (const Line& line : list.formula.lines) {
    if (line.axes.k || list.is_given(line.node) || !std::ranges::binary_search(list.nodes, line.node)) continue;
    const NodeId value = list.formula[line.node].operands[0];
    const auto sum = list.first_on_path(value, &Signature::reduces);
    if (!sum || std::ranges::count(lines, *sum, &SumLine::sum) > 0) continue;
    lines.push_back({.line = &line, .value = value, .sum = *sum});
    if (line.result == Result::raw)
      lines.back().accumulator = declared_by(design.contract, host_for(design)).accumulator;
  }
  return lines;
}

void add_stale_sums(Symptom& symptom, FaultList& list, const SumLine& sum) {
  LaneModel& model = symptom.model;
  const auto add = [&](const std::string& says, auto total) {
    list.add(sum.value, FaultKind::stale_accumulator, says,
             [=, &model](FaultSite& site) { return sum.held(total(site, model.sample())); });
  };
  const std::string not_cleared =
      fmt::format("'{}' is not cleared: each sum starts from the one before", sum.line->name);
  add(not_cleared,
      [=, &model](FaultSite& site, const Sample& at) { return site.right() + sum.before(model, at.row, at.col); });
  if (sum.sum != sum.value) {
    add(not_cleared, [=, &model](FaultSite& site, const Sample& at) {
      return site.value_of(sum.sum) + sum.before(model, at.row, at.col);
    });
  }
  if (symptom.evidence.observed.has(sum.line->result)) return;
  add(not_cleared, [=](FaultSite& site, const Sample& at) {
    Wide total = site.right();
    for (std::size_t index = 0; index < at.index; ++index)
      total += at.evidence->value(at.evidence->expected, *sum.line, index, at.row, at.col);
    return total;
  });
}

// The case before needs a model of its own, since the first is in the middle of this one.
void add_last_term_before(Symptom& symptom, FaultList& list, const SumLine& sum) {
  const auto value = [&model = symptom.model, &design = symptom.evidence.design, sum](FaultSite& site) {
    const Sample& at = model.sample();
    if (at.index == 0) {
      model.allow_anything();
      return site.right();
    }
    const Sample before{.index = at.index - 1,
                        .row = at.row,
                        .col = at.col,
                        .tile = &at.evidence->cases[at.index - 1],
                        .evidence = at.evidence};
    return site.right() + LaneModel(design, {}, {}).right(before, model.formula[sum.sum].operands[0]).back();
  };
  list.add(sum.sum, FaultKind::stale_accumulator,
           fmt::format("in {}, the last term of the case before is added too", list.text(sum.sum)), value);
}

// A fault with one unknown for each value of a key.
struct Unknowns {
  std::vector<NodeId> nodes;
  std::function<int(const Sample&)> key;
  int least = 0, greatest = 0;  // Of the options.
  std::function<Wide(FaultSite&, int option)> value;
};

struct Solved {
  std::map<int, int> options;  // By key, where that is ever wrong.
  std::vector<int> certain;    // The keys for which no other option fits.
};

// The samples of one key depend on no other key's unknown, so each is solved alone, by trying every option. Nothing if
// some key has none that fits, or if no key has just one.
std::optional<Solved> solve_unknowns(Symptom& symptom, const Unknowns& unknowns) {
  std::map<int, Samples> groups;
  for (const Sample* sample : symptom.wrong) groups[unknowns.key(*sample)].push_back(sample);
  for (const Sample* sample : symptom.right) {
    if (const auto group = groups.find(unknowns.key(*sample)); group != groups.end()) group->second.push_back(sample);
  }
  int option = 0;
  std::vector<NodeChange> changes;
  for (const NodeId id : unknowns.nodes)
    changes.push_back({.node = id, .value = [&](FaultSite& site) { return unknowns.value(site, option); }});
  Solved solved;
  for (const auto& [key, samples] : groups) {
    // With only a sample or two, some option would fit by chance.
    if (samples.size() < fewest_in_a_group) return std::nullopt;
    int fitting = 0;
    for (option = unknowns.least; option <= unknowns.greatest && fitting < 2; ++option) {
      if (!std::ranges::all_of(samples, [&](const Sample* one) { return symptom.model.predicts(*one, changes); }))
        continue;
      solved.options.try_emplace(key, option);
      ++fitting;
    }
    if (fitting == 0) return std::nullopt;
    if (fitting == 1) solved.certain.push_back(key);
  }
  return solved.certain.empty() ? std::nullopt : std::optional(solved);
}

template <class Quote>
std::string quoted_options(const Solved& solved, Quote quote) {
  std::vector<std::string> parts;
  for (const int key : std::span(solved.certain).first(std::min(solved.certain.size(), most_quoted)))
    parts.push_back(quote(key, solved.options.at(key)));
  if (parts.size() < solved.options.size()) parts.emplace_back("and so on");
  return join(parts);
}

// quote(key, option) words one of the unknowns.
template <class Quote>
void add_if_solved(Symptom& symptom, FaultList& list, FaultKind kind, const std::string& says, const Unknowns& unknowns,
                   Quote quote) {
  const std::optional<Solved> solved = solve_unknowns(symptom, unknowns);
  if (!solved) return;
  NodeFault fault{.kind = kind, .says = says + ": " + quoted_options(*solved, quote)};
  const auto value = [&model = symptom.model, unknowns, options = solved->options](FaultSite& site) {
    const auto found = options.find(unknowns.key(model.sample()));
    return found == options.end() ? site.right() : unknowns.value(site, found->second);
  };
  for (const NodeId id : unknowns.nodes) fault.changes.push_back({.node = id, .value = value});
  list.all.push_back(std::move(fault));
}

void add_inputs_of_other_lanes(Symptom& symptom, FaultList& list, Axis axis) {
  const Contract& contract = symptom.evidence.contract;
  const bool by_row = axis == Axis::row;
  const int count = by_row ? contract.rows : contract.cols;
  const char* noun = by_row ? "row" : "column";
  std::vector<NodeId> inputs = varying_inputs(list);
  std::erase_if(inputs, [&](NodeId id) { return count == 1 || !list.formula[id].axes.has(axis); });
  for (const std::vector<NodeId>& group : groups_of(inputs)) {
    const Unknowns unknowns{.nodes = group,
                            .key = [=](const Sample& sample) { return by_row ? sample.row : sample.col; },
                            .greatest = count - 1,
                            .value =
                                [&model = symptom.model, by_row](FaultSite& site, int other) {
                                  const Sample& at = model.sample();
                                  return at.evidence->input(site.node->input, at.index, by_row ? other : at.row,
                                                            by_row ? at.col : other, site.k);
                                }};
    add_if_solved(symptom, list, kind_of_misplaced(list, group, FaultKind::lane_order),
                  fmt::format("a {0} takes {1} from another {0}", noun, group_text(list, group)), unknowns,
                  [](int lane, int other) { return fmt::format("{} from {}", lane, other); });
  }
}

void add_sums_of_other_lanes(Symptom& symptom, FaultList& list, const SumLine& sum) {
  const Contract& contract = symptom.evidence.contract;
  if (contract.lanes() == 1) return;
  const int cols = contract.cols;
  const Unknowns unknowns{.nodes = {sum.value},
                          .key = [=](const Sample& sample) { return sample.row * cols + sample.col; },
                          .greatest = contract.lanes() - 1,
                          .value =
                              [&model = symptom.model, sum, cols](FaultSite& site, int lane) {
                                return sum.held(site.right() + sum.before(model, lane / cols, lane % cols));
                              }};
  add_if_solved(symptom, list, FaultKind::stale_accumulator,
                "sums start from one that the case before left in another lane", unknowns, [=](int lane, int other) {
                  return fmt::format("({}, {}) from ({}, {})", lane / cols, lane % cols, other / cols, other % cols);
                });
}

// Of a shift, which a decoder turns into selects, and of a table.
void add_other_values(Symptom& symptom, FaultList& list, NodeId id) {
  const Node& node = list.formula[id];
  const bool is_shift = is_a(node, OpKind::input) && list.role(id, FaultKind::unknown) == FaultKind::shift;
  const Range& values = node.span.range;
  if ((!is_shift && !is_a(node, OpKind::lookup)) || node.axes.k || values.constant()) return;
  const Range options = is_shift ? Range{std::min<Wide>(values.min, 0) - 1, std::max<Wide>(values.max, 0) * 2 + 2}
                                 : Format::narrowest_for(values).range();
  if (!Range{-most_options, most_options}.contains(options)) return;
  const Unknowns unknowns{
      .nodes = {id},
      .key = [&model = symptom.model, key = is_shift ? id : node.operands[0]](
                 const Sample& sample) { return static_cast<int>(model.right(sample, key).front()); },
      .least = static_cast<int>(options.min),
      .greatest = static_cast<int>(options.max),
      .value = [](FaultSite&, int option) { return option; }};
  if (is_shift) {
    add_if_solved(symptom, list, FaultKind::shift, fmt::format("some values of {} act as others", list.name(id)),
                  unknowns, [](int value, int other) { return fmt::format("{} as {}", value, other); });
  } else {
    add_if_solved(symptom, list, FaultKind::unknown, fmt::format("{} has other entries", list.text(id)), unknowns,
                  [](int entry, int value) { return fmt::format("entry {} is {}", entry, value); });
  }
}

}  // namespace

void add_place_faults(Symptom& symptom, FaultList& list) {
  add_mixed_up_inputs(symptom.model, list);
  // Such a fault allows anything at the ends of a run, so it explains nothing if only those are wrong.
  const auto has_neighbours = [&](const Sample* sample) {
    return sample->index > 0 && sample->index + farthest_case < symptom.evidence.cases.size();
  };
  if (std::ranges::none_of(symptom.wrong, has_neighbours)) return;
  add_inputs_of_other_cases(symptom.model, list);
  add_uses_from_other_cases(symptom.model, list);
  add_late_operands(symptom.model, list);
  for (const SumLine& sum : sum_lines(symptom, list)) {
    add_stale_sums(symptom, list, sum);
    add_last_term_before(symptom, list, sum);
  }
}

void add_solved_faults(Symptom& symptom, FaultList& list) {
  add_inputs_of_other_lanes(symptom, list, Axis::row);
  add_inputs_of_other_lanes(symptom, list, Axis::col);
  for (const SumLine& sum : sum_lines(symptom, list)) add_sums_of_other_lanes(symptom, list, sum);
  for (const NodeId id : list.nodes) add_other_values(symptom, list, id);
}

std::optional<Hypothesis> crossed_lanes(const Evidence& evidence, const Line& line) {
  const std::size_t width = evidence.contract.width(line.axes);
  const std::size_t cols = line.axes.col ? evidence.contract.cols : 1;
  const auto by_lane = [width](std::size_t position) { return position % width; };
  const std::vector<std::uint64_t> got = digests(evidence.observed[line.result], width, by_lane);
  const std::vector<std::uint64_t> wanted = digests(evidence.expected[line.result], width, by_lane);
  std::map<std::uint64_t, std::size_t> lanes;
  for (std::size_t lane = 0; lane < width; ++lane) lanes.try_emplace(wanted[lane], lane);
  std::vector<std::size_t> sources;
  for (std::size_t lane = 0; lane < width; ++lane) {
    const auto source = lanes.find(got[lane]);
    if (source == lanes.end()) return std::nullopt;
    sources.push_back(got[lane] == wanted[lane] ? lane : source->second);
  }
  const auto first = static_cast<std::size_t>(std::ranges::mismatch(got, wanted).in1 - got.begin());
  if (first == width) return std::nullopt;
  const auto predicts = [sources, width, &line](const Sample& sample) {
    const Evidence& gathered = *sample.evidence;
    const std::size_t lane = gathered.contract.position(line.axes, sample.row, sample.col);
    return sample.got(line) == gathered.expected[line.result][sample.index * width + sources[lane]];
  };
  return Hypothesis{
      .kind = FaultKind::lane_order,
      .says = fmt::format("The values of '{}' are right, but come out in other lanes: row {}, column {} "
                          "has that of row {}, column {}",
                          line.name, first / cols, first % cols, sources[first] / cols, sources[first] % cols),
      .predicts = predicts};
}

}  // namespace bitexact
