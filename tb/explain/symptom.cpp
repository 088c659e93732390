#include "tb/explain/symptom.hpp"

namespace bitexact {
namespace {

// With keys, all of a conversion is judged on the sum, and a fault in it must account for both its results. The flag of
// a faulty limit may follow either, so it counts only where it is the example's wrong value.
std::vector<const Line*> judged_lines(const Evidence& evidence, const Line& line) {
  std::vector<const Line*> lines{&line};
  if (!evidence.contract.has_keys() || line.is_raw_stage) return lines;
  const auto add = [&](Result result) {
    if (evidence.observed.has(result) && result != line.result)
      lines.push_back(evidence.contract.formula->find(result));
  };
  if (line.result != Result::pre_clip || !evidence.is_right(Result::out)) {
    add(Result::out);
    add(Result::pre_clip);
  }
  return lines;
}

std::vector<const Line*> given_lines(const Evidence& evidence, const Line& line) {
  std::vector<const Line*> lines;
  for (const Line& earlier : evidence.contract.formula->lines) {
    const bool counts = !evidence.contract.has_keys() || earlier.result == Result::raw;
    if (counts && earlier.node < line.node && evidence.observed.has(earlier.result)) lines.push_back(&earlier);
  }
  return lines;
}

std::string listed(const char* noun, const std::set<int>& numbers) {
  constexpr std::size_t most_listed = 8;
  std::vector<std::string> words;
  for (const int number : numbers) words.push_back(std::to_string(number));
  if (words.size() > most_listed) {
    words.resize(most_listed);
    words.emplace_back("...");
  }
  return fmt::format("{}{} {}", noun, numbers.size() > 1 ? "s" : "", join(words));
}

}  // namespace

Symptom::Symptom(const Evidence& gathered, const Sample& example, const Line& line)
    : evidence(gathered), model(gathered.design, judged_lines(gathered, line), given_lines(gathered, line)) {
  Samples not_wrong;
  for (const Sample& sample : evidence.samples) {
    std::vector<Wide> wanted, got;
    for (const Line* judged : model.lines) {
      wanted.push_back(sample.wanted(*judged));
      got.push_back(sample.got(*judged));
    }
    // After an earlier line that is out of its range, nothing is expected.
    if (model.values(sample, {}) == wanted) (got == wanted ? not_wrong : wrong).push_back(&sample);
  }
  const auto length = [](const Sample* sample) { return bit_length(std::int64_t{sample->tile->terms()}); };
  std::ranges::stable_sort(wrong, {}, length);
  find_lanes(example);
  find_modes(example);
  for (const Sample* sample : not_wrong) (is_in_scope(*sample) ? right : elsewhere).push_back(sample);
}

void Symptom::find_lanes(const Sample& example) {
  const Contract& contract = evidence.contract;
  std::vector<bool> lanes(contract.lanes());
  lanes[evidence.lane_of(example)] = true;
  std::size_t mismatches = 0;
  for (const Line* line : model.lines) {
    const std::size_t width = contract.width(line->axes);
    if (width != lanes.size()) return;
    const std::vector<std::size_t> positions = evidence.wrong_positions(line->result);
    for (const std::size_t position : positions) lanes[position % width] = true;
    mismatches = std::max(mismatches, positions.size());
  }
  const auto affected = static_cast<std::size_t>(std::ranges::count(lanes, true));
  if (affected == lanes.size() || mismatches >= enough_samples * affected) lanes_ = std::move(lanes);
}

void Symptom::find_modes(const Sample& example) {
  for (const InputId input : evidence.contract.inputs()) {
    const std::size_t choices = evidence.contract.domains[input].choices.size();
    if (choices < 2 || wrong.size() < enough_samples) continue;
    std::set<int> modes{static_cast<int>(example.input(input))};
    for (const Sample* sample : wrong) modes.insert(static_cast<int>(sample->input(input)));
    if (modes.size() < choices) modes_[input] = std::move(modes);
  }
}

bool Symptom::is_in_scope(const Sample& sample) const {
  if (!lanes_.empty() && !lanes_[evidence.lane_of(sample)]) return false;
  return std::ranges::all_of(
      modes_, [&](const auto& modes) { return modes.second.contains(static_cast<int>(sample.input(modes.first))); });
}

std::string Symptom::lanes_text() const {
  const Contract& contract = evidence.contract;
  const auto affected = static_cast<std::size_t>(std::ranges::count(lanes_, true));
  if (affected == lanes_.size()) return {};
  std::set<int> rows, cols;
  for (int lane = 0; lane < contract.lanes(); ++lane) {
    if (!lanes_[lane]) continue;
    rows.insert(lane / contract.cols);
    cols.insert(lane % contract.cols);
  }
  if (rows.size() * cols.size() != affected) return fmt::format("in {} of the {} lanes", affected, lanes_.size());
  std::vector<std::string> parts;
  if (std::ssize(rows) < contract.rows) parts.push_back(listed("row", rows));
  if (std::ssize(cols) < contract.cols) parts.push_back(listed("column", cols));
  return "in " + join(parts, " of ");
}

std::string Symptom::scope_sentence() const {
  std::vector<std::string> parts;
  if (std::string lanes = lanes_text(); !lanes.empty()) parts.push_back(std::move(lanes));
  for (const auto& [input, modes] : modes_) {
    std::vector<std::string> words;
    for (const int mode : modes) words.push_back(evidence.contract.value_text(input, mode));
    parts.push_back(fmt::format("with {} = {}", evidence.contract.name(input), join(words, " or ")));
  }
  if (!parts.empty()) return fmt::format("It was seen only {}.", join(parts, " and "));
  return lanes_.size() > 1 ? "Every lane is affected." : "";
}

}  // namespace bitexact
