// bitexact width
#include "golden/width.hpp"

#include "tb/cli/model_source.hpp"
#include "tb/design/contract_table.hpp"
#include "tb/network/reference.hpp"
#include "tb/network/run/network_report.hpp"

namespace bitexact {
namespace {

constexpr int widest = 128;

Value width_value(const SumWidth& width) {
  return Value::table({{"bound", width.bound},
                       {"bits", width.bits()},
                       {"min", width.sums.min},
                       {"max", width.sums.max},
                       {"tight_bits", width.tight_bits()}});
}

// For each layer, the bits that any input can need with its weights.
int print_model_widths(const ModelSource& source, bool json) {
  const LayerFile file = source.open(1);
  if (file.layer_count() == 0) throw InputError(Place{source.path}, why_no_layers(file.provenance()));
  std::vector<std::vector<std::string>> rows{{"layer", "terms", "least sum", "greatest sum", "bits"}};
  Value layers = Value::list();
  std::optional<Range> all;
  for (std::size_t index = 0; index < file.layer_count(); ++index) {
    const Layer layer = file.layer(0, index);
    const Lowering lowering(layer);
    const Range sums = possible_sums(lowering);
    widen(all, sums);
    rows.push_back({layer.name, grouped(lowering.longest_sum()), sums.min.str(), sums.max.str(),
                    std::to_string(sums.signed_bits())});
    layers.push_back(Value::table({{"name", layer.name},
                                   {"terms", lowering.longest_sum()},
                                   {"min", sums.min},
                                   {"max", sums.max},
                                   {"acc_bits_needed", sums.signed_bits()}}));
  }
  const SumWidth width{all->largest_magnitude(), *all};
  if (json) {
    Value value = width_value(width);
    value.set("layers", layers);
    value.set("not_checked", unchecked_value(file.provenance()));
    fmt::print("{}\n", to_json(value));
  } else {
    const Provenance& from = file.provenance();
    const bool whole = from.unchecked_mac_layers() == 0;
    fmt::print("{}{}{} bits hold every sum of {}{}, for any input\n", table_text(rows),
               whole ? "" : unchecked_lines(from), width.tight_bits(), whole ? "" : "the other layers of ", from.model);
  }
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
    options.flag("--json", json_, "Print JSON");
  }

  int run() override {
    if (!model_.path.empty()) {
      if (terms_ || x_ || w_ || x_zero_ || w_zero_ || bias_)
        throw InputError("--model brings its own terms, types, zero points and biases", "leave the other options out");
      return print_model_widths(model_, json_);
    }
    if (!terms_ || !x_ || !w_)
      throw InputError("--terms, --x and --w are all needed", "as in: bitexact width --terms 27 --x int8 --w int8");
    if (terms_->min < 1) throw InputError(Place{"--terms " + terms_->str()}, "a sum has at least 1 term");
    const Range x = *x_ - x_zero_.value_or(Range{}), w = *w_ - w_zero_.value_or(Range{}),
                bias = bias_.value_or(Range{});
    const SumWidth width = sum_width(*terms_, x, w, bias);
    if (json_) {
      fmt::print("{}\n", to_json(width_value(width)));
      return exit_pass;
    }
    fmt::print("conservative  {} bits: |sum| <= {} * {} * {} + {} = {}\n", width.bits(), terms_->max,
               x.largest_magnitude(), w.largest_magnitude(), bias.largest_magnitude(), width.bound);
    fmt::print("tight         {} bits: sums run from {} to {}\n", width.tight_bits(), width.sums.min, width.sums.max);
    return exit_pass;
  }

 private:
  std::optional<Range> terms_, x_, w_, x_zero_, w_zero_, bias_;
  ModelSource model_;
  bool json_ = false;
};

}  // namespace

std::unique_ptr<Subcommand> width_command() { return std::make_unique<Width>(); }

}  // namespace bitexact
