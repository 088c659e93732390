// The cases are played twice: first for their results and the cycles in which those come, and then with the last
// cycles of all signals kept in a ring. A case's window is the time that it can have spent in the design. Whatever
// holds a landmark's value in the first case's window is a candidate, and each later case strikes out those that do
// not hold its value, so that time and memory do not grow with the number of cases. A narrow or a resting signal could
// survive by chance. So each window is also searched for the value of a distant case, which it should not have.
#include "tb/suspects/matching.hpp"

#include <set>

#include "tb/check/reference.hpp"
#include "tb/formula/operator.hpp"
#include "tb/support/files.hpp"
#include "tb/suspects/specimens.hpp"

namespace bitexact {
namespace {

constexpr std::size_t most_ring_bytes = 128 * mebibyte, longest_window = 2048;
constexpr std::size_t most_substituted_nodes = 1'500'000;
constexpr int least_distinct_cases = 5, longest_lead = 64;

int zeros_below(Uint128 bits) {
  const auto low = static_cast<std::uint64_t>(bits);
  if (low != 0) return std::countr_zero(low);
  return bits == 0 ? 0 : 64 + std::countr_zero(static_cast<std::uint64_t>(bits >> 64));
}

Int128 number_in(Uint128 bits, int width, bool is_signed) {
  const Uint128 sign = is_signed ? Uint128{1} << (width - 1) : 0;
  return static_cast<Int128>((bits ^ sign) - sign);
}

// Notes the cycle in which each case's result is complete.
class ResultTimer : public Watcher {
 public:
  ResultTimer(const Design& design, const ModelInterface& model, std::size_t cases, Result result)
      : ends(cases), model_(model) {
    const Field* field = design.binding.find(result);
    const auto& outputs = design.binding.outputs;
    while (std::ranges::count(outputs[output_].fields, field->name, &Field::name) == 0) ++output_;
    beats_ = beats_per_case(design.contract, outputs[output_], 1);
    delay_ = field->longest_delay();
  }

  void tick() override { model_.tick(); }
  void cycle(std::span<const std::int64_t> beats, std::uint32_t) override {
    if (beats[output_] >= 0) ends.at(beats[output_] / beats_) = now_ + delay_;
    ++now_;
  }

  std::vector<std::size_t> ends;

 private:
  const ModelInterface& model_;
  std::size_t output_ = 0, beats_ = 1, delay_ = 0, now_ = 0;
};

struct Specimen {
  LaneValues values;
  std::vector<std::optional<Int128>> landmarks;
  Wide observed;
  std::size_t end = 0, window = 0;
};

struct Candidate {
  std::size_t landmark = 0;
  bool is_wrong = false;  // It is to be one of Matches::wrong.
  bool is_signed = false;
  int places = 0;
  int cases = 0;
  int distinct_cases = 0;                   // In which the value of the distant case was not there too.
  std::uint64_t leads = ~std::uint64_t{0};  // A bit for each count of cycles before the result.
};

class Sieve : public Watcher {
 public:
  Sieve(const Design& design, const FlatDesign& flat, const ModelInterface& model, const Mismatch& lane)
      : formula_(*design.contract.formula),
        model_(model),
        reader_(flat, model),
        result_(formula_.find(lane.result)->node),
        result_bits_(design.binding.find(lane.result)->width),
        cone_(formula_.cone({result_})),
        landmarks_(landmarks_of(formula_, cone_)) {
    for (std::size_t i = 0; i < landmarks_.size(); ++i) {
      if (auto later = replaceable(landmarks_[i])) later_[i] = std::move(*later);
    }
  }

  void add_case(const Batch& batch, std::size_t index, const Mismatch& lane, Wide observed, std::size_t end,
                std::size_t window) {
    Specimen specimen{.values = LaneValues(batch, index, lane.row, lane.col, cone_),
                      .observed = std::move(observed),
                      .end = end,
                      .window = window};
    for (const Landmark& landmark : landmarks_)
      specimen.landmarks.push_back(landmark.value_in(formula_, specimen.values));
    specimens_.push_back(std::move(specimen));
  }

  // After the power-up.
  void watch(const std::vector<Slice>& slices) {
    for (const Slice& slice : slices) {
      if (reader_.watch(slice.variable)) survivors_.push_back({slice, {}});
    }
    const std::size_t longest = std::ranges::max(specimens_, {}, &Specimen::window).window;
    ring_.resize(std::min({longest, longest_window, most_ring_bytes / (reader_.frame_bytes() + 1) + 1}));
  }

  void tick() override { model_.tick(); }
  void cycle(std::span<const std::int64_t>, std::uint32_t) override {
    reader_.capture(ring_[now_ % ring_.size()]);
    for (; next_ < specimens_.size() && specimens_[next_].end <= now_; ++next_) sift();
    ++now_;
  }

