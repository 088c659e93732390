#include "tb/network/run/end_to_end.hpp"

#include "tb/run/episode.hpp"

namespace bitexact {
namespace {

// A later input replaces the run's failure only with a graver one.
enum class Gravity { none, difference, finding };

Gravity gravity_of(const NetworkResult& result) {
  if (result.record.finding) return Gravity::finding;
  return result.first_wrong ? Gravity::difference : Gravity::none;
}

class EndToEndRun {
 public:
  EndToEndRun(ModelInputs& inputs, LayerChecker& checker, const fs::path& scratch, const ShowProgress& progress)
      : inputs_(inputs), checker_(checker), scratch_(scratch), progress_(progress) {}

  NetworkResult run() && {
    const auto [first, facts] = run_input(0, true);
    result_ = first;
    gravity_ = gravity_of(result_);
    if (add_facts(0, facts)) {
      inputs_.check_labels(result_.end_to_end.value());
      const int jobs = checker_.options.jobs;
      checker_.options.jobs = std::max(1, jobs / static_cast<int>(std::max<std::size_t>(1, inputs_.size() - 1)));
      inputs_.for_the_rest(jobs, std::bind_front(&EndToEndRun::work, this), std::bind_front(&EndToEndRun::add, this));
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
  std::pair<NetworkResult, Value> run_input(std::size_t input, bool shows_layers = false) {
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
    if (!ending) return {std::move(result), Value()};
    carried.add(*ending);
    Value keys = Value::list();
    for (const FinalOutput& final : ending->finals) {
      write_file(final_file(input, keys.items().size()), final.carried.to_npy());
      keys.push_back(final.key);
    }
    return {std::move(result), Value::table({{"run", ending->run}, {"keys", keys}})};
  }

  // False if the input did not come to its end.
  bool add_facts(std::size_t input, const Value& facts) {
    if (facts.is(Value::Kind::nothing)) return false;
    ++ended_;
    result_.provenance.add_run(facts.at("run"));
    const std::vector<Value>& keys = facts.at("keys").items();
    for (std::size_t output = 0; output < keys.size(); ++output)
      result_.final_outputs[output_key(keys[output].text(), input)] = final_file(input, output);
    progress_(fmt::format("input {} of {}", input + 1, inputs_.size()),
              static_cast<double>(input + 1) / static_cast<double>(inputs_.size()));
    return true;
  }

  Value work(std::size_t input) {
    const auto [result, facts] = run_input(input);
    Value layers = Value::list();
    for (const LayerResult& layer : result.layers) layers.push_back(layer.to_value());
    const EpisodeReport record{
        .tally = result.record.tally, .activity = result.record.activity, .profile = result.record.profile};
    return Value::table({{"layers", layers},
                         {"record", record.to_value()},
                         {"carried", result.end_to_end.value().to_value()},
                         {"gravity", static_cast<int>(gravity_of(result))},
                         {"facts", facts}});
  }

  bool add(std::size_t input, const Value& message) {
    if (const auto gravity = static_cast<Gravity>(static_cast<int>(message.at("gravity").integer()));
        gravity > gravity_) {
      gravity_ = gravity;
      failed_input_ = input;
      cases_before_failure_ = result_.record.tally.cases;
    }
    const std::vector<Value>& layers = message.at("layers").items();
    for (std::size_t index = 0; index < layers.size(); ++index)
      result_.layers.at(index).add(LayerResult::from_value(layers[index]));
    const EpisodeReport record = EpisodeReport::from_value(message.at("record"));
    result_.record.add(record.tally, record.activity, record.profile);
    result_.end_to_end.value().add(EndToEnd::from_value(message.at("carried")));
    return add_facts(input, message.at("facts"));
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

  ModelInputs& inputs_;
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

NetworkResult check_end_to_end(ModelInputs& inputs, LayerChecker& checker, const fs::path& scratch,
                               const ShowProgress& progress) {
  return EndToEndRun(inputs, checker, scratch, progress).run();
}

}  // namespace bitexact
