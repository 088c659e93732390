// The folder that a run writes to. It never deletes or overwrites a file that bitexact did not write.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "tb/support/files.hpp"

namespace bitexact {

// Where the results of NAME go unless the user says otherwise.
[[nodiscard]] inline fs::path default_folder(const std::string& name) { return fs::path("out") / name; }

class ResultsFolder {
 public:
  // Makes the folder and waits until no other run uses it. Files of the last run stay until they are replaced or
  // remove_stale() is called.
  explicit ResultsFolder(const fs::path& path);

  [[nodiscard]] const fs::path& path() const { return path_; }
  // Writes one file and returns its path.
  fs::path write(const std::string& name, std::string_view content);
  // For a file that something else writes: the path, once it is certain that no user's file is there.
  // Call it again when the file is complete.
  fs::path claim(const std::string& name);
  // Counts a file of an earlier run as this run's too, so that remove_stale() leaves it.
  void keep(const std::string& name);
  // Removes a file of an earlier run, if it is there and still as we left it.
  void remove(const std::string& name);
  // Removes every such file that this run has not written again, but for the one named.
  void remove_stale(const std::string& spared = {});

  // Removes such files from a folder without writing to it. False if no run has used the folder, or one is using it.
  static bool withdraw(const fs::path& path, const std::vector<std::string>& names);

 private:
  struct Entry {
    std::string digest;  // Of the content; empty while it is being written.
    bool fresh = false;
  };
  using Entries = std::map<std::string, Entry>;

  [[nodiscard]] static Entries read_list(const fs::path& path);
  [[nodiscard]] static bool is_ours(const Entries& written, const fs::path& file);
  void save_list() const;

  fs::path path_;
  FileLock lock_;
  Entries written_;
};

}  // namespace bitexact
