// Takes a model's inputs through its runtime from start to end, several at a time.
#pragma once

#include "tb/network/run/drift.hpp"
#include "tb/sim/workers.hpp"

namespace bitexact {

class NetworkInputs {
 public:
  // Starts the runtime, and so throws if the model or its inputs are wrong.
  explicit NetworkInputs(StartRuntime start);

  [[nodiscard]] const Provenance& provenance() const { return provenance_; }
  [[nodiscard]] std::size_t size() const { return provenance_.inputs.size(); }
  [[nodiscard]] std::size_t layer_count() const { return layer_count_; }

  // As Runtime::carry(), but it may be called again after an input was given up.
  std::optional<Ending> carry(std::size_t input, Oracle oracle, const ComputeLayer& compute);

  // Does `work` on every input but the first, in up to `jobs` processes, and hands the results to `done` here, in
  // order, until that gives false. The caller does the first input beforehand, so the workers inherit whatever it set
  // up.
  template <class Result>
  void for_the_rest(int jobs, const std::function<Result(std::size_t input)>& work,
                    const std::function<bool(std::size_t input, const Result&)>& done);

  // Throws InputError if the answers to the first input show already that the labels will not fit.
  void check_labels(const EndToEnd& first) const;

  std::vector<std::int64_t> labels;  // Of the answers, or none.

 private:
  StartRuntime start_;
  std::unique_ptr<Runtime> runtime_;  // None while it is not needed.
  Provenance provenance_;
  std::size_t layer_count_;
};

template <class Result>
void NetworkInputs::for_the_rest(int jobs, const std::function<Result(std::size_t)>& work,
                                 const std::function<bool(std::size_t, const Result&)>& done) {
  const int workers = static_cast<int>(std::min<std::size_t>(jobs, size() - 1));
  if (workers <= 1) {
    for (std::size_t input = 1; input < size(); ++input) {
      if (!done(input, work(input))) break;
    }
    return;
  }
  runtime_.reset();  // Each worker starts its own.
  const auto in_worker = [&](std::size_t job) -> std::optional<Result> {
    if (job + 1 < size()) return work(job + 1);
    runtime_.reset();
    return std::nullopt;
  };
  // The RTL runs in the workers' own children, so none of them can die in it.
  std::ignore =
      run_jobs(Jobs<Result>{.start = [&] { return in_worker; },
                            .done = [&](std::size_t job, const Result& result) { return done(job + 1, result); },
                            .workers = workers});
}

}  // namespace bitexact
