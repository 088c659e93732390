// Errors in what the user gave us: a place, a cause and a mend.
#pragma once

#include <stdexcept>
#include <string>

namespace bitexact {

enum ExitCode { exit_pass = 0, exit_wrong_design = 1, exit_bad_input = 2, exit_inconclusive = 3 };

struct Place {
  std::string file;  // Or the option, such as "--set shift=3". Empty if there is no place.
  int line = 0, column = 0, length = 0;

  [[nodiscard]] std::string str() const;  // "file:line:column", as far as they are known
};

// The program prints report() and exits with exit_bad_input.
class InputError : public std::runtime_error {
 public:
  InputError(Place place, const std::string& cause, std::string mend = {});
  explicit InputError(const std::string& cause, std::string mend = {}) : InputError({}, cause, std::move(mend)) {}

  [[nodiscard]] const Place& place() const { return place_; }
  [[nodiscard]] const std::string& mend() const { return mend_; }
  // The whole message, with the line of the file and a caret under the place.
  [[nodiscard]] std::string report() const;

 private:
  Place place_;
  std::string mend_;
};

}  // namespace bitexact
