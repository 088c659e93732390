#include "tb/dut/model.hpp"

#include <dlfcn.h>

#include "tb/dut/compiler.hpp"
#include "tb/dut/elaborate.hpp"
#include "tb/dut/verilator.hpp"
#include "tb/dut/wrapper.hpp"
#include "tb/support/digest.hpp"
#include "tb/support/files.hpp"

namespace bitexact {
namespace {

constexpr int first_with_change_detection = 5050;

// These go before the user's arguments, since -O3 turns every optimisation on again. With more statements to a gate,
// fewer values are stored between two uses.
const std::vector<std::string> speed_options{"-O3", "--gate-stmts", "400"};

std::vector<std::string> options_for(Build build) {
  std::vector<std::string> options{"--cc", "--top-module", wrapper_module, "--no-skip-identical"};
  options.insert(options.end(), {"--x-initial", "unique", "--x-assign", "unique"});
  // The design's own warnings came out when it was elaborated; the wrapper's are of no interest.
  options.insert(options.end(), {"-Wno-lint", "-Wno-style", "-Wno-ENUMVALUE", "-Wno-BLKANDNBLK"});
  // In 5.006 this optimisation gets logic such as ~a[1] ^ a[1] ^ b wrong, and it gains nothing on arithmetic.
  options.emplace_back("-fno-const-bit-op-tree");
  if (verilator().number >= first_with_change_detection) options.emplace_back("-fno-ico-change-detect");
  if (build == Build::traced)
    options.insert(options.end(),
                   {"--trace-fst", "--trace-structs", "--trace-max-width", "4096", "--trace-max-array", "256"});
  if (build == Build::coverage) options.insert(options.end(), {"--coverage-line", "--coverage-toggle"});
  return options;
}

}  // namespace

ModelLibrary build_model(const Design& design, Build build) {
  const bool traced = build == Build::traced;
  const std::string wrapper = wrapper_source(design, traced, traced);
  std::vector<std::string> options = options_for(build);
  const fs::path folder =
      cache_folder() / "models" /
      digest_of(design.netlist.digest + compiler_digest() + join(speed_options) + join(options) + wrapper);
  ModelLibrary library{folder / "model.so", build, true};
  if (fs::exists(library.path)) return library;
  make_folder(folder);
  const FileLock lock(folder / "lock");
  if (fs::exists(library.path)) return library;

  const fs::path work = folder / "work";
  fs::remove_all(work);
  make_folder(work);
  write_file(work / "bitexact.sv", wrapper);
  Sources sources = design.sources;
  sources.files.push_back(work / "bitexact.sv");
  sources.verilator_args.insert(sources.verilator_args.begin(), speed_options.begin(), speed_options.end());
  expect_success(run_verilator(sources, work, options), sources);
  // The library is filed under the sources as they were elaborated, so those must be what Verilator just read.
  sources = design.sources;
  if (elaborate(sources).digest != design.netlist.digest)
    throw InputError("the sources changed during the build", "run again");

  std::vector<std::string> addresses;
  for (const WrapperPort& port : port_list(design.binding, traced)) addresses.push_back("&model->" + port.name);
  const std::string model_class = read_file(work / "Vmodel.cpp");
  const auto calls = [&](const char* function) { return model_class.find(function) != std::string::npos; };
  compile_model(
      {.folder = work,
       .defines = {fmt::format("-DVM_TRACE={:d}", traced), fmt::format("-DVM_TRACE_FST={:d}", traced),
                   fmt::format("-DBITEXACT_TWO_PHASES={:d}", traced),
                   fmt::format("-DVM_COVERAGE={:d}", build == Build::coverage),
                   fmt::format("-DBITEXACT_HAS_EVAL={:d}", calls("root___eval(")),
                   fmt::format("-DBITEXACT_HAS_REGIONS={:d}", calls("m_evalLoop") && calls("root___eval_react("))},
       .glue = fmt::format("#define BITEXACT_PORTS {}\n#include \"glue.inc\"\n", join(addresses)),
       .optimised = !traced,
       .library = work / "model.so"});
  fs::rename(work / "model.so", library.path);
  if (std::getenv("BITEXACT_KEEP_BUILD") == nullptr) fs::remove_all(work);
  library.was_cached = false;
  return library;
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
