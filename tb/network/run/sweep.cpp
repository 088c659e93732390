#include "tb/network/run/sweep.hpp"

#include <deque>
#include <set>

#include "tb/dut/elaborate.hpp"
#include "tb/network/widths.hpp"

namespace bitexact {
namespace {

constexpr std::size_t most_points = 256;

bool is_contract_key(const std::string& name) {
  return key_named(name) || name == "rows" || name == "cols" || name == "out";
}

Design design_at(const fs::path& path, Overrides overrides, const PointSettings& settings, bool built_in) {
  for (const std::string& setting : settings) {
    const std::string name = setting.substr(0, setting.find('='));
    (is_contract_key(name) ? overrides.contract : overrides.parameters).push_back(setting);
  }
  const Design design = load_design(path, built_in ? engine_overrides(overrides) : overrides);
  // A contract that promises no overflow does not say what a narrow accumulator gives. Plain adders wrap.
  const bool unsaid = design.contract[Key::acc_overflow].choices.front() == static_cast<int>(AccOverflow::never);
  return design.contract.multiplies && unsaid ? with_contract(design, {"acc_overflow=wrap"}) : design;
}

// What one input came to at one point.
struct PointResult {
  EndToEnd carried;
  std::string obstacle;
  BITEXACT_MEMBERS(carried, obstacle)
};
using PointResults = std::vector<PointResult>;

class Sweeper {
 public:
  Sweeper(NetworkInputs& inputs, DesignSweep& sweep, const NetworkOptions& options)
      : inputs_(inputs), sweep_(sweep), options_(options) {
    for (const SweepPoint& point : sweep.points) setups_.emplace_back(point.design, options.built_in);
  }

  void run() && {
    add(0, work(0));
    inputs_.check_labels(sweep_.points.front().result);
    inputs_.for_the_rest<PointResults>(options_.run.jobs, std::bind_front(&Sweeper::work, this),
                                       std::bind_front(&Sweeper::add, this));
    for (SweepPoint& point : sweep_.points) point.result.score(inputs_.labels);
  }

 private:
  // What the RTL gives if it meets its contract.
  static Tensor play(const Lowering& lowering, const LayerSetup& setup, SweepPoint& point) {
    const Layer& layer = lowering.layer();
    const Contract& contract = setup.design.contract;
    point.acc_bits = std::max(point.acc_bits, contract[Key::acc].format.bits);
    point.multiplier_bits = std::max(point.multiplier_bits, contract[Key::multiplier].format.bits);
    std::optional<LayerReference> reference;  // Only a conversion block needs it.
    if (!contract.multiplies) reference.emplace(lowering);
    const Fit fit =
        fit_layer(lowering, reference ? reference->runtime_sum_range : Range{}, contract, observed_in(setup.design));
    if (point.obstacle.empty() && !fit.obstacles.empty()) point.obstacle = layer.name + ": " + fit.obstacles.front();
    if (!fit.runs()) return layer.y;
    Tiling tiling(lowering, contract, fit, reference ? reference->runtime_sums : std::span<const std::int64_t>());
    return promised_output(lowering, contract, fit, tiling);
  }

  // One input through every point, so that the runtime's own run of it is made once.
  PointResults work(std::size_t input) {
    PointResults results;
    for (std::size_t at = 0; at < sweep_.points.size(); ++at) {
      SweepPoint& point = sweep_.points[at];
      EndToEnd carried{.layers = std::vector<Drift>(inputs_.layer_count())};
      const auto compute = [&](std::size_t index, const Layer& layer, const Tensor& own) {
        const Lowering lowering(layer);
        Tensor output = play(lowering, setups_[at].of(lowering, index), point);
        carried.layers[index].add(output, own);
        return output;
      };
      carried.add(inputs_.carry(input, Oracle::not_needed, compute).value());
      results.push_back({.carried = carried, .obstacle = point.obstacle});
      if (input == 0) options_.progress(fmt::format("sweep, point {} of {}", at + 1, sweep_.points.size()), {});
    }
    return results;
  }

