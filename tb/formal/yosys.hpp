// Has Yosys read a design and flatten it into word-level cells, behind ports that are plain vectors.
#pragma once

#include <string>
#include <vector>

#include "tb/design/design.hpp"
#include "tb/support/files.hpp"
#include "tb/support/process.hpp"

namespace bitexact::formal {

inline constexpr const char* flat_module = "bitexact_flat";
inline constexpr const char* dpi_is_not_proved =
    "C code behind a DPI import cannot be proved or mutated: keep its calls under `ifndef SYNTHESIS, or use `check`";

// Thrown for a design that is sound, but that Yosys or the prover cannot take.
class Unsupported : public InputError {
 public:
  using InputError::InputError;
};

class FlatDesign {
 public:
  explicit FlatDesign(const Design& design);

  // Runs a script on the flat design in folder(). Nothing that a user wrote may be in it.
  void run(const std::string& script) const;
  [[nodiscard]] const fs::path& folder() const { return folder_.path(); }
  // Where in the user's sources a `src` attribute points. No file if it is in none of them.
  [[nodiscard]] Place place_of(const std::string& src) const;

  Binding binding;     // The design's, on the ports of flat_module.
  std::string reader;  // Such as "Yosys 0.71".

 private:
  void write_source(const Design& design);
  // Leaves the flat design in folder(), and gives Yosys's log.
  [[nodiscard]] Finished read(const Sources& sources) const;

  ScratchFolder folder_;
  std::vector<Place> lines_;  // Of the text that Yosys read.
};

}  // namespace bitexact::formal
