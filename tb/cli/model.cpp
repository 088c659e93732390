// bitexact model
#include "tb/cli/common.hpp"
#include "tb/cli/network_source.hpp"
#include "tb/network/labels.hpp"
#include "tb/network/run/end_to_end.hpp"
#include "tb/report/network_report.hpp"
#include "tb/support/progress.hpp"

namespace bitexact {
namespace {

class ModelCommand : public Subcommand {
 public:
  void declare(Options& options) override {
    options.text("model", "FILE", source_.path, "A .tflite or .onnx model, or captured layers (.npz)", true);
    source_.declare(options);
    options.text("--design", "DESIGN.toml", design_path_, "The design file (default: the built-in engine)");
    declare_overrides(options, overrides_);
    declare_seed_and_jobs(options, network_.run);
    options.integer("--stalls", "PERCENT", network_.run.stalls, 0, 99,
                    "How often valid, ready and enable are withheld (default 0, so that cycles are the design's own)");
    options.flag("--allow-unchecked", network_.allow_unchecked,
                 "Pass even if some MAC layers, such as float ones, cannot be checked");
    options.flag("--end-to-end", end_to_end_,
                 "Feed the RTL's outputs to the next layers, and compare the final outputs");
    options.text("--labels", "FILE", labels_path_,
                 "End to end: each input's class, as .npy or one on a line, for accuracy");
    options.flag("--sweep", sweep_, "End to end: try narrower accumulators and multipliers and other roundings");
    options.list("--vary", "NAME=A,B,...", axes_,
                 "Sweep these values of a parameter or contract key instead; may be repeated");
    options.value(
        "--keep", "outputs|top1",
        [this](const Value& given) {
          if (given.text() != "outputs" && given.text() != "top1") given.refuse("a sweep keeps 'outputs' or 'top1'");
          keep_ = given.text() == "top1" ? Keep::top1 : Keep::outputs;
        },
        "What the sweep's chosen point must leave unchanged (default: every final output)");
    output_.declare(options);
  }

  int run() override {
    const std::string name = fs::path(source_.path).stem();
    output_.open_if_known(name);
    std::ignore = format_of(source_.path);  // A mistyped name should not leave a folder behind.
    ResultsFolder& folder = output_.open(name);
    check_options();
    network_.built_in = design_path_.empty();
    network_.wave = !output_.no_wave;
    network_.progress = std::bind_front(&Progress::show, &progress_);
    const Design design = open_design(design_path_, overrides_, output_);
    need_standard_contract(design, "`model`");
    return end_to_end_ || sweeps() ? run_end_to_end(design, folder) : run_captured(design, folder);
  }

 private:
  [[nodiscard]] bool sweeps() const { return sweep_ || !axes_.empty(); }

  void check_options() const {
    if (!labels_path_.empty() && !end_to_end_ && !sweeps())
      throw InputError(Place{"--labels"}, "only a run end to end has answers to hold against them", "add --end-to-end");
    if (keep_ && !sweeps()) throw InputError(Place{"--keep"}, "it chooses among the points of a sweep", "add --sweep");
    if (sweep_ && axes_.empty() && !design_path_.empty()) {
      throw InputError(Place{"--sweep"}, "its own points are parameters of the built-in engine",
                       "name those of your design, as in --vary ACC_W=18,20,22");
    }
  }

  int run_captured(const Design& design, ResultsFolder& folder) {
    const LayerFile file = source_.open(network_.run.seed, &folder);
    const auto pass = [&](LayerChecker& checker) { return check_captured(file, checker, network_.progress); };
    return finish(run_network(pass, design, network_, folder), folder, {});
  }

  int run_end_to_end(const Design& design, ResultsFolder& folder) {
    std::vector<PointSettings> points = grid_points(axes_);
    std::vector<std::int64_t> labels = labels_path_.empty() ? std::vector<std::int64_t>() : read_labels(labels_path_);
    NetworkInputs inputs(source_.runtime(network_.run.seed));
    inputs.labels = std::move(labels);
    std::optional<DesignSweep> sweep;
    if (sweeps() && inputs.layer_count() > 0) {
      if (axes_.empty()) points = default_points(inputs);
      sweep = sweep_designs(inputs, design.path, overrides_, points, keep_.value_or(Keep::outputs), network_);
    }
    const ScratchFolder scratch;
    int passes = 0;
    const auto pass = [&](LayerChecker& checker) {
      const fs::path finals = scratch.path() / std::to_string(++passes);
      make_folder(finals);
      return check_end_to_end(inputs, checker, finals, network_.progress);
    };
    return finish(run_network(pass, sweep ? sweep->chosen().design : design, network_, folder), folder, sweep);
  }

  int finish(const NetworkResult& result, ResultsFolder& folder, const std::optional<DesignSweep>& sweep) {
    progress_.clear();
    write_npz(folder.claim("outputs.npz"), result.outputs, result.final_outputs);
    const fs::path outputs = folder.claim("outputs.npz");
    return output_.finish(report_network(result, network_, shown(outputs), sweep));
  }

  NetworkSource source_;
  std::string design_path_, labels_path_;
  Overrides overrides_;
  NetworkOptions network_;
  bool end_to_end_ = false, sweep_ = false;
  std::vector<std::string> axes_;
  std::optional<Keep> keep_;
  Progress progress_;
  Output output_;
};

}  // namespace

std::unique_ptr<Subcommand> model_command() { return std::make_unique<ModelCommand>(); }

}  // namespace bitexact
