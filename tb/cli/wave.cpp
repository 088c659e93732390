// bitexact wave
#include <unistd.h>

#include <cstring>

#include "tb/cli/commands.hpp"
#include "tb/support/process.hpp"

namespace bitexact {
namespace {

constexpr int deepest_folder = 3;

std::optional<fs::path> newest_waveform(const fs::path& folder) {
  std::optional<fs::path> newest;
  std::error_code missing;
  for (fs::recursive_directory_iterator entry(folder, fs::directory_options::skip_permission_denied, missing);
       entry != fs::end(entry); ++entry) {
    if (entry.depth() >= deepest_folder) entry.disable_recursion_pending();
    const fs::path& path = entry->path();
    if (path.extension() != ".fst" || !fs::exists(fs::path(path).replace_extension(".gtkw"))) continue;
    if (!newest || entry->last_write_time() > fs::last_write_time(*newest)) newest = path;
  }
  return newest;
}

class Wave : public Subcommand {
 public:
  void declare(Options& options) override {
    options.text("folder", "DIR", folder_, "A results folder, or one that has such folders in it (default out)");
  }

  int run() override {
    const auto waveform =
        newest_waveform(fs::is_regular_file(folder_) ? fs::absolute(folder_).parent_path() : fs::path(folder_));
    if (!waveform) {
      throw InputError(fmt::format("there is no waveform in '{}'", folder_),
                       "a failing run writes one; for a passing run, use `bitexact check --wave`");
    }
    const fs::path viewer = need_program("gtkwave");
    const fs::path dump = fs::absolute(*waveform);
    const fs::path layout = fs::path(dump).replace_extension(".gtkw");
    execl(viewer.c_str(), viewer.c_str(), dump.c_str(), layout.c_str(), nullptr);
    throw InputError(fmt::format("cannot run '{}': {}", viewer.string(), std::strerror(errno)));
  }

 private:
  std::string folder_ = "out";
};

}  // namespace

std::unique_ptr<Subcommand> wave_command() { return std::make_unique<Wave>(); }

}  // namespace bitexact
