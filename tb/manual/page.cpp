#include "tb/manual/page.hpp"

#include <sstream>

#include "tb/support/files.hpp"

namespace bitexact::manual {
namespace {

constexpr std::string_view fence = "```";
constexpr std::string_view prompt = "$ ";

// As GitHub names a heading: in lower case, with hyphens for blanks and no punctuation.
std::string anchor_of(const std::string& heading) {
  std::string anchor;
  for (const char letter : lower_case(trim(heading.substr(heading.find(' ') + 1)))) {
    if (letter == ' ') anchor += '-';
    if (is_word_letter(letter) || letter == '-') anchor += letter;
  }
  return anchor;
}

void read_prose(Page& page, std::size_t index) {
  const std::string& line = page.lines[index];
  if (line.starts_with('#')) page.headings.push_back(anchor_of(line));
  for (std::size_t at = line.find("]("); at != std::string::npos; at = line.find("](", at + 1)) {
    const bool is_code = std::ranges::count(line.substr(0, at), '`') % 2 != 0;
    const std::string target = line.substr(at + 2, line.find(')', at) - at - 2);
    if (is_code || target.find("://") != std::string::npos) continue;
    const std::size_t mark = target.find('#');
    page.links.push_back({.file = target.substr(0, mark),
                          .heading = mark == std::string::npos ? "" : target.substr(mark + 1),
                          .line = index});
  }
}

// Leaves `index` on the command's last line. It goes on after a backslash, and to the end of a <<'EOF'.
ShownCommand read_command(const Lines& lines, std::size_t& index, bool has_prompt) {
  ShownCommand command{.text = lines[index].substr(has_prompt ? prompt.size() : 0), .line = index};
  const bool has_document = command.text.find("<<'EOF'") != std::string::npos;
  while (index + 1 < lines.size() && (has_document ? lines[index] != "EOF" : lines[index].ends_with('\\')))
    command.text += "\n" + lines[++index];
  constexpr std::string_view exits = "# exits ";
  if (const std::size_t at = command.text.find(exits); at != std::string::npos)
    command.status = std::stoi(command.text.substr(at + exits.size()));
  if (has_prompt) command.output.emplace();
  command.output_line = index + 1;
  return command;
}

// Leaves `index` on the closing fence.
std::vector<ShownCommand> read_block(const Lines& lines, std::size_t& index) {
  const std::string language = lines[index].substr(fence.size());
  const bool is_console = language == "console";
  const bool is_script = language == "sh" || language == "bash";
  std::vector<ShownCommand> commands;
  for (++index; index < lines.size() && !lines[index].starts_with(fence); ++index) {
    const std::string& line = lines[index];
    if (is_console ? line.starts_with(prompt) : is_script && !line.empty() && !line.starts_with('#')) {
      commands.push_back(read_command(lines, index, is_console));
    } else if (is_console && !commands.empty()) {
      commands.back().output->push_back(line);
      if (line.starts_with("FAIL")) commands.back().status = 1;
    }
  }
  return commands;
}

}  // namespace

Lines lines_of(const std::string& text) {
  Lines lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  return lines;
}

Page read_page(const fs::path& path) {
  Page page{.lines = lines_of(read_file(path))};
  for (std::size_t index = 0; index < page.lines.size(); ++index) {
    if (!page.lines[index].starts_with(fence)) {
      read_prose(page, index);
      continue;
    }
    const bool is_run = index == 0 || !page.lines[index - 1].starts_with("<!-- not run");
    const std::vector<ShownCommand> commands = read_block(page.lines, index);
    if (is_run) page.commands.insert(page.commands.end(), commands.begin(), commands.end());
  }
  return page;
}

}  // namespace bitexact::manual
