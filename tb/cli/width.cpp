// bitexact width
#include "tb/cli/network_source.hpp"
#include "tb/design/number_reader.hpp"
#include "tb/network/run/network_verdict.hpp"
#include "tb/report/width_report.hpp"
#include "tb/support/struct_value.hpp"

namespace bitexact {
namespace {

constexpr int widest = 128;

// For each layer, the bits that any input can need with its weights.
int print_model_widths(const LayerFile& file, const std::string& path, bool json) {
  if (file.layer_count() == 0) throw InputError(Place{path}, why_no_layers(file.provenance()));
  const WidthReport report = report_widths(file);
  fmt::print("{}", json ? to_json(to_value(report)) + "\n" : report.summary);
  return exit_pass;
}

class Width : public Subcommand {
 public:
  void declare(Options& options) override {
    const auto range = [&](const char* name, const char* placeholder, std::optional<Range>& target, const char* help) {
      options.value(
          name, placeholder, [&target](const Value& given) { target = NumberReader({}).domain(given, widest).range; },
          help);
    };
    range("--terms", "N", terms_, "The length of the sum");
    range("--x", "TYPE", x_, "The type of x, such as int8, or a range such as '[0, 127]'");
    range("--w", "TYPE", w_, "The type of w");
    range("--x-zero", "N", x_zero_, "The zero point of x, or a range of them (default 0)");
    range("--w-zero", "N", w_zero_, "The zero point of w (default 0)");
    range("--bias", "N", bias_, "The bias, or a range or type of them (default 0)");
    options.text("--model", "FILE", model_.path,
                 "Instead: each layer of a .tflite or .onnx model, or of captured layers");
    model_.declare(options);
    options.flag("--json", json_, "Print JSON");
  }

  int run() override {
    if (!model_.path.empty() && (terms_ || x_ || w_ || x_zero_ || w_zero_ || bias_))
      throw InputError("--model brings its own terms, types, zero points and biases", "leave the other options out");
    if (const std::optional<LayerFile> file = model_.open_if_given(1))
      return print_model_widths(*file, model_.path, json_);
    if (!terms_ || !x_ || !w_)
      throw InputError("--terms, --x and --w are all needed", "as in: bitexact width --terms 27 --x int8 --w int8");
    if (terms_->min < 1) throw InputError(Place{"--terms " + terms_->str()}, "a sum has at least 1 term");
    const Range x = *x_ - x_zero_.value_or(Range{});
    const Range w = *w_ - w_zero_.value_or(Range{});
    const Range bias = bias_.value_or(Range{});
    const SumWidth width = sum_width(*terms_, x, w, bias);
    if (json_) {
      fmt::print("{}\n", to_json(to_value(figures_of(width))));
      return exit_pass;
    }
    fmt::print("conservative  {} bits: |sum| <= {} * {} * {} + {} = {}\n", width.bits(), terms_->max,
               x.largest_magnitude(), w.largest_magnitude(), bias.largest_magnitude(), width.bound);
    fmt::print("tight         {} bits: sums run from {} to {}\n", width.tight_bits(), width.sums.min, width.sums.max);
    return exit_pass;
  }

 private:
  std::optional<Range> terms_, x_, w_, x_zero_, w_zero_, bias_;
  NetworkSource model_;
  bool json_ = false;
};

}  // namespace

std::unique_ptr<Subcommand> width_command() { return std::make_unique<Width>(); }

}  // namespace bitexact
