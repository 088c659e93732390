#include "tb/design/vhdl.hpp"

#include "tb/support/cache.hpp"
#include "tb/support/digest.hpp"
#include "tb/support/files.hpp"
#include "tb/support/process.hpp"
#include "tb/support/regex.hpp"

namespace bitexact {
namespace {

using Words = std::vector<std::string>;

constexpr const char* revision = "9";  // Raise it with any change to the text that is written.
constexpr std::size_t longest_declaration = 1000;

fs::path ghdl(const Place& at) {
  if (const auto found = find_program("ghdl")) return *found;
  throw InputError(at, "VHDL needs GHDL, and there is no `ghdl` on PATH",
                   "sudo apt-get install ghdl, or take a release from github.com/ghdl/ghdl");
}

// In lower case, without comments, and cut at each semicolon.
Words statements_of(const std::vector<fs::path>& files) {
  std::string text;
  for (const fs::path& file : files) {
    for (const std::string& line : split(read_file(file), "\n")) text += line.substr(0, line.find("--")) + " ";
  }
  return split(lower_case(join(split(text), " ")), ";");
}

// Such as the contents of a ROM. Their names may be computed, so there is no telling which files those are.
bool reads_files(const Words& statements) {
  static const Regex opens(R"(\bfile \w[\w ,]*:.* (open|is) |\bfile_open\b)");
  return std::ranges::any_of(statements, [](const std::string& statement) {
    for (std::size_t at = statement.find("file"); at != std::string::npos; at = statement.find("file", at + 1)) {
      if (opens.search(statement.substr(at, longest_declaration))) return true;
    }
    return false;
  });
}

// The design file gives true as 1, and a text in quotes.
std::string generic_option(const ParameterValue& parameter, const Words& statements) {
  const Regex declaration(fmt::format(R"(\b{}\b[\w ,]*: ?(?:in )?(\w+))", lower_case(parameter.name)));
  std::string type;
  for (const std::string& statement : statements) {
    const auto groups = declaration.search(statement.substr(0, longest_declaration));
    if (!groups) continue;
    type = groups->at(1);
    break;
  }
  std::string value = parameter.literal;
  if (value.starts_with('"')) value = parse_option_value(value, parameter.name).text();
  if (type == "boolean" && (value == "0" || value == "1")) value = value == "1" ? "true" : "false";
  if ((type == "std_logic" || type == "std_ulogic" || type == "bit") && value.size() == 1) value = "'" + value + "'";
  return fmt::format("-g{}={}", parameter.name, value);
}

struct Message {
  Place place;
  bool is_error = false;  // Not a warning or a note.
  std::string text;
};

std::vector<Message> messages_in(const std::string& output) {
  static const Regex placed(R"(^(.*?):(\d+):(\d+):(?:(warning|note|error):)? *(.*)$)");
  std::vector<Message> messages;
  for (const std::string& line : split(output, "\n")) {
    const auto groups = line.size() > longest_declaration ? std::nullopt : placed.match(line);
    if (!groups) continue;
    const Regex::Groups& parts = *groups;
    messages.push_back({.place = {.file = parts[1], .line = std::stoi(parts[2]), .column = std::stoi(parts[3])},
                        .is_error = parts[4].empty() || parts[4] == "error",
                        .text = parts[5]});
  }
  return messages;
}

std::string mend_for(const Message& error) {
  if (error.text.starts_with("unhandled"))
    return "this GHDL lacks that operation for this type: convert its operand to another, or try a newer GHDL";
  if (error.text.find("not found in library") != std::string::npos)
    return "add its file to `sources`, or a VHDL model if it is a vendor's; all libraries are compiled as `work`";
  if (error.text.starts_with("no declaration for"))
    return "check its spelling; a vendor's cell needs a VHDL model and its package of components among `sources`";
  return "the design must be synthesizable, with each package that it uses among `sources`";
}

// Whether the text was understood, and its first error is a name that nothing declares.
bool only_lacks_a_name(const Finished& run) {
  const std::vector<Message> messages = messages_in(run.output);
  const auto error = std::ranges::find_if(messages, &Message::is_error);
  return error != messages.end() && (error->text.starts_with("no declaration for") ||
                                     error->text.find("not found in library") != std::string::npos);
}

bool is_unparsed(const Finished& run) { return run.output.find("is expected") != std::string::npos; }

[[noreturn]] void refuse(const Finished& run, const Sources& sources, const Place& at) {
  for (const ParameterValue& parameter : sources.parameters) {
    if (lower_case(run.output).find(fmt::format("no generic \"{}\"", lower_case(parameter.name))) == std::string::npos)
      continue;
    throw InputError(parameter.place, fmt::format("entity '{}' has no generic '{}'", sources.top, parameter.name),
                     "check its spelling, or remove it");
  }
  for (const Message& message : messages_in(run.output)) {
    if (message.is_error) throw InputError(message.place, "GHDL: " + message.text, mend_for(message));
  }
  if (run.output.find("GHDL Bug occurred") != std::string::npos || run.status > 128) {
    throw InputError(at, "GHDL itself crashed on these sources, which may well be right",
                     "try a newer GHDL, or give the Verilog netlist that your synthesis tool writes");
  }
  throw InputError(sources.top_place, fmt::format("GHDL cannot synthesize the design: {}", trim(run.output)),
                   "check the name of the top entity, and the generics");
}

// GHDL would leave its outputs undriven.
void refuse_black_boxes(const Finished& run) {
  for (const Message& message : messages_in(run.output)) {
    if (message.text.find("is not bound") == std::string::npos) continue;
    throw InputError(message.place, message.text, "add the entity's source, or a VHDL model of the cell, to `sources`");
  }
}

// GHDL synthesizes `case?` as a plain `case`, in which a choice with a '-' is never taken.
void refuse_wildcard_choices(const Finished& run) {
  for (const Message& message : messages_in(run.output)) {
    if (!message.text.starts_with("choice with meta-value is ignored")) continue;
    const std::string text = replace_all(join(statements_of({message.place.file}), ";"), " ?", "?");
    if (text.find("case?") == std::string::npos && text.find("select?") == std::string::npos) continue;
    throw InputError(message.place, "GHDL leaves out a choice that has a '-' in it",
                     "write the choices as conditions, with `if` and std_match");
  }
}

// The generics that are whole numbers or booleans, as parameters. GHDL prints the top entity with their values.
std::string parameters_of(const std::string& vhdl, const std::string& top, const Sources& sources) {
  static const Regex generic(R"(^\s*(\w+) *: .* := (true|false|(?:- ?)?\d+);?$)");
  std::map<std::string, std::string> values;
  const std::size_t start = std::min(vhdl.find(fmt::format("entity {} is", top)), vhdl.size());
  for (const std::string& line : split(vhdl.substr(start, vhdl.find("  port (", start) - start), "\n")) {
    const auto groups = line.size() > longest_declaration ? std::nullopt : generic.match(line);
    if (!groups) continue;
    const std::string value = replace_all(groups->at(2), " ", "");
    values[groups->at(1)] = value == "true" ? "1" : value == "false" ? "0" : value;
  }
  for (const ParameterValue& parameter : sources.parameters) values[parameter.name] = parameter.literal;
  std::string text;
  for (const auto& [name, value] : values) text += fmt::format("  parameter \\{} = {};\n", name, value);
  return text;
}

// The top module comes last.
std::string top_of(const std::string& verilog) {
  const std::size_t start = verilog.rfind("\nmodule ") + 8;
  return verilog.substr(start, verilog.find('\n', start) - start);
}

std::string synthesize(const Sources& sources, const Words& generics, const Place& at) {
  const ScratchFolder scratch;
  // GHDL reads copies, each in a folder of its own.
  std::vector<fs::path> copies;
  for (const std::string& text : in_one_library(sources.files)) {
    copies.push_back(scratch.path() / std::to_string(copies.size()) / "source.vhd");
    make_folder(copies.back().parent_path());
    write_file(copies.back(), text);
  }
  const auto with_own_paths = [&](std::string text) {
    for (std::size_t i = 0; i < copies.size(); ++i)
      text = replace_all(text, copies[i].string(), sources.files[i].string());
    return text;
  };
  const auto run = [&](const std::string& standard, const std::string& language) {
    // The netlist goes to a file, apart from the messages.
    Words words{"sh", "-c", R"(exec "$@" > "$0")", scratch.path() / language, ghdl(at), "--synth"};
    words.insert(words.end(), {"--std=" + standard, "-fsynopsys", "-frelaxed", "--no-formal", "--out=" + language,
                               "--workdir=" + scratch.path().string()});
    words.insert(words.end(), generics.begin(), generics.end());
    words.insert(words.end(), copies.begin(), copies.end());
    words.emplace_back("-e");
    if (!sources.top.empty()) words.push_back(sources.top);
    Finished finished = run_command({.words = words, .folder = sources.folder});
    finished.output = with_own_paths(finished.output);
    return finished;
  };
  // Older VHDL may use a word such as `default` or `force` as a name.
  std::string standard = "08";
  Finished first = run(standard, "verilog");
  if (first.status != 0) {
    standard = "93c";
    const Finished retry = run(standard, "verilog");
    if (retry.status != 0) refuse(only_lacks_a_name(retry) && is_unparsed(first) ? retry : first, sources, at);
    first = retry;
  }
  refuse_black_boxes(first);
  refuse_wildcard_choices(first);
  for (const char* language : {"vhdl", "raw"}) {
    if (const Finished other = run(standard, language); other.status != 0) refuse(other, sources, at);
  }
  const std::string vhdl = read_file(scratch.path() / "vhdl");
  std::string verilog =
      "// Synthesized by GHDL. Each comment gives the place in the VHDL.\n"
      "// verilator lint_off WIDTH\n// verilator lint_off UNOPTFLAT\n"
      "// verilator lint_off CASEINCOMPLETE\n" +
      mended_verilog(with_own_paths(read_file(scratch.path() / "verilog")), vhdl, read_file(scratch.path() / "raw"));
  verilog.insert(verilog.rfind("endmodule"), parameters_of(vhdl, top_of(verilog), sources));
  return verilog;
}

}  // namespace

bool is_vhdl(const fs::path& file) {
  const std::string extension = lower_case(file.extension().string());
  return extension == ".vhd" || extension == ".vhdl";
}

void translate_vhdl(Sources& sources, const Place& at) {
  if (std::ranges::none_of(sources.files, is_vhdl)) return;
  if (const auto other = std::ranges::find_if_not(sources.files, is_vhdl); other != sources.files.end()) {
    throw InputError(at, fmt::format("VHDL cannot be mixed with Verilog, such as '{}'", shown(*other)),
                     "give the Verilog netlist of the VHDL part, as your synthesis tool writes it");
  }
  Words generics;
  const Words statements = statements_of(sources.files);
  for (const ParameterValue& parameter : sources.parameters) generics.push_back(generic_option(parameter, statements));
  std::string key = revision + run_command({.words = {ghdl(at), "--version"}}).output + sources.top + join(generics);
  for (const fs::path& file : sources.files) key += file.string() + digest_of_file(file);
  // A design that reads files is synthesized each time, and filed under the outcome.
  const std::string fresh = reads_files(statements) ? synthesize(sources, generics, at) : "";

  const fs::path folder = cache_entry(Shelf::vhdl, digest_of(key + fresh));
  const fs::path file = folder / "synthesized.v";
  const FileLock lock(folder / "lock");
  if (!fs::exists(file)) write_file(file, fresh.empty() ? synthesize(sources, generics, at) : fresh);
  sources.files = {file};
  sources.top = top_of(read_file(file));
}

}  // namespace bitexact
