#include "tb/network/run/drift.hpp"

#include <cfloat>
#include <cmath>

namespace bitexact {
namespace {

constexpr std::array answer_counts{&EndToEnd::answers, &EndToEnd::top1_changed, &EndToEnd::labelled, &EndToEnd::right,
                                   &EndToEnd::right_in_runtime};

// The length of the vector that the tensor has for each item of the batch; 0 if it has no such vector.
std::int64_t classes_of(const Tensor& scores) {
  const auto item = std::span(scores.shape()).subspan(scores.shape().size() > 1 ? 1 : 0);
  const auto long_axes = std::ranges::count_if(item, [](std::int64_t length) { return length != 1; });
  return long_axes == 1 ? element_count(item) : 0;
}

std::int64_t top_class(const Tensor& scores, std::int64_t item, std::int64_t classes) {
  std::int64_t top = 0;
  for (std::int64_t other = 1; other < classes; ++other) {
    if (scores.number(item * classes + other) > scores.number(item * classes + top)) top = other;
  }
  return top;
}

void check_labels(std::span<const std::int64_t> labels, std::size_t answers, std::int64_t classes) {
  const Place place{"--labels"};
  if (classes == 0) throw InputError(place, "no output of the model is a vector of scores", "leave it out");
  if (labels.size() != answers) {
    throw InputError(place,
                     fmt::format("there are {} for {}", counted(labels.size(), "label"), counted(answers, "answer")),
                     "give one label for each input, in their order");
  }
  const auto stray = std::ranges::find_if(labels, [&](std::int64_t label) { return label < 0 || label >= classes; });
  if (stray != labels.end()) {
    throw InputError(place, fmt::format("label {} is {}", stray - labels.begin() + 1, *stray),
                     fmt::format("the model's classes are 0 to {}", classes - 1));
  }
}

Value drift_value(const Drift& drift) { return Value::list({drift.outputs, drift.changed, drift.largest}); }

Drift drift_in(const Value& value) {
  return {.outputs = static_cast<std::uint64_t>(value.items()[0].integer()),
          .changed = static_cast<std::uint64_t>(value.items()[1].integer()),
          .largest = value.items()[2].real()};
}

}  // namespace

void Drift::add(const Tensor& carried, const Tensor& own) {
  if (carried.shape() != own.shape()) {  // As after a selection by value. No element has a counterpart then.
    outputs += std::max(carried.size(), own.size());
    changed += std::max(carried.size(), own.size());
    return;
  }
  outputs += own.size();
  if (carried == own) return;
  for (std::int64_t index = own.size(); index-- > 0;) {
    const double ours = carried.number(index);
    const double theirs = own.number(index);
    if (ours == theirs || (std::isnan(ours) && std::isnan(theirs))) continue;
    ++changed;
    largest = std::max(largest, std::fmin(std::abs(ours - theirs), DBL_MAX));
  }
}

void Drift::add(const Drift& more) {
  outputs += more.outputs;
  changed += more.changed;
  largest = std::max(largest, more.largest);
}

void EndToEnd::add(const Ending& ending, std::span<const std::int64_t> labels, std::size_t input, std::size_t inputs) {
  for (const FinalOutput& final : ending.finals) finals.add(final.carried, final.own);
  const auto scores = std::ranges::find_if(ending.finals, [](const FinalOutput& final) {
    return classes_of(final.own) > 1 && final.carried.shape() == final.own.shape();
  });
  const std::int64_t classes = scores == ending.finals.end() ? 0 : classes_of(scores->own);
  const std::int64_t items = classes == 0 ? 0 : scores->own.size() / classes;
  if (!labels.empty()) check_labels(labels, inputs * items, classes);
  for (std::int64_t item = 0; item < items; ++item) {
    const std::int64_t ours = top_class(scores->carried, item, classes);
    const std::int64_t theirs = top_class(scores->own, item, classes);
    ++answers;
    top1_changed += ours != theirs ? 1 : 0;
    if (labels.empty()) continue;
    ++labelled;
    right += ours == labels[input * items + item] ? 1 : 0;
    right_in_runtime += theirs == labels[input * items + item] ? 1 : 0;
  }
}

void EndToEnd::add(const EndToEnd& more) {
  finals.add(more.finals);
  layers.resize(std::max(layers.size(), more.layers.size()));
  for (std::size_t index = 0; index < more.layers.size(); ++index) layers[index].add(more.layers[index]);
  for (const auto count : answer_counts) this->*count += more.*count;
}

Value EndToEnd::to_value() const {
  Value by_layer = Value::list();
  for (const Drift& layer : layers) by_layer.push_back(drift_value(layer));
  Value counts = Value::list();
  for (const auto count : answer_counts) counts.push_back(this->*count);
  return Value::table({{"finals", drift_value(finals)}, {"layers", by_layer}, {"counts", counts}});
}

EndToEnd EndToEnd::from_value(const Value& value) {
  EndToEnd result{.finals = drift_in(value.at("finals"))};
  for (const Value& layer : value.at("layers").items()) result.layers.push_back(drift_in(layer));
  for (std::size_t i = 0; i < answer_counts.size(); ++i)
    result.*answer_counts.at(i) = static_cast<std::uint64_t>(value.at("counts").items()[i].integer());
  return result;
}

}  // namespace bitexact
