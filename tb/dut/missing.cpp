#include "tb/dut/missing.hpp"

#include <span>

#include "tb/dut/verilator.hpp"
#include "tb/support/files.hpp"
#include "tb/support/regex.hpp"

namespace bitexact {
namespace {

constexpr std::size_t longest_error = 2000;  // Regex recurses for each letter.

struct Lack {
  enum class Kind { file, package, interface, module, scope };  // One may cause those after it.

  Kind kind = Kind::file;
  std::string name;
  Place place;
};

std::vector<Lack> lacks_in(const std::string& output) {
  using Kind = Lack::Kind;
  static const Regex error(R"(^%Error[-A-Z]*: (.*?):(\d+):(\d+): (.*)$)");
  static const std::vector<std::pair<Kind, Regex>> wordings{
      {Kind::file, Regex("^Cannot find include file: '?([^']+)")},
      {Kind::package, Regex("^Package/class '(\\w+)' not found")},
      {Kind::package, Regex("^(?:Import package|Package/class for .*) not found: '(\\w+)'")},
      {Kind::interface, Regex("^Cannot find file containing interface: '([^']+)'")},
      {Kind::module, Regex("^Cannot find file containing module: '([^']+)'")},
      {Kind::module, Regex("refers to missing module/interface: '([^']+)'")},
      {Kind::scope, Regex("^Can't find definition of scope/variable: '(glbl|GSR_INST|PUR_INST)'")},
  };
  std::vector<Lack> lacks;
  for (const std::string& line : split(output, "\n")) {
    const auto placed = line.size() > longest_error ? std::nullopt : error.match(line);
    if (!placed) continue;
    const Place place{.file = placed->at(1), .line = std::stoi(placed->at(2)), .column = std::stoi(placed->at(3))};
    for (const auto& [kind, wording] : wordings) {
      const auto named = wording.search(placed->at(4));
      if (named && std::ranges::count(lacks, named->at(1), &Lack::name) == 0)
        lacks.push_back({.kind = kind, .name = named->at(1), .place = place});
    }
  }
  std::ranges::stable_sort(lacks, {}, &Lack::kind);
  return lacks;
}

std::string mend_for_package(const std::string& name, const Sources& sources) {
  for (const fs::path& file : sources.files) {
    const std::vector<std::string> words = split(read_file(file, 4096 * mebibyte), " \t\r\n;");
    if (!std::ranges::search(words, std::array<std::string, 2>{"package", name}).empty())
      return fmt::format("it is in '{}': name that file earlier in `sources`", shown(file));
  }
  return "add its file to `sources`, before those that use it";
}

std::pair<std::string_view, std::string> noun_and_mend(const Lack& lack, const Sources& sources) {
  switch (lack.kind) {
    case Lack::Kind::file: return {"file", "add its folder to include_dirs in [rtl]"};
    case Lack::Kind::package: return {"package", mend_for_package(lack.name, sources)};
    case Lack::Kind::interface: return {"interface", "add its file to `sources`"};
    case Lack::Kind::module: return {"module", "add its file to `sources`; for a vendor's cell, a simulation model"};
    case Lack::Kind::scope: break;
  }
  return {"top module", fmt::format(R"(add its file to `sources`, and extra_tops = ["{}"] to [rtl])", lack.name)};
}

}  // namespace

bool tells_of_missing(const std::string& verilator_output) { return !lacks_in(verilator_output).empty(); }

void refuse_missing(const std::string& verilator_output, const Sources& sources) {
  const std::vector<Lack> lacks = lacks_in(verilator_output);
  if (lacks.empty()) return;
  const Lack& first = lacks.front();
  std::vector<std::string> others;
  for (const Lack& lack : std::span(lacks).subspan(1)) others.push_back("'" + lack.name + "'");
  const auto [noun, mend] = noun_and_mend(first, sources);
  throw BuildError(first.place,
                   fmt::format("the design needs the {} '{}', which is missing here{}", noun, first.name,
                               others.empty() ? "" : "; it also lacks " + join(others)),
                   mend);
}

}  // namespace bitexact
