#include "tb/dut/compiler.hpp"

#include <fstream>

#include "tb/dut/seal.hpp"
#include "tb/dut/verilator.hpp"
#include "tb/support/digest.hpp"
#include "tb/support/files.hpp"

namespace bitexact {
namespace {

using Words = std::vector<std::string>;

// Past this much C++, optimising fully takes longer than any run gains.
constexpr std::uintmax_t most_bytes_fully_optimised = 6 * mebibyte;
constexpr std::uintmax_t bytes_per_unit = mebibyte;
constexpr const char* flags_revision = "3";  // Raise it with any change to the flags in this file.

Words operator+(Words words, const Words& more) {
  words.insert(words.end(), more.begin(), more.end());
  return words;
}

fs::path glue_folder() { return resource_folder() / "model"; }

// Models are built for this CPU, so a cache that several machines share must tell them apart.
std::string cpu_features() {
  std::ifstream info("/proc/cpuinfo");
  for (std::string line; std::getline(info, line);) {
    if (line.starts_with("flags") || line.starts_with("Features")) return line;
  }
  return {};
}

const std::string& compiler_version() {
  static const std::string text = run_command({compiler() + Words{"--version"}}).output;
  return text;
}

// g++ would hoist what both arms of an `if` have in common, and in a model's long blocks must then spill it all.
Words optimised(const char* level) {
  const bool is_gcc = compiler_version().find("Free Software Foundation") != std::string::npos;
  return Words{level, "-march=native"} + (is_gcc ? Words{"-fno-code-hoisting"} : Words{});
}

// The values of `NAME += a b ...` in a makefile that Verilator wrote.
Words listed(const std::string& makefile, const Words& names) {
  Words values;
  for (const std::string& line : split(replace_all(makefile, "\\\n", " "), "\n")) {
    const Words words = split(line);
    if (words.size() > 2 && words[1] == "+=" && std::ranges::count(names, words[0]) > 0)
      values.insert(values.end(), words.begin() + 2, words.end());
  }
  return values;
}

void run_all(const std::vector<Command>& commands) {
  run_commands(commands, processor_count(), [](std::size_t, const Finished& run) {
    if (run.status == 0) return;
    const bool lacks_function = run.output.find("undefined reference") != std::string::npos;
    throw InputError(
        fmt::format("the C++ compiler failed on Verilator's output:\n{}", run.output.substr(0, most_compiler_output)),
        lacks_function
            ? "if the RTL imports that function, add its C or C++ file to `sources`; in C++ it must be extern \"C\""
            : "`bitexact doctor` checks the tools; CXX chooses the compiler");
  });
}

class Builder {
 public:
  explicit Builder(const CompileJob& job)
      : job_(job),
        makefile_(read_file(job.folder / "Vmodel_classes.mk")),
        include_(verilator_root() / "include"),
        runtime_(cache_folder() / "runtime" / compiler_digest()) {
    // A conda environment keeps the libraries that traces need beside its Verilator.
    const fs::path prefix = verilator().program.parent_path().parent_path();
    common_ = compiler() + Words{"-std=gnu++17",
                                 "-fPIC",
                                 "-fvisibility=hidden",
                                 "-w",
                                 "-pipe",
                                 "-I" + include_.string(),
                                 "-I" + (include_ / "vltstd").string(),
                                 "-I" + glue_folder().string(),
                                 "-idirafter",
                                 prefix / "include"};
    if (prefix != "/usr") library_path_ = {"-L" + (prefix / "lib").string(), "-Wl,-rpath," + (prefix / "lib").string()};
  }

