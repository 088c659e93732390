#include "tb/cli/earlier_results.hpp"

#include <map>

#include "tb/dut/elaborate.hpp"
#include "tb/report/reports.hpp"
#include "tb/run/case_file.hpp"

namespace bitexact {
namespace {

using Words = std::vector<std::string>;

constexpr const char* origin_name = ".bitexact-origin";

std::string origin_text(const std::string& command, const std::string& subject) {
  std::error_code ignored;
  return fmt::format("{} {}\n", command, fs::weakly_canonical(fs::absolute(subject, ignored), ignored).string());
}

bool has(const Words& words, std::string_view word) { return std::ranges::count(words, word) > 0; }

// The last value of an option; empty if it has none.
std::string value_of(const Words& words, const std::string& option) {
  std::string value;
  for (std::size_t i = 0; i < words.size(); ++i) {
    if (words[i] == option && i + 1 < words.size()) value = words[i + 1];
    if (words[i].starts_with(option + "=")) value = words[i].substr(option.size() + 1);
  }
  return value;
}

std::vector<fs::path> folders_in(const fs::path& folder) {
  std::error_code absent;
  return {fs::directory_iterator(folder, absent), fs::directory_iterator()};
}

// Empty if it cannot be read. A pipe has been read already.
std::string text_of(const fs::path& path) {
  try {
    std::error_code ignored;
    return fs::is_regular_file(path, ignored) ? read_file(path, 4 * mebibyte) : "";
  } catch (const InputError&) {
    return {};
  }
}

// The word after `top`, in a design file that need not be valid TOML.
std::string top_in(const fs::path& design) {
  for (const std::string& line : split(text_of(design), "\n")) {
    const Words words = split(line.substr(0, line.find('#')), " \t\r=\"'{},.");
    const auto key = std::ranges::find(words, "top");
    if (words.end() - key > 1 && is_identifier(key[1])) return key[1];
  }
  return {};
}

fs::path design_of_case(const fs::path& path) {
  try {
    return text_of(path).empty() ? fs::path() : read_case_file(path).design;
  } catch (const InputError&) {
    return {};
  }
}

// The names under out/ that the command has if `subject` is the file that it is about.
Words default_names(const Words& words, const fs::path& subject) {
  static const std::map<std::string, std::string> suffixes{
      {"check", ""}, {"prove", "-prove"}, {"mutate", "-mutate"}, {"replay", "-replay"}};
  const std::string& command = words.front();
  const fs::path extension = subject.extension();
  if (command == "regress" && extension == ".toml") {
    const Words shard = split(value_of(words, "--shard"), "/");
    const bool is_share = shard.size() == 2 && shard[1] != "1";
    return {subject.stem().string() + (is_share ? fmt::format("-{}-of-{}", shard[0], shard[1]) : "")};
  }
  if (command == "model" && (extension == ".tflite" || extension == ".onnx" || extension == ".npz"))
    return {subject.stem()};
  if (!suffixes.contains(command) || (extension != ".toml" && extension != ".json")) return {};
  const std::string top = top_in(extension == ".json" ? design_of_case(subject) : subject);
  return top.empty() ? Words() : Words{top + suffixes.at(command)};
}

// After a wrong option nobody knows which word is the subject, so each is tried.
std::vector<fs::path> default_folders(const Words& words) {
  const std::string& command = words.front();
  if (command == "merge") return {default_folder("merged")};
  Words subjects(words.begin() + 1, words.end());
  if (std::ranges::none_of(subjects, [](const fs::path& word) { return word.extension() == ".toml"; }) &&
      (command == "check" || command == "prove" || command == "mutate")) {
    subjects.push_back(built_in_engine());
  }
  std::vector<fs::path> folders;
  Words origins;
  for (const std::string& subject : subjects) {
    for (const std::string& name : default_names(words, subject)) folders.push_back(default_folder(name));
    origins.push_back(origin_text(command, subject));
  }
  for (const fs::path& folder : folders_in(default_folder(""))) {
    if (has(origins, text_of(folder / origin_name))) folders.push_back(folder);
  }
  return folders;
}

bool is_shard_to_merge(const Words& words, const fs::path& folder) {
  for (std::size_t i = 1; i < words.size() && words.front() == "merge"; ++i) {
    std::error_code absent;
    const bool is_same =
        fs::equivalent(words[i], folder, absent) || fs::equivalent(words[i], folder / "result.json", absent);
    if (is_same && words[i - 1] != "--out") return true;
  }
  return false;
}

}  // namespace

void note_origin(ResultsFolder& folder, const std::string& command, const std::string& subject) {
  folder.write(origin_name, origin_text(command, subject.empty() ? built_in_engine().string() : subject));
}

void withdraw_earlier_results(const Words& words) noexcept {
  if (words.empty() || has(words, "--list")) return;
  try {
    const std::string out = value_of(words, "--out");
    for (const fs::path& folder : out.empty() ? default_folders(words) : std::vector<fs::path>{out}) {
      if (is_shard_to_merge(words, folder)) continue;
      if (words.front() == "export") {
        ResultsFolder::withdraw(folder, {"files.f", "vivado.prj"});
      } else if (ResultsFolder::withdraw(folder, verdict_files())) {
        for (const fs::path& run : folders_in(folder / "runs")) ResultsFolder::withdraw(run, verdict_files());
      }
    }
  } catch (const std::exception& error) {
    std::fprintf(stderr, "error: earlier results could not be removed: %s\n", error.what());
  }
}

}  // namespace bitexact
