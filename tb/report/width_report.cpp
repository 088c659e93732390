#include "tb/report/width_report.hpp"

#include "tb/network/run/network_verdict.hpp"
#include "tb/network/widths.hpp"
#include "tb/report/network_report.hpp"
#include "tb/report/network_summary.hpp"
#include "tb/report/wording.hpp"

namespace bitexact {
namespace {

struct NamedWidth {
  std::string name;
  std::int64_t terms = 0;
  LayerWidth width;
  bool computed_weights = false;
  bool may_wrap = false;  // In the runtime.
  bool any_zero_point = false;

  [[nodiscard]] int bits() const { return width.all.sums.signed_bits(); }
  [[nodiscard]] int product_bits() const { return width.products.signed_bits(); }
  [[nodiscard]] int live_bits() const { return width.live ? width.live->sums.signed_bits() : 0; }
};

NamedWidth width_of(const Layer& layer) {
  const Lowering lowering(layer);
  const LayerWidth width(lowering);
  return {.name = layer.name,
          .terms = lowering.longest_sum(),
          .width = width,
          .computed_weights = !layer.constant_weights,
          .may_wrap = !layer.sum_type.range().contains(width.all.sums),
          .any_zero_point = layer.varying.x_zero || layer.varying.w_zero};
}

// Computed weights can have another length on each input.
NamedWidth widest_of(const LayerFile& file, std::size_t index) {
  NamedWidth widest = width_of(file.layer(0, index));
  for (std::size_t input = 1; widest.computed_weights && input < file.provenance().inputs.size(); ++input) {
    NamedWidth other = width_of(file.layer(input, index));
    if (other.terms > widest.terms) widest = std::move(other);
  }
  return widest;
}

LayerFigures layer_figures(const NamedWidth& layer) {
  const LayerWidth& width = layer.width;
  return {.name = layer.name,
          .terms = layer.terms,
          .min = width.all.sums.min,
          .max = width.all.sums.max,
          .acc_bits_needed = layer.bits(),
          .channel = width.all.channel,
          .product_bits = layer.product_bits(),
          .bias_bits = width.biases.signed_bits(),
          .constant_channels = width.constant_channels,
          .bits_without_constant_channels = layer.live_bits()};
}

std::string width_table(const std::vector<NamedWidth>& layers) {
  std::vector<std::vector<std::string>> rows{
      {"", "", "", "", "bits:", "", "", "set by", "constant", "bits of"},
      {"layer", "terms", "least sum", "greatest sum", "products", "bias", "sum", "channel", "channels", "the others"}};
  for (const NamedWidth& layer : layers) {
    const LayerWidth& width = layer.width;
    const bool any_constant = !width.constant_channels.empty();
    rows.push_back({short_name(layer.name), grouped(layer.terms), width.all.sums.min.str(), width.all.sums.max.str(),
                    std::to_string(layer.product_bits()),
                    width.biases == Range{} ? "-" : std::to_string(width.biases.signed_bits()),
                    std::to_string(layer.bits()), std::to_string(width.all.channel),
                    any_constant ? grouped(width.constant_channels.size()) : "-",
                    any_constant && width.live ? std::to_string(layer.live_bits()) : "-"});
  }
  return table_text(rows);
}

// What the figure rests on.
std::string assumption_lines(const std::vector<NamedWidth>& layers, const Provenance& from) {
  const auto count = [&](auto member) { return counted(std::ranges::count(layers, true, member), "layer"); };
  const auto any = [&](auto member) { return std::ranges::any_of(layers, member); };
  std::string text;
  if (any(&NamedWidth::any_zero_point))
    text += summary_line("zero points", fmt::format("may follow the input in {}, so any value is allowed for",
                                                    count(&NamedWidth::any_zero_point)));
  if (any(&NamedWidth::computed_weights))
    text += summary_line("weights", fmt::format("are computed in {}, so any value is allowed for",
                                                count(&NamedWidth::computed_weights)));
  if (any(&NamedWidth::computed_weights) && !from.free_axes.value_or("").empty())
    text += summary_line("free axes",
                         "longer inputs can make those sums longer; give the longest with --length or --input");
  if (!from.free_sums.empty())
    text += summary_line("free sums", "the input's values can set their length; give the longest with --input");
  if (any(&NamedWidth::may_wrap))
    text += summary_line("int32 wrap",
                         fmt::format("the runtime's own sums can wrap in {}; 32 bits that wrap give what it gives",
                                     count(&NamedWidth::may_wrap)));
  return from.unchecked_mac_layers() == 0 ? text : text + unchecked_lines(unchecked_in(from));
}

}  // namespace

WidthFigures figures_of(const SumWidth& width) {
  return {.bound = width.bound,
          .bits = width.bits(),
          .min = width.sums.min,
          .max = width.sums.max,
          .tight_bits = width.tight_bits()};
}

WidthReport report_widths(const LayerFile& file) {
  const Provenance& from = file.provenance();
  std::vector<NamedWidth> layers;
  std::optional<Range> all;
  std::vector<LayerFigures> listed;
  std::size_t constant_channels = 0;
  for (std::size_t index = 0; index < file.layer_count(); ++index) {
    const NamedWidth& layer = layers.emplace_back(widest_of(file, index));
    widen(all, layer.width.all.sums);
    listed.push_back(layer_figures(layer));
    constant_channels += layer.width.constant_channels.size();
  }
  const NamedWidth& widest = *std::ranges::max_element(layers, {}, &NamedWidth::bits);
  const NamedWidth& widest_live = *std::ranges::max_element(layers, {}, &NamedWidth::live_bits);
  const int product_bits = std::ranges::max_element(layers, {}, &NamedWidth::product_bits)->product_bits();
  const std::string covered = inputs_covered(from, std::ranges::any_of(layers, &NamedWidth::computed_weights));

  std::string text = width_table(layers) + "\n";
  text += summary_line("set by", fmt::format("channel {} of {}", widest.width.all.channel, widest.name));
  text += summary_line("products", fmt::format("{} bits, if the bias is added after the accumulator", product_bits));
  if (const auto& live = widest_live.width.live; live && constant_channels > 0) {
    text += summary_line(
        "constant", fmt::format("{} the same output for every input; the others need {} bits, set by channel {} of {}",
                                counted(constant_channels, "channel") + (constant_channels == 1 ? " gives" : " give"),
                                widest_live.live_bits(), live->channel, widest_live.name));
  }
  text += assumption_lines(layers, from);
  text += fmt::format("{} bits hold every sum of {}{}, for {}\n", widest.bits(),
                      from.unchecked_mac_layers() == 0 ? "" : "the other layers of ", from.model, covered);
  WidthReport report{figures_of({.bound = all.value().largest_magnitude(), .sums = all.value()})};
  report.holds_for = covered;
  report.product_bits = product_bits;
  report.bits_without_constant_channels = widest_live.live_bits();
  report.layers = listed;
  report.not_checked = unchecked_in(from);
  report.summary = text;
  return report;
}

}  // namespace bitexact