  bool add(std::size_t input, const PointResults& results) {
    for (std::size_t at = 0; at < sweep_.points.size(); ++at) {
      SweepPoint& point = sweep_.points[at];
      point.result.add(results[at].carried);
      if (point.obstacle.empty()) point.obstacle = results[at].obstacle;
    }
    if (sweep_.keep == Keep::top1 && sweep_.points.front().result.answers.empty())
      throw InputError(Place{"--keep top1"}, "no output of the model is a vector of scores", "leave it out");
    options_.progress(fmt::format("sweep, input {} of {}", input + 1, inputs_.size()),
                      static_cast<double>(input + 1) / static_cast<double>(inputs_.size()));
    return true;
  }

  NetworkInputs& inputs_;
  DesignSweep& sweep_;
  const NetworkOptions& options_;
  std::deque<LayerSetups> setups_;  // One for each point.
};

}  // namespace

bool DesignSweep::holds(const SweepPoint& point) const {
  if (!point.obstacle.empty() || point.result.finals.outputs == 0) return false;
  return (keep == Keep::top1 ? point.result.top1_changed : point.result.finals.changed) == 0;
}

const SweepPoint& DesignSweep::chosen() const {
  return *std::ranges::min_element(points, {}, [&](const SweepPoint& point) {
    const EndToEnd& result = point.result;
    const std::uint64_t lost = keep == Keep::top1 ? result.top1_changed : result.finals.changed;
    return std::tuple{!point.obstacle.empty(), lost, point.acc_bits, point.multiplier_bits, result.finals.changed};
  });
}

std::vector<PointSettings> grid_points(const std::vector<std::string>& axes) {
  std::vector<PointSettings> points{{}};
  std::set<std::string> names;
  for (const std::string& axis : axes) {
    const std::size_t equals = axis.find('=');
    const std::string name(trim(axis.substr(0, equals)));
    const std::vector<std::string> values = split(equals == std::string::npos ? "" : axis.substr(equals + 1), ", ");
    if (name.empty() || values.empty())
      throw InputError({"--vary " + axis}, "there is no list of values", "write it as in --vary AccWidth=18,20,22");
    if (!names.insert(name).second)
      throw InputError({"--vary " + axis}, name + " is varied twice", "give all its values in one list");
    if (points.size() * values.size() > most_points)
      throw InputError({"--vary " + axis}, fmt::format("that makes more than {} points", most_points),
                       "give fewer values");
    std::vector<PointSettings> longer;
    for (const PointSettings& point : points) {
      for (const std::string& value : values) {
        longer.push_back(point);
        if (value != "default") longer.back().push_back(fmt::format("{}={}", name, value));
      }
    }
    points = std::move(longer);
  }
  return points;
}

std::vector<PointSettings> default_points(NetworkInputs& inputs) {
  constexpr int accumulators = 5;
  constexpr int step = 2;
  constexpr int narrowest = 8;
  int bits = narrowest + step * (accumulators - 1);  // Grows to what the channels that are not constant need.
  inputs.carry(0, Oracle::not_needed, [&](std::size_t, const Layer& layer, const Tensor& own) {
    const LayerWidth width{Lowering(layer)};
    if (width.live) bits = std::max(bits, width.live->sums.signed_bits());
    return own;
  });
  std::vector<PointSettings> points{{}};
  for (int count = 0; count < accumulators; ++count)
    points.push_back({fmt::format("AccWidth={}", bits - step * count)});
  for (const int width : {24, 16, 12, 10}) points.push_back({fmt::format("MultiplierWidth={}", width)});
  for (const char* rounding : {"half_up", "floor"}) points.push_back({fmt::format("rounding={}", rounding)});
  return points;
}

DesignSweep sweep_designs(NetworkInputs& inputs, const fs::path& design_file, const Overrides& given,
                          const std::vector<PointSettings>& points, Keep keep, const NetworkOptions& options) {
  DesignSweep sweep{.keep = keep};
  for (const PointSettings& settings : points)
    sweep.points.push_back({.settings = settings, .design = design_at(design_file, given, settings, options.built_in)});
  Sweeper(inputs, sweep, options).run();
  return sweep;
}

}  // namespace bitexact
