#include "tb/export/network.hpp"

#include "tb/network/run/engine.hpp"
#include "tb/network/run/network_verdict.hpp"
#include "tb/network/widths.hpp"
#include "tb/run/stalls.hpp"

namespace bitexact {
namespace {

class NetworkExport {
 public:
  NetworkExport(Vectors& vectors, const Design& design, const RunOptions& options)
      : vectors_(vectors),
        design_(design),
        options_(options),
        random_(options.seed),
        batch_(design.contract, host_for(design)) {}

  void add(const Layer& layer) {
    const Lowering lowering(layer);
    const LayerReference reference(lowering);
    const Fit fit = fit_layer(lowering, reference.runtime_sum_range, design_.contract, observed_in(design_));
    if (!fit.obstacles.empty())
      note(fmt::format("{} {}: {}.", layer.name, fit.runs() ? "has only its sums" : "is left out",
                       fit.obstacles.front()));
    if (!fit.runs()) return;
    Tiling tiling(lowering, design_.contract, fit, reference.runtime_sums);
    const Tensor promised = promised_output(lowering, design_.contract, fit, tiling);
    for (std::int64_t index = layer.y.size(); index-- > 0;)
      unlike_runtime_ += promised[index] != layer.y[index] ? 1 : 0;

    const std::vector<std::size_t> starts = tiling.batch_starts();
    if (options_.cases && *options_.cases < starts.back()) {
      add_sample(tiling, starts.back(), *options_.cases);
      return;
    }
    for (std::size_t part = 0; part + 1 < starts.size(); ++part) {
      tiling.fill(batch_, starts[part], starts[part + 1]);
      add_batch(batch_);
    }
  }

  std::vector<std::string> notes(const Provenance& from) && {
    if (unlike_runtime_ > 0) {
      note(fmt::format(
          "the bench expects what the contract says, which for {} is not what {} gives; `bitexact model` says why.",
          counted(unlike_runtime_, "output"), from.runtime));
    }
    for (const UncheckedOperator& op : from.unchecked) {
      if (op.is_mac_layer()) note(fmt::format("{} is left out: {}.", op.name, op.reason));
    }
    return std::move(notes_);
  }

 private:
  void note(const std::string& text) {
    if (std::ranges::count(notes_, text) == 0) notes_.push_back(text);
  }

  void add_sample(Tiling& tiling, std::size_t tiles, std::size_t count) {
    Batch sample(design_.contract, batch_.host());
    for (std::size_t taken = 0; taken < count; ++taken) {
      const std::size_t tile = (2 * taken + 1) * tiles / (2 * count);
      tiling.fill(batch_, tile, tile + 1);
      sample.push_back(batch_[0]);
    }
    if (count > 0) add_batch(sample);
  }

  void add_batch(const Batch& batch) {
    const int stalls = options_.stalls.value_or(0);
    vectors_.add(batch, stalls == 0 ? Timing{} : steady_stalls(design_.binding, stalls, random_));
  }

  Vectors& vectors_;
  const Design& design_;
  const RunOptions& options_;
  Random random_;
  Batch batch_;
  std::uint64_t unlike_runtime_ = 0;
  std::vector<std::string> notes_;
};

void for_each_layer(const LayerFile& file, const std::function<void(const Layer&)>& take) {
  for (std::size_t input = 0; input < file.provenance().inputs.size(); ++input) {
    for (std::size_t index = 0; index < file.layer_count(); ++index) take(file.layer(input, index));
  }
}

}  // namespace

Design engine_for_all(const Design& engine, const LayerFile& file) {
  EngineNeeds needs;
  for_each_layer(file, [&](const Layer& layer) {
    const Lowering lowering(layer);
    needs.add(lowering, possible_sums(lowering));
  });
  return LayerSetups(engine, true).design_for(needs);
}

std::vector<std::string> add_network(Vectors& vectors, const Design& design, const LayerFile& file,
                                     const RunOptions& options) {
  const Provenance& from = file.provenance();
  if (file.layer_count() == 0) throw InputError(Place{from.model}, why_no_layers(from));
  NetworkExport network(vectors, design, options);
  for_each_layer(file, std::bind_front(&NetworkExport::add, &network));
  std::vector<std::string> notes = std::move(network).notes(from);
  if (vectors.cases == 0 && options.cases != 0)
    throw InputError({from.model}, "the design can take none of its layers", notes.at(0));
  return notes;
}

}  // namespace bitexact
