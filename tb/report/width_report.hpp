// How wide an accumulator must be: what `width --json` prints, and for a network its text too.
#pragma once

#include "golden/width.hpp"
#include "tb/network/layer_file.hpp"
#include "tb/report/network_parts.hpp"

namespace bitexact {

struct WidthFigures {
  Wide bound;  // Of the magnitude of a sum.
  int bits = 0;
  Wide min, max;
  int tight_bits = 0;
  BITEXACT_MEMBERS(bound, bits, min, max, tight_bits)
};

[[nodiscard]] WidthFigures figures_of(const SumWidth& width);

struct LayerFigures {
  std::string name;
  std::int64_t terms = 0;
  Wide min, max;
  int acc_bits_needed = 0;
  std::int64_t channel = 0;  // The one that needs them.
  int product_bits = 0, bias_bits = 0;
  std::vector<std::int64_t> constant_channels;
  int bits_without_constant_channels = 0;
  BITEXACT_MEMBERS(name, terms, min, max, acc_bits_needed, channel, product_bits, bias_bits, constant_channels,
                   bits_without_constant_channels)
};

// Its own figures are those of all layers.
struct WidthReport : WidthFigures {
  using Base = WidthFigures;

  std::string holds_for;  // Which inputs.
  int product_bits = 0, bits_without_constant_channels = 0;
  std::vector<LayerFigures> layers;
  std::vector<reported::Unchecked> not_checked;
  BITEXACT_SOME_MEMBERS(holds_for, product_bits, bits_without_constant_channels, layers, not_checked)

  std::string summary;
};

// The file must have a layer.
[[nodiscard]] WidthReport report_widths(const LayerFile& file);

}  // namespace bitexact
