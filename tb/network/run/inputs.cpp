#include "tb/network/run/inputs.hpp"

#include "tb/sim/workers.hpp"

namespace bitexact {

ModelInputs::ModelInputs(StartRuntime start)
    : start_(std::move(start)),
      runtime_(start_()),
      provenance_(runtime_->provenance()),
      layer_count_(runtime_->layer_count()) {}

std::optional<Ending> ModelInputs::carry(std::size_t input, Oracle oracle, const ComputeLayer& compute) {
  if (!runtime_) runtime_ = start_();
  std::optional<Ending> ending = runtime_->carry(input, oracle, compute);
  if (!ending) runtime_.reset();
  return ending;
}

void ModelInputs::check_labels(const EndToEnd& first) const {
  const bool batches_may_differ = size() > 1 && !provenance_.free_axes.value_or("").empty();
  first.check_labels(labels, batches_may_differ ? labels.size() : first.answers.size() * size());
}

void ModelInputs::for_the_rest(int jobs, const std::function<Value(std::size_t)>& work,
                               const std::function<bool(std::size_t, const Value&)>& done) {
  const int workers = static_cast<int>(std::min<std::size_t>(jobs, size() - 1));
  if (workers <= 1) {
    for (std::size_t input = 1; input < size() && done(input, work(input));) ++input;
    return;
  }
  runtime_.reset();  // Each worker starts its own.
  const auto in_worker = [&](std::size_t job) {
    if (job + 1 < size()) return work(job + 1);
    runtime_.reset();
    return Value();
  };
  // The RTL runs in the workers' own children, so none of them can die in it.
  std::ignore = run_jobs({.start = [&] { return in_worker; },
                          .done = [&](std::size_t job, const Value& result) { return done(job + 1, result); },
                          .workers = workers});
}

}  // namespace bitexact
