// Runs the commands of a page in one shell, in a copy of the repository's examples and RTL.
#pragma once

#include "tb/manual/page.hpp"

namespace bitexact::manual {

struct Printed {
  int status = 0;
  Lines output;            // The standard output; after exit code 2, the error too. The copy's folder is left out.
  std::string everything;  // Both streams.
};

// Gives nothing for a command that needs root, a network or a screen. `make` is only asked whether it knows the target.
[[nodiscard]] std::vector<std::optional<Printed>> run_session(const std::vector<ShownCommand>& commands,
                                                              const fs::path& repository, const fs::path& program);

}  // namespace bitexact::manual