  void report(Matches& matches) const {
    if (next_ < specimens_.size()) return;
    for (const auto& [slice, candidates] : survivors_) {
      for (const Candidate& one : candidates) {
        if (one.distinct_cases < std::max(least_distinct_cases, one.cases / 4)) continue;
        Match match{
            .slice = slice, .landmark = landmarks_[one.landmark], .is_signed = one.is_signed, .places = one.places};
        if (one.leads != 0) match.lead = std::countr_zero(one.leads);
        (one.is_wrong ? matches.wrong : matches.right).push_back(match);
      }
    }
    const auto order = [](const Match& match) {
      const Landmark& landmark = match.landmark;
      return std::tuple(landmark.node, landmark.form == Landmark::Form::value, landmark.first + landmark.count);
    };
    std::ranges::stable_sort(matches.right, {}, order);
  }

 private:
  // The nodes to compute again if the landmark has another value. Nothing if that would mean going through the terms.
  [[nodiscard]] std::optional<std::vector<NodeId>> replaceable(const Landmark& landmark) const {
    if (landmark.form != Landmark::Form::value) return std::nullopt;
    std::set<NodeId> changed{landmark.node};
    for (const NodeId id : cone_) {
      const Node& node = formula_[id];
      if (std::ranges::none_of(node.operands, [&](NodeId operand) { return changed.contains(operand); })) continue;
      if (node.axes.k || node.op->signature.reduces) return std::nullopt;
      // A line stands for the node that it names.
      if (is_a(node, OpKind::line) && node.operands[0] == landmark.node) return std::nullopt;
      changed.insert(id);
    }
    return std::vector(std::next(changed.begin()), changed.end());
  }

  void sift() {
    Specimen& own = specimens_[next_];
    Specimen& distant = specimens_[(next_ + specimens_.size() / 2) % specimens_.size()];
    const std::size_t cycles = std::min({own.window, ring_.size(), now_ + 1});
    for (auto& [slice, candidates] : survivors_) {
      window_.clear();
      for (std::size_t age = 0; age < cycles; ++age)
        window_.push_back(reader_.read(ring_[(now_ - age) % ring_.size()], slice));
      if (next_ == 0) candidates = first_candidates(slice);
      std::erase_if(candidates, [&, bits = slice.bits](Candidate& one) {
        if (!one.is_wrong && !own.landmarks[one.landmark]) return false;
        const std::optional<std::uint64_t> leads = search(one, bits, own);
        if (!leads || !follows_all_beats(one, bits, own)) return true;
        one.leads &= *leads;
        ++one.cases;
        if ((one.is_wrong || distant.landmarks[one.landmark]) && !search(one, bits, distant)) ++one.distinct_cases;
        return false;
      });
    }
    std::erase_if(survivors_, [](const auto& survivor) { return survivor.second.empty(); });
  }

  // A value is looked up by its odd part, so that it is found wherever the design keeps its point.
  std::vector<Candidate> first_candidates(const Slice& slice) {
    if (by_odd_part_.empty()) {
      for (std::size_t i = 0; i < landmarks_.size(); ++i) {
        if (const auto value = specimens_[0].landmarks[i]) by_odd_part_.emplace(*value >> zeros_below(*value), i);
      }
    }
    std::vector<Candidate> candidates;
    for (const bool is_signed : {true, false}) {
      std::set<std::pair<std::size_t, int>> found;
      for (std::size_t age = 0; age < window_.size(); ++age) {
        if (age > 0 && window_[age] == window_[age - 1]) continue;
        const Int128 value = number_in(window_[age], slice.bits, is_signed);
        const auto [first, last] = by_odd_part_.equal_range(value >> zeros_below(value));
        for (auto entry = first; entry != last; ++entry) {
          const int places = zeros_below(value) - zeros_below(specimens_[0].landmarks[entry->second].value_or(0));
          if (places >= 0) found.emplace(entry->second, places);
        }
      }
      for (const auto& [landmark, places] : found)
        candidates.push_back({.landmark = landmark, .is_signed = is_signed, .places = places});
      for (const auto& [landmark, later] : later_) {
        if (!later.empty() && substituted_ > most_substituted_nodes) continue;
        candidates.push_back({.landmark = landmark, .is_wrong = true, .is_signed = is_signed});
      }
    }
    return candidates;
  }

