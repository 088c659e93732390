#include "tb/dut/compiler.hpp"

#include <fstream>
#include <map>
#include <set>

#include "tb/dut/seal.hpp"
#include "tb/dut/verilator.hpp"
#include "tb/support/cache.hpp"
#include "tb/support/digest.hpp"
#include "tb/support/files.hpp"
#include "tb/support/progress.hpp"

namespace bitexact {
namespace {

using Words = std::vector<std::string>;

constexpr const char* flags_revision = "4";  // Raise it with any change to the flags in this file.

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

// A model is long blocks of loads and stores. In those g++ spends half of its time looking for stores that are dead and
// loads that are not needed, and finds few. It would also hoist what both arms of an `if` have in common, and must then
// spill it all.
Words flags_for(Optimisation level) {
  if (level == Optimisation::none) return {"-O0"};
  Words flags{level == Optimisation::full ? "-O3" : "-O1", "-march=native"};
  if (compiler_version().find("Free Software Foundation") == std::string::npos) return flags;
  flags = flags + Words{"-fno-dse", "-fno-ipa-modref", "--param=sccvn-max-alias-queries-per-access=100"};
  if (level == Optimisation::full)
    return flags + Words{"-fno-code-hoisting", "--param=dse-max-alias-queries-per-store=16"};
  return flags + Words{"-fno-tree-dse", "-fno-tree-pta", "-fno-tree-sra", "-fno-ipa-pure-const", "-fno-ipa-reference"};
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

// Saves starting Verilator to ask it.
fs::path root_named_in(const std::string& makefile) {
  constexpr std::string_view setting = "VERILATOR_ROOT = ";
  for (const std::string& line : split(makefile, "\n")) {
    if (line.starts_with(setting)) return trim(std::string_view(line).substr(setting.size()));
  }
  return verilator_root();
}

void expect_compiled(const Finished& run) {
  if (run.status == 0) return;
  const bool lacks_function = run.output.find("undefined reference") != std::string::npos;
  throw InputError(
      fmt::format("the C++ compiler failed on Verilator's output:\n{}", run.output.substr(0, most_compiler_output)),
      lacks_function
          ? "if the RTL imports that function, add its C or C++ file to `sources`; in C++ it must be extern \"C\""
          : "`bitexact doctor` checks the tools; CXX chooses the compiler");
}

// One run of the compiler, whose product goes into the cache.
struct Compilation {
  Words words;
  fs::path draft, product;
  double seconds = 1;  // An estimate.
};

// Makes the products that the cache lacks.
void compile_missing(std::vector<Compilation> compilations, const std::string& what) {
  std::erase_if(compilations, [](const Compilation& one) { return is_sealed(one.product); });
  std::ranges::stable_sort(compilations, std::greater{}, &Compilation::seconds);
  std::vector<Command> commands;
  double all_seconds = 0, done_seconds = 0;
  for (const Compilation& one : compilations) {
    commands.push_back({.words = one.words + Words{"-o", one.draft}});
    all_seconds += one.seconds;
  }
  Waiting::update(what, 0);
  run_commands(commands, job_limit(), [&](std::size_t index, const Finished& run) {
    expect_compiled(run);
    const Compilation& one = compilations[index];
    fs::rename(one.draft, one.product);
    seal(one.product);
    done_seconds += one.seconds;
    Waiting::update(what, done_seconds / all_seconds);
  });
}

class Builder {
 public:
  explicit Builder(const CompileJob& job)
      : job_(job),
        makefile_(read_file(job.folder / "Vmodel_classes.mk")),
        include_(root_named_in(read_file(job.folder / "Vmodel.mk")) / "include"),
        runtime_(cache_entry(Shelf::runtime, compiler_digest())) {
    // A conda environment keeps the libraries that traces need beside its Verilator.
    const fs::path prefix = verilator().program.parent_path().parent_path();
    common_ = compiler() + Words{"-std=gnu++17", "-fPIC", "-fvisibility=hidden", "-w", "-pipe"} +
              Words{"-I", include_, "-I", include_ / "vltstd", "-I", glue_folder(), "-idirafter", prefix / "include"};
    if (prefix != "/usr") library_path_ = {"-L" + (prefix / "lib").string(), "-Wl,-rpath," + (prefix / "lib").string()};
  }

  Optimisation build() {
    const std::vector<Unit> units = plan_units(generated_files(), job_.level, job_limit());
    // Of two copies of an inline function the linker takes the first, so the optimised units lead.
    const Words runtime = build_runtime(units), objects = build_units(units);
    link(objects + runtime);
    for (const fs::path object : objects) release_entry(object.parent_path());
    return units.front().level;
  }

 private:
  [[nodiscard]] std::vector<GeneratedFile> generated_files() const {
    std::vector<GeneratedFile> files;
    for (const std::string kind : {"FAST", "SLOW"}) {
      for (const std::string& stem : listed(makefile_, {"VM_CLASSES_" + kind, "VM_SUPPORT_" + kind})) {
        const std::string name = stem + ".cpp";
        files.push_back({.name = name, .bytes = fs::file_size(job_.folder / name), .runs_once = kind == "SLOW"});
      }
    }
    return files;
  }

  // g++ silently passes over a precompiled header if the command line defines a macro that the header looks at, and
  // can crash on one that was made with other flags. So every macro is in the header, and each level has its own.
  [[nodiscard]] std::string header_text() const {
    return fmt::format("{}{}#include \"prefix.hpp\"\n{}",
                       job_.level == Optimisation::none ? "" : "#define BITEXACT_TUNED\n", job_.prelude, job_.headers);
  }
  [[nodiscard]] fs::path header_for(Optimisation level) const {
    return runtime_ / (digest_of(header_text() + join(flags_for(level))) + ".hpp");
  }

  // Gives its objects.
  [[nodiscard]] Words build_runtime(const std::vector<Unit>& units) const {
    const FileLock lock(runtime_ / "lock");
    std::vector<Compilation> compilations;
    const auto add = [&](const fs::path& product, const Words& words) {
      compilations.push_back({.words = common_ + words, .draft = product.string() + ".part", .product = product});
    };
    Words objects;
    for (const std::string& name : listed(makefile_, {"VM_GLOBAL_FAST", "VM_GLOBAL_SLOW"})) {
      objects.push_back(runtime_ / (name + ".o"));
      add(objects.back(), {name == "verilated" ? "-O1" : "-O0", "-DBITEXACT_RUNTIME", "-include",
                           glue_folder() / "prefix.hpp", "-c", include_ / (name + ".cpp")});
    }
    std::set<Optimisation> levels;
    for (const Unit& unit : units) levels.insert(unit.level);
    for (const Optimisation level : levels) {
      const fs::path header = header_for(level);
      if (digest_of_file(header) != digest_of(header_text())) write_file(header, header_text());
      add(header.string() + ".gch", flags_for(level) + Words{"-x", "c++-header", header});
    }
    compile_missing(std::move(compilations), "building: Verilator's runtime, once");
    return objects;
  }

  // An object is filed under all that went into it, so that an edit compiles only the units that it changes.
  [[nodiscard]] Words build_units(const std::vector<Unit>& units) const {
    std::map<fs::path, std::string> headers;
    for (const fs::directory_entry& file : fs::directory_iterator(job_.folder)) {
      if (file.path().extension() == ".h") headers[file.path().filename()] = digest_of_file(file);
    }
    std::string shared_key = compiler_digest();
    for (const auto& [name, digest] : headers) shared_key += name.string() + digest;

    std::vector<Compilation> compilations;
    Words objects;
    for (const Unit& unit : units) {
      std::string text = objects.empty() ? job_.glue : "";
      std::string key = shared_key + header_for(unit.level).filename().string();
      for (const std::string& name : unit.files) {
        text += fmt::format("#include \"{}\"\n", name);
        key += digest_of_file(job_.folder / name);
      }
      const fs::path source = job_.folder / fmt::format("unit{}.cpp", objects.size());
      write_file(source, text);
      objects.push_back(cache_entry(Shelf::objects, digest_of(key + text)) / "unit.o");
      compilations.push_back({.words = common_ + flags_for(unit.level) +
                                       Words{"-include", header_for(unit.level), "-I", job_.folder, "-c", source},
                              .draft = source.string() + ".o",
                              .product = objects.back(),
                              .seconds = unit.seconds});
    }
    compile_missing(std::move(compilations), "building: compiling the model");
    return objects;
  }

  void link(const Words& objects) const {
    Words words = compiler() + Words{"-shared", "-s", "-Wl,--no-undefined", "-o", job_.library} + objects +
                  job_.link_words + library_path_ + Words{"-pthread"};
    if (std::ranges::count(listed(makefile_, {"VM_GLOBAL_FAST"}), "verilated_fst_c") > 0) {
      words.emplace_back("-lz");
      if (fs::exists(include_ / "fstcpp")) words.emplace_back("-llz4");
    }
    expect_compiled(run_command({.words = words, .folder = job_.link_folder}));
  }

  const CompileJob& job_;
  std::string makefile_;
  fs::path include_, runtime_;
  Words common_, library_path_;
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

Optimisation compile_model(const CompileJob& job) { return Builder(job).build(); }

}  // namespace bitexact
