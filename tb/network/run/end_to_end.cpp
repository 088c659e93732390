#include "tb/network/run/end_to_end.hpp"

namespace bitexact {
namespace {

// A later input replaces the run's failure only with a graver one.
enum class Gravity { none, difference, finding };

Gravity gravity_of(const NetworkResult& result) {
  if (result.record.finding) return Gravity::finding;
  return result.first_wrong ? Gravity::difference : Gravity::none;
}

// Of an input that came to its end.
struct EndFacts {
  Value run;                      // For Provenance::add_run().
  std::vector<std::string> keys;  // Of the final outputs.
  BITEXACT_MEMBERS(run, keys)
};

// What a worker sends of one input.
struct InputCounts {
  std::vector<LayerResult> layers;
  Tally tally;
  Activity activity;
  Profile profile;
  EndToEnd carried;
  Gravity gravity = Gravity::none;
  std::optional<EndFacts> facts;
  BITEXACT_MEMBERS(layers, tally, activity, profile, carried, gravity, facts)
};

class EndToEndRun {
 public:
  EndToEndRun(NetworkInputs& inputs, LayerChecker& checker, const fs::path& scratch, const ShowProgress& progress)
      : inputs_(inputs), checker_(checker), scratch_(scratch), progress_(progress) {}

  NetworkResult run() && {
    const auto [first, facts] = run_input(0, true);
    result_ = first;
    gravity_ = gravity_of(result_);
    if (add_facts(0, facts)) {
      inputs_.check_labels(result_.end_to_end.value());
      const int jobs = checker_.options.jobs;
      checker_.options.jobs = std::max(1, jobs / static_cast<int>(std::max<std::size_t>(1, inputs_.size() - 1)));
      inputs_.for_the_rest<InputCounts>(jobs, std::bind_front(&EndToEndRun::work, this),
                                        std::bind_front(&EndToEndRun::add, this));
    }
    if (ended_ == inputs_.size()) result_.end_to_end.value().score(inputs_.labels);
    if (failed_input_) take_failure(*failed_input_);
    return std::move(result_);
  }

 private:
  [[nodiscard]] fs::path final_file(std::size_t input, std::size_t output) const {
    return scratch_ / fmt::format("{}-{}.npy", input, output);
  }

  // Gives a result of this input alone, and what add_facts() takes.
  std::pair<NetworkResult, std::optional<EndFacts>> run_input(std::size_t input, bool shows_layers = false) {
    NetworkResult result{.provenance = inputs_.provenance()};
    EndToEnd& carried = result.end_to_end.emplace();
    carried.layers.resize(inputs_.layer_count());
    const auto compute = [&](std::size_t index, const Layer& layer, const Tensor& own) {
      checker_.progress = [&](double) {
        if (shows_layers)
          progress_(fmt::format("input 1 of {}, layer {} of {}", inputs_.size(), index + 1, inputs_.layer_count()), {});
      };
      std::optional<Tensor> output = checker_.check(layer, input, index, result);
      if (output) carried.layers[index].add(*output, own);
      return output;
    };
    const std::optional<Ending> ending = inputs_.carry(input, Oracle::needed, compute);
    if (!ending) return {std::move(result), std::nullopt};
    carried.add(*ending);
    std::vector<std::string> keys;
    for (const FinalOutput& final : ending->finals) {
      write_file(final_file(input, keys.size()), final.carried.to_npy());
      keys.push_back(final.key);
    }
    return {std::move(result), EndFacts{.run = ending->run, .keys = keys}};
  }

  // False if the input did not come to its end.
  bool add_facts(std::size_t input, const std::optional<EndFacts>& facts) {
    if (!facts) return false;
    ++ended_;
    result_.provenance.add_run(facts->run);
    const std::vector<std::string>& keys = facts->keys;
    for (std::size_t output = 0; output < keys.size(); ++output)
      result_.final_outputs[output_key(keys[output], input)] = final_file(input, output);
    progress_(fmt::format("input {} of {}", input + 1, inputs_.size()),
              static_cast<double>(input + 1) / static_cast<double>(inputs_.size()));
    return true;
  }

  InputCounts work(std::size_t input) {
    const auto [result, facts] = run_input(input);
    return {.layers = result.layers,
            .tally = result.record.tally,
            .activity = result.record.activity,
            .profile = result.record.profile,
            .carried = result.end_to_end.value(),
            .gravity = gravity_of(result),
            .facts = facts};
  }

  bool add(std::size_t input, const InputCounts& counts) {
    if (counts.gravity > gravity_) {
      gravity_ = counts.gravity;
      failed_input_ = input;
      cases_before_failure_ = result_.record.tally.cases;
    }
    for (std::size_t index = 0; index < counts.layers.size(); ++index)
      result_.layers.at(index).add(counts.layers[index]);
    result_.record.add(counts.tally, counts.activity, counts.profile);
    result_.end_to_end.value().add(counts.carried);
    return add_facts(input, counts.facts);
  }

  // Workers send only counts. Runs repeat exactly, so the input that failed is run again here for its cases.
  void take_failure(std::size_t input) {
    NetworkResult again = run_input(input).first;
    if (gravity_of(again) != gravity_) throw std::runtime_error("an input failed, and did not when it was run again");
    result_.design = std::move(again.design);
    result_.first_wrong = std::move(again.first_wrong);
    result_.record.finding = std::move(again.record.finding);
    if (result_.record.finding) result_.record.finding->case_number += cases_before_failure_;
  }

  NetworkInputs& inputs_;
  LayerChecker& checker_;
  const fs::path& scratch_;
  const ShowProgress& progress_;
  NetworkResult result_;
  std::size_t ended_ = 0;  // The inputs that came to their end.
  Gravity gravity_ = Gravity::none;
  std::optional<std::size_t> failed_input_;  // Unless it is the first.
  std::uint64_t cases_before_failure_ = 0;
};

}  // namespace

NetworkResult check_end_to_end(NetworkInputs& inputs, LayerChecker& checker, const fs::path& scratch,
                               const ShowProgress& progress) {
  return EndToEndRun(inputs, checker, scratch, progress).run();
}

}  // namespace bitexact
