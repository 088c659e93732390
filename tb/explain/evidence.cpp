#include "tb/explain/evidence.hpp"

#include "tb/check/reference.hpp"
#include "tb/explain/probes.hpp"

namespace bitexact {
namespace {

constexpr std::size_t most_wrong_samples = 1500, most_right_samples = 4000;
// Samples of more than a few terms share an allowance, one for each sort of sample.
constexpr int few_terms = 32, most_sampled_terms = 100'000;
constexpr std::uint8_t in_raw_stage = 1, in_output_stage = 2;

}  // namespace

Wide Sample::input(InputId id, std::size_t k) const { return evidence->input(id, index, row, col, k); }
Wide Sample::got(const Line& line) const { return evidence->value(evidence->observed, line, index, row, col); }
Wide Sample::wanted(const Line& line) const { return evidence->value(evidence->expected, line, index, row, col); }

std::unique_ptr<Evidence> Evidence::gather(const Design& design, const ModelInterface& model,
                                           const std::vector<Case>& failing, std::uint64_t seed) {
  Segment segment{.cases = revealing_cases(design, failing, seed)};
  Player player(design, model);
  player.bench.power_up(power_up_zeros);
  if (player.play(segment, false).fault) return nullptr;
  return of_results(design, std::move(segment.cases), player.observed, seed);
}

std::unique_ptr<Evidence> Evidence::of_results(const Design& design, std::vector<Case> cases, const Results& observed,
                                               std::uint64_t seed) {
  auto evidence = std::make_unique<Evidence>(design);
  Batch batch(design.contract, host_for(design));
  for (const Case& tile : cases) batch.push_back(tile);
  Checker checker;
  checker.compare(batch, observed, evidence->tally);
  checker.expect_saturated();
  evidence->cases = std::move(cases);
  evidence->observed = observed;
  evidence->expected = checker.expected();
  Random random(seed, 0x5a3e);
  evidence->take_samples(unsettled_cases(batch), random);
  return evidence;
}

std::unique_ptr<Evidence> Evidence::of_one_value(const Design& design, std::vector<Case> cases, const Player& player,
                                                 const Mismatch& mismatch) {
  auto evidence = std::make_unique<Evidence>(design);
  evidence->cases = std::move(cases);
  evidence->observed = player.observed;
  evidence->expected = player.checker.expected();
  evidence->add_sample(evidence->position(mismatch.index, mismatch.row * design.contract.cols + mismatch.col),
                       mismatch.is_raw_stage ? in_raw_stage : in_output_stage);
  return evidence;
}

Wide Evidence::input(InputId id, std::size_t index, int row, int col, std::size_t k) const {
  return cases[index].get(contract, id, contract.position(contract.axes(id), row, col, k));
}

Wide Evidence::value(const Results& results, const Line& line, std::size_t index, int row, int col) const {
  return results[line.result][index * contract.width(line.axes) + contract.position(line.axes, row, col)];
}

std::vector<std::size_t> Evidence::wrong_positions(Result result) const {
  std::vector<std::size_t> positions;
  with_host(observed[result].host(), [&]<class T>() {
    const std::vector<T>& got = observed[result].as<T>();
    const std::vector<T>& wanted = expected[result].as<T>();
    for (std::size_t i = 0; i < got.size(); ++i) {
      if (got[i] != wanted[i]) positions.push_back(i);
    }
  });
  return positions;
}

// For each lane of each case. A line without some axis counts in the first lane along it.
std::vector<std::uint8_t> Evidence::wrong_stages() const {
  std::vector<std::uint8_t> stages(cases.size() * contract.lanes());
  for (const Line& line : contract.formula->lines) {
    if (!observed.has(line.result)) continue;
    const std::size_t width = contract.width(line.axes);
    const std::size_t cols = line.axes.col ? contract.cols : 1;
    for (const std::size_t i : wrong_positions(line.result)) {
      const auto lane = static_cast<int>(i % width / cols * contract.cols + i % cols);
      stages[position(i / width, lane)] |= line.is_raw_stage ? in_raw_stage : in_output_stage;
    }
  }
  return stages;
}

// Lanes that are ever wrong have right samples of their own, however few of the lanes they are.
void Evidence::take_samples(const std::vector<bool>& unsettled, Random& random) {
  enum Sort { wrong, right_in_wrong_lane, right_in_right_lane };
  const std::vector<std::uint8_t> stages = wrong_stages();
  const std::size_t lanes = contract.lanes();
  std::vector<bool> is_wrong_lane(lanes);
  for (std::size_t i = 0; i < stages.size(); ++i) is_wrong_lane[i % lanes] = is_wrong_lane[i % lanes] || stages[i] != 0;
  std::array<std::vector<std::size_t>, 3> sorts;
  for (std::size_t i = 0; i < stages.size(); ++i) {
    if (!unsettled.empty() && unsettled[i / lanes]) continue;
    const Sort if_right = is_wrong_lane[i % lanes] ? right_in_wrong_lane : right_in_right_lane;
    sorts.at(stages[i] != 0 ? wrong : if_right).push_back(i);
  }
  for (const Sort sort : {wrong, right_in_wrong_lane, right_in_right_lane}) {
    // Mixed, so that a hypothesis that does not fit meets its counterexample early.
    std::vector<std::size_t>& positions = sorts.at(sort);
    shuffle(positions, random);
    const bool is_main = sort == right_in_wrong_lane || sorts[wrong].empty();
    positions.resize(std::min(positions.size(), is_main ? most_right_samples : most_wrong_samples));
    int terms_left = most_sampled_terms;
    for (const std::size_t i : positions) {
      const int terms = cases[i / lanes].terms();
      if (terms > few_terms && terms_left <= 0) continue;
      terms_left -= terms > few_terms ? terms : 0;
      add_sample(i, stages[i]);
    }
  }
}

void Evidence::add_sample(std::size_t at, std::uint8_t stages) {
  const std::size_t index = at / contract.lanes();
  const auto lane = static_cast<int>(at % contract.lanes());
  Sample& sample = samples.emplace_back(Sample{.index = index,
                                               .row = lane / contract.cols,
                                               .col = lane % contract.cols,
                                               .tile = &cases[index],
                                               .evidence = this,
                                               .wrong_raw = (stages & in_raw_stage) != 0,
                                               .wrong_output = (stages & in_output_stage) != 0});
  if (!contract.is_standard()) return;
  if (contract.multiplies) sample.operands = operands(index, sample.row, sample.col);
  if (contract.out) sample.how = conversion_of(contract, *sample.tile, sample.col);
  for (const Result result : all_results) {
    if (observed.has(result)) sample.seen.at(static_cast<int>(result)) = observed[result][at];
  }
  sample.sum = expected[Result::raw][at];
  sample.acc = sample.observed(Result::raw).value_or(sample.sum);
}

Operands Evidence::operands(std::size_t index, int row, int col) const {
  const Case& tile = cases[index];
  Operands lane{.x_zero = static_cast<Int128>(tile.at(Key::x_zero, col)),
                .w_zero = static_cast<Int128>(tile.at(Key::w_zero, col)),
                .bias = tile.at(Key::bias, col)};
  for (int k = 0, terms = tile.terms(); k < terms; ++k) {
    lane.x.push_back(tile.x[k * contract.rows + row]);
    lane.w.push_back(tile.w[k * contract.cols + col]);
  }
  return lane;
}

bool Evidence::shows(const Sample& sample, Result result, const Wide& value) const {
  const std::optional<Wide>& seen = sample.observed(result);
  return !seen || port_shows(*design.binding.find(result), *seen, value);
}

bool Evidence::shows(const Sample& sample, const Converted<>& converted) const {
  return shows(sample, Result::out, converted.out) && shows(sample, Result::pre_clip, converted.pre_clip) &&
         shows(sample, Result::saturated, converted.saturated() ? 1 : 0);
}

bool Evidence::shows_sum(const Sample& sample, const Wide& sum) const {
  return sees_raw() ? shows(sample, Result::raw, sum) : shows(sample, convert(sum, sample.how));
}

}  // namespace bitexact
