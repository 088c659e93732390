// bitexact model
#include <unistd.h>

#include "tb/cli/common.hpp"
#include "tb/cli/model_source.hpp"
#include "tb/network/run/network_report.hpp"
#include "tb/support/process.hpp"

namespace bitexact {
namespace {

// Says on stderr how far a run is, once it has gone on for a while: in place on a terminal, else a line now and then.
class LayerProgress {
 public:
  explicit LayerProgress(std::size_t layers) : layers_(layers) {}

  void show(std::size_t layer, const std::string& name, double share) {
    const double now = seconds_now();
    if (due_ == 0) due_ = now + quiet_seconds;  // The first call comes after the build.
    if (now < due_) return;
    due_ = now + (in_place_ ? redraw_seconds : line_seconds);
    const std::string text = fmt::format("layer {} of {}, {:.0f}%: {:.40}", layer + 1, layers_, 100 * share, name);
    std::fputs((in_place_ ? erase_line + text : text + "\n").c_str(), stderr);
    drawn_ = in_place_;
  }

  void clear() {
    if (std::exchange(drawn_, false)) std::fputs(erase_line, stderr);
  }

 private:
  static constexpr double quiet_seconds = 1, redraw_seconds = 0.1, line_seconds = 5;
  static constexpr const char* erase_line = "\r\033[K";

  const std::size_t layers_;
  const bool in_place_ = isatty(STDERR_FILENO) != 0;
  double due_ = 0;
  bool drawn_ = false;
};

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
    output_.declare(options);
  }

  int run() override {
    const std::string name = fs::path(source_.path).stem();
    output_.open_if_known(name);
    std::ignore = format_of(source_.path);  // A mistyped name should not leave a folder behind.
    ResultsFolder& folder = output_.open(name);
    const Design design = open_design(design_path_, overrides_, output_);
    const LayerFile file = source_.open(network_.run.seed, &folder);

    LayerProgress progress(file.layer_count());
    network_.built_in = design_path_.empty();
    network_.wave = !output_.no_wave;
    network_.progress = std::bind_front(&LayerProgress::show, &progress);
    const NetworkResult result = run_network(file, design, network_, folder);
    progress.clear();

    write_npz(folder.claim("outputs.npz"), result.outputs);
    const fs::path outputs = folder.claim("outputs.npz");
    const NetworkReport report = report_network(result, network_, shown(outputs));
    output_.finish(report.value, report.summary);
    return exit_code_of(report.verdict);
  }

 private:
  ModelSource source_;
  std::string design_path_;
  Overrides overrides_;
  NetworkOptions network_;
  Output output_;
};

}  // namespace

std::unique_ptr<Subcommand> model_command() { return std::make_unique<ModelCommand>(); }

}  // namespace bitexact
