#include "tb/network/run/inputs.hpp"

namespace bitexact {

NetworkInputs::NetworkInputs(StartRuntime start)
    : start_(std::move(start)),
      runtime_(start_()),
      provenance_(runtime_->provenance()),
      layer_count_(runtime_->layer_count()) {}

std::optional<Ending> NetworkInputs::carry(std::size_t input, Oracle oracle, const ComputeLayer& compute) {
  if (!runtime_) runtime_ = start_();
  std::optional<Ending> ending = runtime_->carry(input, oracle, compute);
  if (!ending) runtime_.reset();
  return ending;
}

void NetworkInputs::check_labels(const EndToEnd& first) const {
  const bool batches_may_differ = size() > 1 && !provenance_.free_axes.value_or("").empty();
  first.check_labels(labels, batches_may_differ ? labels.size() : first.answers.size() * size());
}

}  // namespace bitexact
