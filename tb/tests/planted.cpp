#include "tb/tests/planted.hpp"

#include <algorithm>
#include <cctype>

#include "tb/support/digest.hpp"

namespace bitexact::test {

std::string edited(std::string text, const std::vector<Edit>& edits) {
  for (const Edit& edit : edits) {
    INFO("replacing " << edit.from);
    const std::size_t at = text.find(edit.from);
    REQUIRE(at != std::string::npos);
    text.replace(at, edit.from.size(), edit.to);
  }
  return text;
}

fs::path copy_example(const Workspace& workspace, const std::string& name, const std::vector<Edit>& in_design,
                      const std::vector<Edit>& in_rtl) {
  for (const fs::directory_entry& file : fs::directory_iterator(in_repository("examples/" + name))) {
    if (!file.is_regular_file()) continue;
    const fs::path extension = file.path().extension();
    std::string text = read_file(file);
    if (extension == ".toml") text = edited(text, in_design);
    if (extension == ".sv" || extension == ".v" || extension == ".vhd") text = edited(text, in_rtl);
    workspace.write(file.path().filename(), text);
  }
  return workspace.path() / "design.toml";
}

TestDesign::TestDesign(const std::string& name, const std::vector<Edit>& edits)
    : name_(name),
      rtl_(read_file(in_repository("tb/tests/designs/" + name + ".sv"))),
      path_(in_repository("tb/tests/designs/" + name + ".toml")) {
  if (edits.empty()) return;
  // Copies share one lasting folder, so that they share compiled models too.
  std::string text = edited(read_file(path_), edits);
  for (const std::string& source : {name + ".sv", std::string("arith_pkg.sv")})
    text = replace_all(text, to_toml(source), to_toml((path_.parent_path() / source).string()));
  path_ = program().parent_path() / "test-designs" / digest_of(text).append(".toml");
  make_folder(path_.parent_path());
  write_file(path_, text);
}

Words TestDesign::arguments(const std::string& options) const {
  Words words;
  for (const std::string& word : split(options)) {
    if (std::isupper(static_cast<unsigned char>(word.front())) == 0 || word.find('=') != std::string::npos) {
      words.push_back(word);
      continue;
    }
    const std::string entry = " " + word + " = ";
    const std::size_t at = rtl_.find(entry);
    if (at == std::string::npos) FAIL(name_ << " has no fault " << word);
    words.insert(words.end(), {"--tie", fmt::format("fault={}", std::stoi(rtl_.substr(at + entry.size())))});
  }
  return words;
}

Run TestDesign::check(const std::string& options) const { return workspace_.check(path_, arguments(options)); }

Run TestDesign::expect(const Trial& trial) const {
  Run run = check(trial.options);
  INFO("check " << shown(path_) << " " << trial.options << "\n" << run.output);
  const Words verdict = split(trial.verdict);
  CHECK(run.status == (trial.verdict == "pass" ? exit_pass : exit_wrong_design));
  if (run.status != exit_wrong_design || trial.verdict == "pass") return run;

  const auto is_one_of = [](const std::string& word, const std::string& choices) {
    return std::ranges::count(split(choices, "|"), word) > 0;
  };
  if (trial.verdict != "fail") CHECK(is_one_of(run.failure("stage"), verdict[0]));
  if (verdict.size() > 1) CHECK(is_one_of(run.failure("kind"), verdict[1]));

  Words pairs;
  Words again = arguments(trial.options);
  if (const Value* keys = run.result.at("failure").find("behaves_as")) {
    for (const Value& key : keys->entries()) {
      pairs.push_back(key.key + "=" + (key.is(Value::Kind::text) ? key.text() : to_toml(key)));
      again.insert(again.end(), {"--set", pairs.back()});
    }
  }
  INFO("behaves as " << join(pairs));
  for (const std::string& pair : split(trial.behaves_as)) CHECK(std::ranges::count(pairs, pair) == 1);
  if (!pairs.empty()) CHECK(Workspace().check(path_, again).status == exit_pass);
  return run;
}

void TestDesign::expect_each(std::initializer_list<Trial> trials) const {
  for (const Trial& trial : trials) expect(trial);
}

TestDesign fixed_converter() {
  return TestDesign("converter", {{"fault = 0", "fault = 0, recipe = 0, rounding = 8, overflow = 0"},
                                  {"recipe = { port", "# "},
                                  {"rounding = { port", "# "},
                                  {"overflow = { port", "# "}});
}

}  // namespace bitexact::test
