// The commands of the program, and how one declares its options. No command sees the parser library.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "tb/support/value.hpp"

namespace CLI {  // NOLINT(readability-identifier-naming)
class App;
}

namespace bitexact {

// A name without dashes is positional. `placeholder` stands for the value in the help.
class Options {
 public:
  explicit Options(CLI::App& app) : app_(app) {}

  void flag(const std::string& name, bool& target, const std::string& help);
  void text(const std::string& name, const std::string& placeholder, std::string& target, const std::string& help,
            bool required = false);
  // An option may be given many times; a positional takes all that is left.
  void list(const std::string& name, const std::string& placeholder, std::vector<std::string>& target,
            const std::string& help, bool required = false);
  // `take` gets the argument as a TOML value whose errors name the option.
  void value(const std::string& name, const std::string& placeholder, const std::function<void(const Value&)>& take,
             const std::string& help);

  // `target` is an integer or an optional one.
  template <class Target>
  void integer(const std::string& name, const std::string& placeholder, Target& target, std::int64_t min,
               std::int64_t max, const std::string& help) {
    value(
        name, placeholder, [&target, min, max](const Value& given) { target = given.integer(min, max); }, help);
  }

  [[nodiscard]] std::string command() const;
  // Once the line is parsed: the first positional argument, or nothing.
  [[nodiscard]] std::string subject() const;

 private:
  CLI::App& app_;
};

class Subcommand {
 public:
  virtual ~Subcommand() = default;
  virtual void declare(Options& options) = 0;
  // Gives the exit code, or throws InputError.
  virtual int run() = 0;
};

// One file each.
std::unique_ptr<Subcommand> check_command();
std::unique_ptr<Subcommand> replay_command();
std::unique_ptr<Subcommand> export_command();
std::unique_ptr<Subcommand> wave_command();
std::unique_ptr<Subcommand> identify_command();
std::unique_ptr<Subcommand> formula_command();
std::unique_ptr<Subcommand> init_command();
std::unique_ptr<Subcommand> width_command();
std::unique_ptr<Subcommand> convert_command();
std::unique_ptr<Subcommand> regress_command();
std::unique_ptr<Subcommand> merge_command();
std::unique_ptr<Subcommand> doctor_command();
std::unique_ptr<Subcommand> model_command();
std::unique_ptr<Subcommand> prove_command();
std::unique_ptr<Subcommand> mutate_command();

int run_program(int count, char** arguments);

}  // namespace bitexact
