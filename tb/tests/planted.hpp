// Runs the designs in tb/tests/designs, right or with a planted fault, and checks the verdicts.
#pragma once

#include <initializer_list>
#include <string>

#include "tb/tests/support.hpp"

namespace bitexact::test {

struct Edit {
  std::string from, to;
};

// The text with each edit made once. Fails the test if there is nothing to replace.
[[nodiscard]] std::string edited(std::string text, const std::vector<Edit>& edits);

// Copies a folder of examples/, with edits to its design file and to its one source. Gives the design file.
fs::path copy_example(const Workspace& workspace, const std::string& name, const std::vector<Edit>& in_design,
                      const std::vector<Edit>& in_rtl = {});

struct Trial {
  // Options of `check`. A word that starts with a capital is the name of a fault in the design's RTL.
  std::string options;
  // "pass", "fail", "STAGE" or "STAGE KIND". A bar separates stages or kinds that are equally right.
  std::string verdict;
  // Must be among the KEY=VALUE pairs of behaves_as. Whatever that says, the design must pass under it.
  std::string behaves_as{};
};

class TestDesign {
 public:
  // NAME.toml, with the edits made in a copy.
  explicit TestDesign(const std::string& name, const std::vector<Edit>& edits = {});

  [[nodiscard]] const fs::path& path() const { return path_; }
  // Where check() and expect() run. Its folder `out` has the results of the last.
  [[nodiscard]] const Workspace& workspace() const { return workspace_; }
  // The words of Trial::options as the program takes them.
  [[nodiscard]] Words arguments(const std::string& options) const;
  [[nodiscard]] Run check(const std::string& options) const;
  Run expect(const Trial& trial) const;
  void expect_each(std::initializer_list<Trial> trials) const;

 private:
  std::string name_, rtl_;
  fs::path path_;
  Workspace workspace_;
};

// The converter with its recipe, rounding and overflow rule fixed by ties, as exact, half_even and saturate.
[[nodiscard]] TestDesign fixed_converter();

}  // namespace bitexact::test
