// Parses the command line, runs the command, and turns errors into messages and exit codes.
#include <CLI/CLI.hpp>

#include "tb/cli/commands.hpp"
#include "tb/cli/earlier_results.hpp"
#include "tb/cli/man_page.hpp"

namespace bitexact {
namespace {

struct Entry {
  const char* name;
  std::unique_ptr<Subcommand> (*make)();
  const char* help;
};

const std::vector<Entry> commands{
    {"check", check_command, "Drive a design beside the golden reference, and compare raw sums and outputs"},
    {"replay", replay_command, "Run one saved case again and write its waveform"},
    {"wave", wave_command, "Open the last run's waveform in GTKWave"},
    {"export", export_command, "Write a self-checking Verilog bench with its vectors, for any simulator"},
    {"identify", identify_command, "Find out what arithmetic the RTL really does, and print it as a contract"},
    {"formula", formula_command, "Print the formula that a contract stands for, with the range and width of each line"},
    {"init", init_command, "Print a draft design file for your RTL"},
    {"model", model_command, "Run a real network's MAC layers through the RTL, beside its own runtime"},
    {"width", width_command, "Work out how wide an accumulator must be"},
    {"convert", convert_command, "Convert each row of a CSV file with the golden reference"},
    {"regress", regress_command, "Run a suite of designs, parameter sets and seeds into one JUnit file and one page"},
    {"merge", merge_command, "Join the shards of a suite, and notice a missing one"},
    {"doctor", doctor_command, "Say which tools were found, and how to get the others"},
    {"prove", prove_command, "Prove a block with no long sum against its contract for every input"},
    {"mutate", mutate_command, "Plant faults in the RTL, and report how many `check` catches"},
};

[[noreturn]] void refuse_extra(const CLI::App& app, const std::string& word) {
  const bool is_program = app.get_parent() == nullptr;
  const bool is_option = word.starts_with('-');
  const std::string help = fmt::format("`bitexact {}--help` lists them all", is_program ? "" : app.get_name() + " ");
  if (!is_option && !is_program)
    throw InputError(fmt::format("`bitexact {}` has no use for '{}'", app.get_name(), word), "remove it");
  std::vector<std::string> names;
  for (const CLI::Option* option : app.get_options()) {
    if (is_option && option->nonpositional()) names.push_back(option->get_name());
  }
  for (const Entry& command : commands) {
    if (!is_option) names.emplace_back(command.name);
  }
  throw InputError(fmt::format("unknown {} '{}'", is_option ? "option" : "command", word),
                   fmt::format("the nearest is '{}'; {}", nearest(word.substr(0, word.find('=')), names), help));
}

std::vector<CommandHelp> help_of_commands(const CLI::App& program) {
  std::vector<CommandHelp> all;
  for (const CLI::App* command : program.get_subcommands({})) {
    CommandHelp& help = all.emplace_back(CommandHelp{.name = command->get_name(), .help = command->get_description()});
    for (const CLI::Option* option : command->get_options()) {
      if (option == command->get_help_ptr()) continue;
      help.options.push_back({.name = option->get_positional() ? "" : option->get_name(),
                              .placeholder = option->get_items_expected_max() == 0 ? "" : option->get_type_name(),
                              .help = option->get_description(),
                              .required = option->get_required()});
    }
  }
  return all;
}

int parse_and_run(int count, char** arguments) {
  CLI::App app("Checks integer MAC arrays and requantizers against a golden reference, bit for bit.", "bitexact");
  app.set_version_flag("--version", "bitexact " BITEXACT_VERSION);
  bool prints_man_page = false;
  app.add_flag("--man", prints_man_page, "Print the man page, in roff");
  app.allow_extras();
  app.require_subcommand(0, 1);
  std::vector<std::pair<CLI::App*, std::unique_ptr<Subcommand>>> parsers;
  for (const Entry& command : commands) {
    auto& [parser, subcommand] = parsers.emplace_back(app.add_subcommand(command.name, command.help), command.make());
    Options options(*parser);
    subcommand->declare(options);
  }
  app.footer(exit_codes_line());
  try {
    app.parse(count, arguments);
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::ParseError& error) {
    throw InputError(error.what(), "--help lists the options");
  }
  if (!app.remaining().empty()) refuse_extra(app, app.remaining().front());
  if (prints_man_page) {
    fmt::print("{}", man_page(app.get_description(), help_of_commands(app)));
    return exit_pass;
  }
  for (const auto& [parser, subcommand] : parsers) {
    if (!parser->parsed()) continue;
    if (!parser->remaining().empty()) refuse_extra(*parser, parser->remaining().front());
    return subcommand->run();
  }
  fmt::print(stderr, "{}", app.help());
  return exit_bad_input;
}

}  // namespace

void Options::flag(const std::string& name, bool& target, const std::string& help) {
  app_.add_flag(name, target, help);
}

void Options::text(const std::string& name, const std::string& placeholder, std::string& target,
                   const std::string& help, bool required) {
  // An unset shell variable must not stand for the default: `check "$DESIGN"` would pass on the built-in engine.
  const auto take = [=, &target](const std::string& given) {
    if (given.empty())
      throw InputError(fmt::format("{} is empty", name.starts_with('-') ? name : placeholder),
                       "give it a value; is a variable not set?");
    target = given;
  };
  app_.add_option_function<std::string>(name, take, help)->type_name(placeholder)->required(required)->take_last();
}

void Options::list(const std::string& name, const std::string& placeholder, std::vector<std::string>& target,
                   const std::string& help, bool required) {
  app_.add_option(name, target, help)
      ->type_name(placeholder)
      ->required(required)
      ->allow_extra_args(!name.starts_with('-'));
}

void Options::value(const std::string& name, const std::string& placeholder,
                    const std::function<void(const Value&)>& take, const std::string& help) {
  const auto parse = [=](const std::string& text) { take(parse_option_value(text, name + " " + text)); };
  app_.add_option_function<std::string>(name, parse, help)->type_name(placeholder)->take_last();
}

std::string Options::command() const { return app_.get_name(); }

std::string Options::subject() const {
  for (const CLI::Option* option : app_.get_options()) {
    if (option->get_positional() && option->count() > 0) return option->results().back();
  }
  return {};
}

int run_program(int count, char** arguments) {
  try {
    const int code = parse_and_run(count, arguments);
    if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0)
      throw InputError("cannot write to the standard output", "check that its disk has space");
    return code;
  } catch (const InputError& error) {
    std::fputs(error.report().c_str(), stderr);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "error: %s\n", error.what());
  }
  withdraw_earlier_results({arguments + 1, arguments + count});
  return exit_bad_input;
}

}  // namespace bitexact