  // If the window has the candidate's value for that case: a bit for each of the last cycles that has.
  std::optional<std::uint64_t> search(const Candidate& one, int bits, Specimen& specimen) {
    std::optional<std::uint64_t> leads;
    bool fits = false;
    for (std::size_t age = 0; age < window_.size() && !(leads && age >= longest_lead); ++age) {
      if (age == 0 || window_[age] != window_[age - 1])
        fits = has_value(one, number_in(window_[age], bits, one.is_signed), specimen);
      if (fits) leads = leads.value_or(0) | (age < longest_lead ? std::uint64_t{1} << age : 0);
    }
    return leads;
  }

  // Where the terms come in several beats, a signal that has the term or the running sum of one beat has those of the
  // others too. Otherwise it may be wrong in just the beats that are not marked.
  [[nodiscard]] bool follows_all_beats(const Candidate& one, int bits, const Specimen& specimen) const {
    Landmark other = landmarks_[one.landmark];
    if (one.is_wrong || !other.is_of_some_terms() || formula_.has_history()) return true;
    const auto step = static_cast<std::size_t>(formula_.contract.terms_per_beat);
    const bool is_term = other.form == Landmark::Form::term;
    const bool is_running_sum = other.first == 0 && (other.count > step || other.addend);
    if (!is_term && !is_running_sum) return true;
    const std::size_t terms = specimen.values[is_term ? other.node : formula_[other.node].operands[0]].size();
    std::size_t& moving = is_term ? other.first : other.count;
    for (moving = is_term ? moving % step : moving; moving < terms; moving += step) {
      const std::optional<Int128> value = other.value_in(formula_, specimen.values);
      const auto is_it = [&](Uint128 held) { return number_in(held, bits, one.is_signed) >> one.places == value; };
      if (std::ranges::none_of(window_, is_it)) return false;
    }
    return true;
  }

  bool has_value(const Candidate& one, Int128 value, Specimen& specimen) {
    if (!one.is_wrong) return value >> one.places == specimen.landmarks[one.landmark];
    const std::vector<NodeId>& later = later_.at(one.landmark);
    if (later.empty()) return value == static_cast<Int128>(specimen.observed);
    substituted_ += later.size();
    const std::optional<Wide> result = specimen.values.result_with(landmarks_[one.landmark].node, value, later);
    return result && (*result == specimen.observed || trailing_zeros(*result - specimen.observed) >= result_bits_);
  }