  void build() {
    const Words fast = listed(makefile_, {"VM_CLASSES_FAST", "VM_SUPPORT_FAST"}),
                slow = listed(makefile_, {"VM_CLASSES_SLOW", "VM_SUPPORT_SLOW"});
    std::uintmax_t size = 0;
    for (const std::string& name : fast) size += fs::file_size(job_.folder / (name + ".cpp"));
    build_runtime();
    if (job_.tuned) {
      add_units(
          fast, job_.glue,
          optimised(size > most_bytes_fully_optimised ? "-O1" : "-O3") + Words{"-include", runtime_ / "fast.hpp"});
      add_units(slow, "", {"-O0", "-include", runtime_ / "slow.hpp"});
    } else {
      add_units(fast + slow, job_.glue, {"-O0", "-include", runtime_ / "stock.hpp"});
    }
    run_all(units_);
    Words link = compiler() + Words{"-shared", "-s", "-Wl,--no-undefined", "-o", job_.library} + objects_ +
                 job_.link_words + library_path_ + Words{"-pthread"};
    if (std::ranges::count(listed(makefile_, {"VM_GLOBAL_FAST"}), "verilated_fst_c") > 0) {
      link.emplace_back("-lz");
      if (fs::exists(include_ / "fstcpp")) link.emplace_back("-llz4");
    }
    run_all({{link, job_.link_folder}});
  }

 private:
  void build_runtime() {
    make_folder(runtime_);
    const FileLock lock(runtime_ / "lock");
    std::vector<Command> commands;
    std::vector<fs::path> made;
    const auto make = [&](const fs::path& product, const Words& words) {
      if (is_sealed(product)) return;
      commands.push_back({common_ + words + Words{"-o", product.string() + ".part"}});
      made.push_back(product);
    };
    for (const std::string& name : listed(makefile_, {"VM_GLOBAL_FAST", "VM_GLOBAL_SLOW"})) {
      objects_.push_back(runtime_ / (name + ".o"));
      make(objects_.back(), {name == "verilated" ? "-O1" : "-O0", "-DBITEXACT_RUNTIME", "-include",
                             glue_folder() / "prefix.hpp", "-c", include_ / (name + ".cpp")});
    }
    const auto precompile = [&](const std::string& name, const Words& flags) {
      const std::string text = fmt::format("{}#include \"prefix.hpp\"\n", job_.tuned ? "#define BITEXACT_TUNED\n" : "");
      if (digest_of_file(runtime_ / name) != digest_of(text)) write_file(runtime_ / name, text);
      make(runtime_ / (name + ".gch"), flags + Words{"-x", "c++-header", runtime_ / name});
    };
    if (job_.tuned) precompile("fast.hpp", optimised("-O3"));
    precompile(job_.tuned ? "slow.hpp" : "stock.hpp", {"-O0"});
    run_all(commands);
    for (const fs::path& product : made) {
      fs::rename(product.string() + ".part", product);
      seal(product);
    }
  }

  // Verilator's many small files compile faster together.
  void add_units(const Words& names, std::string text, const Words& flags) {
    std::uintmax_t size = 0;
    for (const std::string& name : names) {
      text += fmt::format("#include \"{}.cpp\"\n", name);
      size += fs::file_size(job_.folder / (name + ".cpp"));
      if (size < bytes_per_unit && &name != &names.back()) continue;
      const fs::path unit = job_.folder / fmt::format("unit{}.cpp", units_.size());
      write_file(unit, text);
      objects_.push_back(unit.string() + ".o");
      units_.push_back(
          {common_ + flags + job_.defines + Words{"-I" + job_.folder.string(), "-c", unit, "-o", objects_.back()}});
      text.clear();
      size = 0;
    }
  }

  const CompileJob& job_;
  std::string makefile_;
  fs::path include_, runtime_;
  Words common_, library_path_, objects_;
  std::vector<Command> units_;
};

}  // namespace

const Words& compiler() {
  static const Words words = [] {
    const char* chosen = std::getenv("CXX");
    Words found = split(chosen != nullptr ? chosen : "");
    if (found.empty()) found = {"g++"};
    found.front() = need_program(found.front());
    return found;
  }();
  return words;
}

const std::string& compiler_digest() {
  static const std::string digest = [] {
    std::string text = join(compiler()) + compiler_version() + cpu_features() + verilator().program.string() +
                       verilator().version + flags_revision;
    for (const char* name : {"prefix.hpp", "signed.hpp", "interface.hpp", "glue.inc"})
      text += read_file(glue_folder() / name);
    return digest_of(text);
  }();
  return digest;
}

void compile_model(const CompileJob& job) { Builder(job).build(); }

}  // namespace bitexact
