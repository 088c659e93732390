#include "tb/tests/support.hpp"

namespace bitexact::test {

Words followed_by(Words words, const Words& more) {
  words.insert(words.end(), more.begin(), more.end());
  return words;
}

fs::path in_repository(const std::string& path) { return fs::path(BITEXACT_SOURCE_DIR) / path; }
fs::path program() { return BITEXACT_PROGRAM; }

std::string Run::failure(const std::string& key) const {
  const Value* failure = result.is(Value::Kind::table) ? result.find("failure") : nullptr;
  const Value* entry = failure != nullptr ? failure->find(key) : nullptr;
  if (entry == nullptr) return "";
  return entry->is(Value::Kind::text) ? entry->text() : to_toml(*entry);
}

bool Run::says(std::string_view words) const { return join(split(output), " ").find(words) != std::string::npos; }

std::string Run::status_of(std::string_view goal) const {
  for (const Value& entry : result.at("coverage").at("goals").items()) {
    if (entry.at("name").text() == goal) return entry.at("status").text();
  }
  return "absent";
}

fs::path Workspace::write(const std::string& name, std::string_view text) const {
  make_folder((path() / name).parent_path());
  write_file(path() / name, text);
  return path() / name;
}

fs::path Workspace::write_script(const std::string& name, std::string_view lines) const {
  fs::path script = write(name, fmt::format("#!/bin/sh\n{}\n", lines));
  fs::permissions(script, fs::perms::owner_all);
  return script;
}

std::string Workspace::intercept_verilator(const std::string& lines) const {
  const std::string real = shell_word(need_program("verilator").string());
  const fs::path shim = write_script("bin/verilator", fmt::format("REAL={}\n{}\nexec \"$REAL\" \"$@\"", real, lines));
  return fmt::format("PATH={}:{}", shim.parent_path().string(), std::getenv("PATH"));
}

Run Workspace::run(const Words& arguments, const Words& environment) const {
  const Finished finished = run_command(
      {.words = followed_by({program()}, arguments), .folder = path(), .environment = environment, .seconds = 600});
  // Whether a run lasts long enough to show its progress depends on the machine.
  std::string output;
  for (std::string_view rest = finished.output; !rest.empty();) {
    const std::string_view line = rest.substr(0, std::min(rest.find('\n'), rest.size() - 1) + 1);
    if (!line.starts_with("building: ") && !line.starts_with("checking: ")) output += line;
    rest.remove_prefix(line.size());
  }
  return {.status = finished.status, .output = std::move(output)};
}

Run Workspace::run_for_result(const Words& arguments) const {
  Run finished = run(followed_by(arguments, {"--out", "out"}));
  if (fs::exists(path() / "out/result.json")) finished.result = read_json(path() / "out/result.json");
  return finished;
}

Run Workspace::check(const fs::path& design, const Words& arguments) const {
  return run_for_result(followed_by({"check", design, "--no-wave", "--cases", "2000"}, arguments));
}

}  // namespace bitexact::test