  const Formula& formula_;
  const ModelInterface& model_;
  SignalReader reader_;
  NodeId result_;
  int result_bits_;
  std::vector<NodeId> cone_;
  std::vector<Landmark> landmarks_;
  std::map<std::size_t, std::vector<NodeId>> later_;  // By landmark.
  std::vector<Specimen> specimens_;
  std::multimap<Int128, std::size_t> by_odd_part_;
  std::vector<std::pair<Slice, std::vector<Candidate>>> survivors_;
  std::vector<SignalReader::Frame> ring_;
  std::vector<Uint128> window_;  // Of one slice, the latest first.
  std::size_t now_ = 0, next_ = 0, substituted_ = 0;
};

// A signal that is right for one node, or a part of it, explains a wrong result too if the design goes on as if it were
// a later one. The fault then lies after it. But an accumulator that starts from an input is not right for all that.
void drop_right_ones(const Formula& formula, Matches& matches) {
  std::multimap<std::pair<int, int>, const Match*> right;
  for (const Match& match : matches.right) {
    if (!match.landmark.is_of_some_terms()) right.emplace(std::pair(match.slice.variable, match.slice.element), &match);
  }
  std::erase_if(matches.wrong, [&](const Match& match) {
    const Slice& part = match.slice;
    const bool follows_sum = std::ranges::any_of(formula.cone({match.landmark.node}),
                                                 [&](NodeId id) { return formula[id].op->signature.reduces; });
    const auto [first, last] = right.equal_range({part.variable, part.element});
    return std::any_of(first, last, [&](const auto& entry) {
      const Slice& whole = entry.second->slice;
      return whole.low <= part.low && whole.low + whole.bits >= part.low + part.bits &&
             (!follows_sum || !is_a(formula[entry.second->landmark.node], OpKind::input));
    });
  });
}

// A value that has been limited already would also do for the node before the limit.
void keep_latest_nodes(std::vector<Match>& wrong) {
  std::map<Slice, NodeId> latest;
  for (const Match& match : wrong) latest[match.slice] = std::max(latest[match.slice], match.landmark.node);
  std::erase_if(wrong, [&](const Match& match) { return match.landmark.node < latest.at(match.slice); });
}

// The low bits of a number have its value as long as that is small. So a part of a variable counts only if it is a lane
// or has room for the landmark, and then only if no wider part says the same.
void drop_low_parts(const Contract& contract, const FlatDesign& flat, std::vector<Match>& matches) {
  std::erase_if(matches, [&](const Match& match) {
    const Variable& variable = flat.variables[match.slice.variable];
    const auto is_lane_of = [&](int lanes) { return match.slice.bits * lanes == variable.element_bits; };
    const bool is_lane = match.slice.bits == variable.lane_bits ||
                         std::ranges::any_of(std::array{1, contract.rows, contract.cols, contract.lanes()}, is_lane_of);
    return !is_lane && !match.has_room(*contract.formula);
  });
  const auto claim = [](const Match& match) {
    const auto& [node, form, first, count, addend] = match.landmark;
    return std::tuple(match.slice.variable, match.slice.element, match.slice.low, match.places, node, form, first,
                      count, addend);
  };
  std::map<decltype(claim(matches.front())), int> widest;
  for (const Match& match : matches) widest[claim(match)] = std::max(widest[claim(match)], match.slice.bits);
  std::erase_if(matches, [&](const Match& match) { return match.slice.bits < widest.at(claim(match)); });
}

// A lane that takes another lane's value finds it in that lane's signal, which is not wrong for that. It shows in
// that a second copy of the declaration matches too.
void drop_other_lanes(const Formula& formula, const FlatDesign& flat, Matches& matches) {
  std::map<std::tuple<Origin, NodeId, int>, std::set<Slice>> copies;
  const auto claim = [&](const Match& match) {
    return std::tuple(flat.variables[match.slice.variable].origin, match.landmark.node, match.slice.bits);
  };
  for (const auto* list : {&matches.right, &matches.wrong}) {
    for (const Match& match : *list) {
      if (match.landmark.form == Landmark::Form::value) copies[claim(match)].insert(match.slice);
    }
  }
  std::erase_if(matches.wrong, [&](const Match& match) {
    return formula.contract.width(formula[match.landmark.node].axes) > 1 && copies.at(claim(match)).size() > 1;
  });
}

}  // namespace

bool Match::has_room(const Formula& formula) const {
  return slice.bits > places && Format{slice.bits - places, is_signed}.range().contains(landmark.range(formula));
}

Matches match_signals(const Design& design, const FlatDesign& flat, const ModelInterface& model, const Scenario& cases,
                      const Mismatch& lane, const std::vector<Distance>& distances) {
  const Contract& contract = design.contract;
  const Segment& segment = cases.segments.at(0);
  Player player(design, model);
  ResultTimer timer(design, model, segment.cases.size(), lane.result);
  player.bench.watcher = &timer;
  player.bench.power_up(cases.power_up);
  if (player.play(segment, false).fault) return {};

  Matches matches;
  Sieve sieve(design, flat, model, lane);
  const std::vector<bool> unsettled = unsettled_cases(player.batch);
  const std::size_t history = contract.formula->has_history() ? contract.max_terms() : 1;
  for (std::size_t index = 0; index < segment.cases.size(); ++index) {
    if (!unsettled.empty() && unsettled[index]) continue;
    const std::size_t at = position_of(contract, lane, index);
    const std::size_t end = timer.ends[index];
    const Wide observed = player.observed[lane.result][at];
    // No case takes longer than the first did, once the one before it is out.
    const std::size_t since = index < history ? 0 : std::min(end, timer.ends[index - history]);
    const std::size_t window = end - since + (index < history ? 0 : timer.ends[0]) + 1;
    sieve.add_case(player.batch, index, lane, observed, end, window);
    ++matches.cases;
    matches.wrong_cases += observed == player.checker.expected()[lane.result][at] ? 0 : 1;
  }
  if (matches.wrong_cases == 0) return {};

  std::vector<Slice> slices = slices_of(flat, {contract.rows, contract.cols, contract.lanes()});
  std::erase_if(slices, [&](const Slice& slice) { return distances[slice.variable] == unreached; });
  std::ranges::stable_sort(slices, {}, [&](const Slice& slice) { return distances[slice.variable]; });
  player.bench.watcher = &sieve;
  player.bench.power_up(cases.power_up);
  sieve.watch(slices);
  if (player.play(segment, false).fault) return {};
  sieve.report(matches);
  drop_right_ones(*contract.formula, matches);
  keep_latest_nodes(matches.wrong);
  drop_low_parts(contract, flat, matches.right);
  drop_low_parts(contract, flat, matches.wrong);
  drop_other_lanes(*contract.formula, flat, matches);
  // A sum has no point to move, so one that is shifted is as likely to be counted twice.
  if (lane.is_raw_stage) std::erase_if(matches.right, [](const Match& match) { return match.places > 0; });
  // The design may take one input for another, but the input itself is as it was given.
  std::erase_if(matches.wrong, [&](const Match& match) { return flat.variables[match.slice.variable].is_top_input; });
  return matches;
}

}  // namespace bitexact
