#include "tb/dut/model.hpp"

#include <dlfcn.h>
#include <malloc.h>

#include "tb/dut/compiler.hpp"
#include "tb/dut/design_size.hpp"
#include "tb/dut/dpi.hpp"
#include "tb/dut/elaborate.hpp"
#include "tb/dut/meaning/faithful_text.hpp"
#include "tb/dut/seal.hpp"
#include "tb/dut/verilator.hpp"
#include "tb/dut/visible_variables.hpp"
#include "tb/dut/wrapper.hpp"
#include "tb/support/cache.hpp"
#include "tb/support/digest.hpp"
#include "tb/support/files.hpp"
#include "tb/support/progress.hpp"
#include "tb/support/regex.hpp"

namespace bitexact {
namespace {

using Words = std::vector<std::string>;

constexpr int first_with_change_detection = 5050, first_with_sound_gates = 5052;
constexpr int first_with_balanced_concatenations = 5032;
constexpr const char* edits_revision = "15";  // Raise it with any change to the edits that make a text faithful.
// What full optimisation costs and what it saves in a cycle both grow with the model, so it pays from a count of
// cycles.
constexpr std::uint64_t cycles_that_repay_optimising = 3'000'000;

bool is_conservative(Build build) { return build == Build::conservative || build == Build::traced; }

// These go before the user's arguments, since -O3 turns every optimisation on again.
Words optimisations_for(Build build) {
  // With more statements to a gate, fewer values are stored between two uses.
  // The compiler's time grows faster than a function's length, and past this length its code gets slower too.
  if (!is_conservative(build)) return {"-O3", "--gate-stmts", "400", "--output-split-cfuncs", "10000"};
  // -O0 would be safer still, but a large array then takes minutes and gigabytes.
  return {"-fno-gate", "-fno-dfg",   "-fno-life",   "-fno-life-post", "-fno-subst",      "-fno-table",
          "-fno-case", "-fno-split", "-fno-expand", "-fno-reorder",   "-fno-merge-cond", "--output-split-cfuncs",
          "10000"};
}

Words options_for(const Design& design, Build build) {
  Words options{"--cc", "--top-module", wrapper_module, "--no-skip-identical"};
  options.insert(options.end(), {"--no-decoration", "--output-split", "2000"});  // Small files make even units.
  options.insert(options.end(), {"--x-initial", "unique", "--x-assign", "unique"});
  // The design's own warnings came out when it was elaborated; the wrapper's are of no interest.
  options.insert(options.end(), {"-Wno-lint", "-Wno-style", "-Wno-ENUMVALUE", "-Wno-BLKANDNBLK"});
  // In 5.006 this optimisation gets logic such as ~a[1] ^ a[1] ^ b wrong, and it gains nothing on arithmetic.
  options.emplace_back("-fno-const-bit-op-tree");
  if (verilator().number < first_with_sound_gates && design.netlist.hazards->confuses_gate_optimiser)
    options.emplace_back("-fno-gate");
  // These passes join the assignments to a vector's parts into one concatenation, which takes quadratic time.
  if (verilator().number < first_with_balanced_concatenations && has_unexpanded_vector(design.netlist))
    options.insert(options.end(), {"-fno-dfg", "-fno-assemble"});
  if (verilator().number >= first_with_change_detection) options.emplace_back("-fno-ico-change-detect");
  if (build == Build::traced) {
    options.insert(options.end(), {"--trace-fst", "--trace-structs", "--output-split-ctrace", "300"});
    options.insert(options.end(), {"--trace-max-width", "4096", "--trace-max-array", "256"});
  }
  if (build == Build::coverage) options.insert(options.end(), {"--coverage-line", "--coverage-toggle"});
  return options;
}

// Takes back the edits on the lines that Verilator refuses. False if its errors have nothing to do with them.
bool unwrap_refused(SourceText& text, const std::string& output, Words& notes) {
  static const Regex error(R"(^%Error[-\w]*: (?:Internal Error: )?(.*?):(\d+):)");
  bool has_changed = false;
  for (const std::string& line : split(output, "\n")) {
    const auto place = line.starts_with("%Error") ? error.search(line) : std::nullopt;
    if (!place || !text.unwrap(place->at(1), std::stoi(place->at(2)))) continue;
    notes.push_back(fmt::format("An x that arises at {}:{} is not simulated: Verilator cannot build the test for it.",
                                place->at(1), place->at(2)));
    has_changed = true;
  }
  return has_changed;
}

// Older versions can delay an assignment to an array's element only in a loop that they unroll. Each call lets longer
// loops be unrolled. False if Verilator's errors are of another kind, or if the loop is too long for that.
bool unroll_more(const std::string& output, int& rounds) {
  constexpr int first_rounds = 128, step = 8, most_rounds = 8192;
  if (output.find("%Error-BLKLOOPINIT") == std::string::npos || rounds == most_rounds) return false;
  rounds = std::max(first_rounds, rounds * step);
  return true;
}

// Leaves Verilator's C++ in `work`, and gives the model's notes.
Words verilate(const Design& design, Build build, const std::string& wrapper, const fs::path& work, bool is_open) {
  // The C++ must not name this folder, or no object could be used again.
  write_file(work / "bitexact.sv", "`line 1 \"bitexact.sv\" 0\n" + wrapper);
  SourceText text(design.sources, design.netlist.hazards->module_files, false);
  Words notes = make_faithful(text, *design.netlist.hazards);
  if (is_open) {
    const VisibleVariables visible = visible_variables(design.sources);
    write_file(work / "open.vlt", visible.config);
    leave_untraced(text, visible.untraced);
  }
  Words optimisations = optimisations_for(build);
  int rounds_unrolled = 0;
  while (true) {
    Sources sources = text.is_edited() ? text.save(work / "design.sv") : design.sources;
    sources.files.push_back(work / "bitexact.sv");
    if (is_open) sources.files.insert(sources.files.begin(), work / "open.vlt");
    sources.verilator_args.insert(sources.verilator_args.begin(), optimisations.begin(), optimisations.end());
    Words options = options_for(design, build);
    if (rounds_unrolled > 0)
      options.insert(options.end(), {"--unroll-count", std::to_string(rounds_unrolled), "--unroll-stmts", "10000000"});
    const Finished run = run_verilator(sources, work, options);
    const bool has_crashed = run.status != 0 && run.output.find("Internal Error") != std::string::npos;
    const Words fewer = optimisations_for(Build::conservative);
    if (has_crashed && std::exchange(optimisations, fewer) != fewer) continue;
    if (run.status != 0 && unroll_more(run.output, rounds_unrolled)) continue;
    if (run.status != 0 && unwrap_refused(text, run.output, notes)) continue;
    expect_success(run, sources);
    // The library is filed under the sources as they were elaborated, so those must be what Verilator just read.
    expect_unchanged(design.sources, design.netlist);
    return notes;
  }
}

Optimisation compile(const Design& design, Build build, Optimisation level, bool two_phases, const fs::path& work) {
  const bool traced = build == Build::traced;
  Words addresses;
  for (const WrapperPort& port : port_list(design.binding, traced)) addresses.push_back("&model->" + port.name);
  const std::string model_class = read_file(work / "Vmodel.cpp");
  const auto calls = [&](const char* function) { return model_class.find(function) != std::string::npos; };
  const auto define = [](const char* name, bool value) { return fmt::format("#define {} {:d}\n", name, value); };
  return compile_model({.folder = work,
                        .prelude = define("VM_TRACE", traced) + define("VM_TRACE_FST", traced) +
                                   define("VM_COVERAGE", build == Build::coverage),
                        .headers = traced ? "#include \"verilated_fst_c.h\"\n" : "",
                        .glue = define("BITEXACT_TWO_PHASES", two_phases) +
                                define("BITEXACT_HAS_EVAL", calls("root___eval(")) +
                                define("BITEXACT_HAS_REGIONS", calls("m_evalLoop") && calls("root___eval_react(")) +
                                fmt::format("#define BITEXACT_PORTS {}\n#include \"glue.inc\"\n", join(addresses)),
                        .level = level,
                        .link_words = compile_dpi(design.sources, work),
                        .link_folder = design.sources.folder,
                        .library = work / "model.so"});
}

fs::path library_in(const fs::path& folder, Optimisation level) {
  return folder / (level == Optimisation::quick ? "quick.so" : "model.so");
}

// A library that is optimised at least so much.
std::optional<fs::path> cached_library(const fs::path& folder, Optimisation level) {
  if (!is_sealed(folder / "notes")) return std::nullopt;
  for (const Optimisation found : {Optimisation::full, level}) {
    if (is_sealed(library_in(folder, found))) return library_in(folder, found);
  }
  return std::nullopt;
}

}  // namespace

bool needs_two_phases(const Design& design) {
  const std::optional<Control>& clock = design.binding.clock;
  const Netlist& netlist = design.netlist;
  return clock && !(clock->inverted ? netlist.falling_edge_only : netlist.rising_edge_only).contains(clock->bit.signal);
}

ModelLibrary build_model(const Design& design, Build build, std::uint64_t cycles) {
  const bool two_phases = is_conservative(build) || needs_two_phases(design);
  const std::string wrapper = wrapper_source(design, build == Build::traced, two_phases);
  const fs::path folder = cache_entry(
      Shelf::models, digest_of(design.netlist.digest + dpi_digest(design.sources) + compiler_digest() + edits_revision +
                               join(optimisations_for(build)) + join(options_for(design, build)) + wrapper));
  Optimisation level = cycles < cycles_that_repay_optimising ? Optimisation::quick : Optimisation::full;
  if (is_conservative(build)) level = Optimisation::none;

  std::optional<fs::path> path = cached_library(folder, level);
  std::optional<FileLock> lock;
  if (!path) {
    lock.emplace(folder / "lock");
    path = cached_library(folder, level);
  }
  const bool was_cached = path.has_value();
  if (!was_cached) {
    const Waiting waiting("building: Verilator writes the model");
    malloc_trim(0);  // The tools need the memory that a large design's syntax tree took.
    const fs::path work = folder / "work";
    const auto make = [&](bool is_open) {
      fs::remove_all(work);
      make_folder(work);
      write_file(folder / "notes", join(verilate(design, build, wrapper, work, is_open), "\n"));
      seal(folder / "notes");
      return library_in(folder, compile(design, build, level, two_phases, work));
    };
    // A traced build is open: its variables can be read. One that Verilator cannot make so does without.
    try {
      path = make(build == Build::traced);
    } catch (const InputError&) {
      if (build != Build::traced) throw;
      path = make(false);
    }
    fs::rename(work / "model.so", *path);
    seal(*path);
    if (std::getenv("BITEXACT_KEEP_BUILD") == nullptr) fs::remove_all(work);
    trim_cache();
  }
  return {.path = *path, .build = build, .was_cached = was_cached, .notes = split(read_file(folder / "notes"), "\n")};
}

const ModelInterface& load_model(const Design& design, const ModelLibrary& library) {
  void* handle = dlopen(library.path.c_str(), RTLD_NOW | RTLD_LOCAL);
  void* symbol = handle != nullptr ? dlsym(handle, "bitexact_model") : nullptr;
  if (symbol == nullptr) {
    throw InputError(fmt::format("cannot load the model: {}", dlerror()),
                     fmt::format("delete '{}'", library.path.parent_path().string()));
  }
  fs::current_path(design.sources.folder);
  std::ignore = std::freopen("/dev/null", "w", stdout);
  return *static_cast<const ModelInterface*>(symbol);
}

}  // namespace bitexact
