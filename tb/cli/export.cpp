// bitexact export
#include "tb/cli/common.hpp"
#include "tb/cli/network_source.hpp"
#include "tb/dut/elaborate.hpp"
#include "tb/export/bench_top.hpp"
#include "tb/export/file_lists.hpp"
#include "tb/export/network.hpp"
#include "tb/export/stimulus.hpp"
#include "tb/network/run/engine.hpp"
#include "tb/run/case_file.hpp"

namespace bitexact {
namespace {

void refuse_taken_names(const Design& design) {
  for (const std::string& name :
       split("bench bench_file bench_run bench_input bench_input_field bench_output bench_output_field")) {
    if (design.netlist.modules.contains(name)) {
      throw InputError({design.path}, fmt::format("the design has a module '{}', and so has the bench", name),
                       "rename that module");
    }
  }
}

class Export : public Subcommand {
 public:
  void declare(Options& options) override {
    options.text("design", "DESIGN.toml", path_, "The design file (default: the saved case's, or the built-in engine)");
    options.text("--out", "DIR", out_, "Where the bench goes", true);
    options.text("--case", "CASE.json", case_path_, "Play this saved failure, and no other stimulus");
    options.text("--model", "FILE", model_.path,
                 "Play this network's MAC layers instead; --cases then counts each one's tiles");
    model_.declare(options);
    options.flag("--gates", gates_, "For a synthesized netlist: set no parameter, and watch no internal signal");
    options.flag("--short", short_, "Leave out the sweep, the long runs and the directed timings");
    declare_overrides(options, overrides_);
    declare_stimulus(options, run_);
  }

  int run() override {
    if (!model_.path.empty() && !case_path_.empty())
      throw InputError("--case and --model each replace the stimulus", "give only one");
    const std::optional<LayerFile> network = model_.open_if_given(run_.seed);
    std::optional<CaseFile> saved;
    if (!case_path_.empty()) saved = open_case(case_path_, path_, overrides_, "name the design file before --case");
    Design design = saved ? load_design(saved->design, saved->overrides) : load_design_or_engine(path_, overrides_);
    if (network && path_.empty()) design = engine_for_all(design, *network);
    refuse_taken_names(design);
    list_library_modules(design);
    if (gates_) design = as_gates(std::move(design));

    Vectors vectors(design);
    if (saved) {
      add_scenario(vectors, design, read_scenario(saved->document, design.contract));
    } else if (network) {
      for (const std::string& note : add_network(vectors, design, *network, run_)) fmt::print("note: {}\n", note);
    } else {
      add_plan(vectors, design, run_, short_ ? Extent::brief : Extent::whole);
    }
    if (vectors.values == 0) throw InputError("there are no cases to export", "ask for some with --cases");
    write(design, vectors);
    return exit_pass;
  }

 private:
  void write(Design& design, const Vectors& vectors) const {
    ResultsFolder folder(out_);
    std::vector<std::string> notes = place_data_files(design.sources, folder);
    for (const HexFile* file : vectors.files()) folder.write(file->name(), file->text());
    folder.write("bench_parts.sv", bench_parts());
    folder.write("bench.sv", bench_top(design, vectors));
    write_file_lists(design, {"bench_parts.sv", "bench.sv"}, folder);
    for (const fs::path& file : design.sources.c_files)
      notes.push_back(fmt::format("give '{}' to the simulator too; each takes C for DPI in its own way.", shown(file)));

    fmt::print("{}: {}, {} to compare\n", design.netlist.top, counted(vectors.cases, "case"),
               counted(vectors.values, "value"));
    for (const std::string& note : notes) fmt::print("note: {}\n", note);
    fmt::print("run it: cd {} && iverilog -g2012 -s bench -o bench.vvp -f files.f && vvp -n bench.vvp\n",
               shell_word(shown(folder.path())));
  }

  std::string path_, out_, case_path_;
  NetworkSource model_;
  Overrides overrides_;
  RunOptions run_;
  bool gates_ = false, short_ = false;
};

}  // namespace

std::unique_ptr<Subcommand> export_command() { return std::make_unique<Export>(); }

}  // namespace bitexact
