#include "tb/support/error.hpp"

#include <fstream>

#include "tb/support/text.hpp"

namespace bitexact {
namespace {

std::string excerpt(const Place& place) {
  constexpr std::size_t longest_shown = 200;
  std::error_code ignored;
  if (place.line < 1 || !fs::is_regular_file(place.file, ignored)) return {};
  std::ifstream file(place.file);
  std::string line;
  for (int number = 0; number < place.line; ++number) {
    if (!std::getline(file, line)) return {};
  }
  if (line.size() > longest_shown) return {};
  std::string text = fmt::format("{:5} | {}\n", place.line, replace_all(replace_all(line, "\t", " "), "\r", ""));
  if (place.column < 1) return text;
  return text + fmt::format("      | {:{}}^{:~<{}}\n", "", place.column - 1, "", std::max(0, place.length - 1));
}

}  // namespace

std::string Place::str() const {
  return shown(file) + (line > 0 ? fmt::format(":{}", line) : "") + (column > 0 ? fmt::format(":{}", column) : "");
}

InputError::InputError(Place place, const std::string& cause, std::string mend)
    : std::runtime_error(cause), place_(std::move(place)), mend_(std::move(mend)) {}

std::string InputError::report() const {
  return fmt::format("{}error: {}\n{}{}", place_.file.empty() ? "" : place_.str() + ": ", what(), excerpt(place_),
                     mend_.empty() ? "" : "  help: " + mend_ + "\n");
}

}  // namespace bitexact
