#include "tb/network/run/drift.hpp"

#include <cfloat>
#include <cmath>

namespace bitexact {
namespace {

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

// The final output that has the answers, and how many elements it has for each; null if none has.
std::pair<const FinalOutput*, std::int64_t> answers_in(const std::vector<FinalOutput>& finals) {
  using enum FinalOutput::Meaning;
  for (const FinalOutput::Meaning meaning : {choice, ranking, values}) {
    for (const FinalOutput& final : finals) {
      const Shape& shape = final.own.shape();
      if (final.meaning != meaning || final.carried.shape() != shape || final.own.size() == 0) continue;
      if (meaning != choice && classes_of(final.own) > 1) return {&final, classes_of(final.own)};
      if (meaning != values && (shape.empty() || shape[0] == final.own.size())) return {&final, 1};
    }
  }
  return {};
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

void EndToEnd::check_labels(std::span<const std::int64_t> labels, std::size_t count) const {
  if (labels.empty()) return;
  const Place place{"--labels"};
  if (answers.empty()) throw InputError(place, "no output of the model is a vector of scores", "leave it out");
  if (labels.size() != count) {
    throw InputError(place,
                     fmt::format("there are {} for {}", counted(labels.size(), "label"), counted(count, "answer")),
                     "give one label for each input, in their order");
  }
  const auto is_stray = [&](std::int64_t label) { return label < 0 || (classes > 0 && label >= classes); };
  if (const auto stray = std::ranges::find_if(labels, is_stray); stray != labels.end()) {
    throw InputError(
        place, fmt::format("label {} is {}", stray - labels.begin() + 1, *stray),
        classes > 0 ? fmt::format("the model's classes are 0 to {}", classes - 1) : "classes count from 0");
  }
}

void EndToEnd::score(std::span<const std::int64_t> labels) {
  check_labels(labels, answers.size());
  labelled = labels.size();
  for (std::size_t item = 0; item < labels.size(); ++item) {
    right += answers[item].carried == labels[item] ? 1 : 0;
    right_in_runtime += answers[item].own == labels[item] ? 1 : 0;
  }
}

void EndToEnd::add(const Ending& ending) {
  for (const FinalOutput& final : ending.finals) finals.add(final.carried, final.own);
  const auto [source, length] = answers_in(ending.finals);
  if (source == nullptr) return;
  if (ending.finals.size() > 1) answered_by = source->key;
  if (source->meaning == FinalOutput::Meaning::values) classes = length;
  for (std::int64_t item = 0; item < source->own.size() / length; ++item) {
    Answer& answer = answers.emplace_back();
    if (classes > 0) {
      answer = {.carried = top_class(source->carried, item, classes), .own = top_class(source->own, item, classes)};
    } else {
      answer = {.carried = std::llround(source->carried.number(item * length)),
                .own = std::llround(source->own.number(item * length))};
    }
    top1_changed += answer.carried != answer.own ? 1 : 0;
  }
}

void EndToEnd::add(const EndToEnd& more) {
  finals.add(more.finals);
  layers.resize(std::max(layers.size(), more.layers.size()));
  for (std::size_t index = 0; index < more.layers.size(); ++index) layers[index].add(more.layers[index]);
  if (answers.empty()) {
    answered_by = more.answered_by;
    classes = more.classes;
  }
  answers.insert(answers.end(), more.answers.begin(), more.answers.end());
  top1_changed += more.top1_changed;
}

}  // namespace bitexact
