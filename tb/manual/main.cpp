// check_page [--rewrite] PAGE.md...
// Checks the links of each page, runs its commands, and compares their exit codes and output with what it shows.
// --rewrite puts the output into the page instead; it never changes which exit code a page expects.
#include <algorithm>

#include "tb/manual/session.hpp"
#include "tb/manual/shown_output.hpp"
#include "tb/support/files.hpp"

namespace bitexact::manual {
namespace {

class PageCheck {
 public:
  explicit PageCheck(const fs::path& path) : path_(path), page_(read_page(path)) {}

  // True if the page is right, or has been made so.
  bool run(bool rewrite) {
    for (const Link& link : page_.links) check_link(link);
    const auto results = run_session(page_.commands, BITEXACT_SOURCE_DIR, program_path().parent_path() / "bitexact");
    // From the end, so that a rewritten output does not move those that are still to come.
    for (std::size_t i = results.size(); i-- > 0;) {
      if (results[i]) check_command(page_.commands[i], *results[i], rewrite);
    }
    if (rewrite) write_file(path_, join(page_.lines, "\n") + "\n");
    return is_right_;
  }

 private:
  void report(std::size_t line, const std::string& text) {
    fmt::print("{}:{}: error: {}\n", path_.string(), line + 1, text);
    is_right_ = false;
  }

  void check_link(const Link& link) {
    const fs::path file = link.file.empty() ? path_ : path_.parent_path() / link.file;
    if (!fs::exists(file)) {
      report(link.line, fmt::format("there is no {}", link.file));
    } else if (!link.heading.empty() && std::ranges::count(read_page(file).headings, link.heading) == 0) {
      report(link.line, fmt::format("{} has no heading #{}", file.filename().string(), link.heading));
    }
  }

  void check_command(const ShownCommand& command, const Printed& printed, bool rewrite) {
    if (printed.status != command.status) {
      report(command.line,
             fmt::format("this exited with {}, not {}:\n{}", printed.status, command.status, printed.everything));
      return;
    }
    if (!command.output) return;
    const std::optional<Lines> anew = rewrite ? shown_anew(*command.output, printed.output) : command.output;
    if (!anew || !is_shown_rightly(*anew, printed.output)) {
      report(command.line,
             fmt::format("this prints other lines than the page shows:\n{}\n  help: {}", join(printed.output, "\n"),
                         rewrite ? "mend the lines beside each ... by hand" : "`make manual` rewrites them"));
      return;
    }
    const auto first = page_.lines.begin() + static_cast<std::ptrdiff_t>(command.output_line);
    page_.lines.insert(page_.lines.erase(first, first + std::ssize(*command.output)), anew->begin(), anew->end());
  }

  fs::path path_;
  Page page_;
  bool is_right_ = true;
};

}  // namespace
}  // namespace bitexact::manual

int main(int count, char** arguments) {
  std::vector<std::string> pages(arguments + 1, arguments + count);
  const bool rewrite = std::erase(pages, "--rewrite") > 0;
  try {
    if (pages.empty()) throw bitexact::InputError("no page is named", "check_page [--rewrite] PAGE.md...");
    bool all_right = true;
    for (const std::string& page : pages) all_right &= bitexact::manual::PageCheck(page).run(rewrite);
    return all_right ? 0 : 1;
  } catch (const bitexact::InputError& error) {
    fmt::print(stderr, "{}", error.report());
    return bitexact::exit_bad_input;
  }
}
