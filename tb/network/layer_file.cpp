#include "tb/network/layer_file.hpp"

#include <cfloat>
#include <cmath>

#include "golden/scale.hpp"
#include "tb/network/lowering.hpp"
#include "tb/support/files.hpp"

namespace bitexact {
namespace {

constexpr int layer_file_version = 1;
constexpr std::size_t most_manifest_bytes = 16 * mebibyte;
// No product of a sum and a multiplier reaches 2^94, so it rounds to 0 past the one and fits Int128 before the other.
constexpr int vanishing_shift = 120;
constexpr int least_layer_shift = -16;

template <class Enum>
Enum choice(const Value& word, std::span<const std::string_view> words) {
  const auto found = std::ranges::find(words, word.text());
  require(found != words.end(), fmt::format("'{}' is none of {}", word.text(), join(words)));
  return static_cast<Enum>(found - words.begin());
}

Shape numbers(const Value& list) {
  Shape result;
  for (const Value& item : list.items()) result.push_back(item.integer(INT32_MIN, INT32_MAX));
  return result;
}

// Reads one layer's entry in the manifest and the arrays that it names.
class LayerReader {
 public:
  LayerReader(const ArrayNamed& arrays, const Value& entry) : arrays_(arrays), entry_(entry) {}

  Layer read() && {
    layer_.name = printable_name(entry_.at("name"));
    layer_.op = entry_.at("op").text();
    layer_.key = entry_.at("key").text();
    layer_.constant_weights = entry_.at("constant_weights").boolean();
    layer_.inexact = entry_.at("inexact").text();
    layer_.native_changes = entry_.at("native_changes").integer(0, INT32_MAX);
    layer_.x = integers(entry_, "x", 16);
    layer_.w = integers(entry_, "w", 16);
    layer_.y = integers(entry_, "y", 32);
    if (const Value* window = entry_.find("window")) {
      layer_.window = {.strides = numbers(window->at("strides")),
                       .dilations = numbers(window->at("dilations")),
                       .pads = numbers(window->at("pads")),
                       .groups = window->at("groups").integer(1, INT32_MAX),
                       .transposed = window->at("transposed").boolean(),
                       .channels_first = window->at("channels_first").boolean()};
    }
    check_geometry(layer_);
    layer_.x_zero = per_channel(entry_, "x_zero", layer_.x.type().range(), 1)[0];
    layer_.w_zero = per_channel(entry_, "w_zero", layer_.w.type().range(), layer_.channels());
    layer_.bias.resize(layer_.channels());
    if (entry_.find("bias") != nullptr) {
      layer_.bias = per_channel(entry_, "bias", Format{.bits = most_bias_bits}.range(), layer_.channels());
    }
    if (const Value* scaling = entry_.find("scaling")) read_conversions(*scaling);
    read_sum_type();
    read_varying();
    return std::move(layer_);
  }

 private:
  // Where a file does not say: the runtimes' integer kernels sum 8-bit operands in int32.
  void read_sum_type() {
    const Value* bits = entry_.find("sum_bits");
    const bool narrow = layer_.x.type().bits == 8 && layer_.w.type().bits == 8 && layer_.inexact.empty();
    layer_.sum_type.bits = bits != nullptr ? static_cast<int>(bits->integer(32, 64)) : narrow ? 32 : 64;
    require(layer_.sum_type.bits % 32 == 0, "sum_bits is 32 or 64");
  }

  // Where a file does not say: a layer that gives its sums may be one of dynamic quantization.
  void read_varying() {
    const Value* varying = entry_.find("varying");
    const auto varies = [&](std::string_view key, bool otherwise) {
      return varying == nullptr ? otherwise : std::ranges::count(varying->items(), key, &Value::text) > 0;
    };
    const bool dynamic = layer_.conversions.empty();
    layer_.varying = {.x_zero = varies("x_zero", dynamic),
                      .w_zero = varies("w_zero", dynamic && !layer_.constant_weights),
                      .bias = varies("bias", false),
                      .scaling = varies("scaling", false)};
  }

  Tensor integers(const Value& parent, const char* key, int most_bits) const {
    Tensor tensor = arrays_(parent.at(key).text());
    require(!tensor.is_float() && tensor.type().bits <= most_bits && tensor.size() > 0,
            fmt::format("{} must hold integers of at most {} bits", key, most_bits));
    return tensor;
  }

  std::vector<std::int64_t> per_channel(const Value& parent, const char* key, const Range& allowed,
                                        std::int64_t channels) const {
    const Tensor tensor = integers(parent, key, 64);
    require(tensor.size() == 1 || tensor.size() == channels, fmt::format("{} has the wrong length", key));
    require(allowed.contains(tensor.values()), fmt::format("{} is outside {}", key, allowed.str()));
    std::vector<std::int64_t> values(channels);
    for (std::int64_t channel = 0; channel < channels; ++channel) values[channel] = tensor[channel % tensor.size()];
    return values;
  }

  Tensor scales(const Value& scaling, const char* key, std::int64_t channels) const {
    Tensor tensor = arrays_(scaling.at(key).text());
    require(tensor.is_float() && (tensor.size() == 1 || tensor.size() == channels),
            fmt::format("{} must be float32, one value or one for each channel", key));
    for (std::int64_t index = 0; index < tensor.size(); ++index) {
      require(std::isfinite(tensor.real(index)) && tensor.real(index) >= 0, fmt::format("{} is not a scale", key));
    }
    return tensor;
  }

  void read_conversions(const Value& scaling) {
    static constexpr std::array<std::string_view, 3> rules{"float64", "float32_product", "float32"};
    static constexpr std::array<std::string_view, 3> forms{"q31", "reduced", "float32"};
    enum class Form { q31, reduced, float32 };
    const auto rule = choice<ScaleFormula>(scaling.at("scale_rule"), rules);
    const auto form = choice<Form>(scaling.at("multiplier"), forms);
    const std::vector<Value>& recipes = scaling.at("recipe").items();
    const std::int64_t channels = layer_.channels();
    require(recipes.size() == 1 || std::ssize(recipes) == channels, "recipe has the wrong length");
    const float x_scale = scales(scaling, "x_scale", 1).real(0);
    const float y_scale = scales(scaling, "y_scale", 1).real(0);
    const Tensor w_scale = scales(scaling, "w_scale", channels);
    require(y_scale > 0, "y_scale is 0");

    const Range out = layer_.y.type().range();
    const std::int64_t zero = per_channel(scaling, "y_zero", out, 1)[0];
    // The runtimes divide an activation's limit by the scale in float32, and then round.
    const auto limit = [&](const char* key, const Wide& otherwise) {
      if (scaling.find(key) == nullptr) return static_cast<Int128>(otherwise);
      const auto real = static_cast<float>(std::clamp<double>(scaling.at(key).real(), -FLT_MAX, FLT_MAX));
      const Scale steps = real_scale(std::abs(real), 1, y_scale, ScaleFormula::float32);
      const auto rounding = choice<Rounding>(scaling.at("activation_rounding"), rounding_names);
      return static_cast<Int128>(
          out.nearest(zero + round_shift(real < 0 ? -steps.multiplier : steps.multiplier, steps.shift, rounding)));
    };
    Conversion<Int128> how{.zero_point = zero,
                           .out_min = static_cast<Int128>(out.min),
                           .out_max = static_cast<Int128>(out.max),
                           .clamp_min = limit("activation_min", out.min),
                           .clamp_max = limit("activation_max", out.max)};
    require(how.clamp_min <= how.clamp_max, "activation_min is above activation_max");
    for (std::int64_t channel = 0; channel < channels; ++channel) {
      const Scale real = real_scale(x_scale, w_scale.real(channel % w_scale.size()), y_scale, rule);
      Scale scale = form == Form::float32 ? to_float32(real) : to_q31(real);
      if (form == Form::reduced) scale = reduce_to_q15(scale);
      if (scale.shift > vanishing_shift) scale = {};
      require(scale.shift >= least_layer_shift, "x_scale * w_scale / y_scale is too large");
      how.multiplier = static_cast<Int128>(scale.multiplier);
      how.shift = scale.shift;
      how.recipe = choice<Recipe>(recipes.at(channel % recipes.size()), recipe_names);
      layer_.conversions.push_back(how);
    }
  }

  const ArrayNamed& arrays_;
  const Value& entry_;
  Layer layer_;
};

// Runs a reader, and turns what it throws into a message about the file.
template <class Read>
auto reading(const std::string& file, const std::string& part, Read read) {
  std::string cause;
  try {
    return read();
  } catch (const std::invalid_argument& error) {
    cause = error.what();
  } catch (const InputError& error) {
    cause = fmt::format("in its manifest, {}", error.what());
  }
  throw InputError({file}, fmt::format("cannot read {}: {}", part, cause),
                   "`bitexact model` on the .tflite or .onnx file captures it again, as capture.npz among its results");
}

}  // namespace

Layer read_layer(const Value& entry, const ArrayNamed& arrays, const std::string& file, std::size_t index) {
  return reading(file, fmt::format("layer {}", index + 1), [&] { return LayerReader(arrays, entry).read(); });
}

LayerFile::LayerFile(const fs::path& path, std::string name)
    : name_(std::move(name)), archive_(reading(name_, "it as captured layers", [&] { return NpzReader(path); })) {
  reading(name_, "it as captured layers", [&] {
    require(archive_.has("manifest"), "it has no manifest, so it holds other arrays");
    const Tensor text = archive_.read("manifest");
    require(text.bytes().size() <= most_manifest_bytes, "its manifest is over the limit of 16 MiB");
    manifest_ = parse_json(text.bytes(), name_);
    require(manifest_.at("format").text() == "bitexact-layers", "its manifest is of another format");
    const Wide version = manifest_.at("version").integer();
    require(version == layer_file_version,
            fmt::format("it has version {}, and this program reads version {}", version, layer_file_version));
    provenance_ = Provenance::from_manifest(manifest_);
    for (const Value& run : manifest_.at("runs").items()) {
      provenance_.add_run(run);
      require(run.at("layers").items().size() == layer_count(), "its inputs have different layers");
    }
    require(!provenance_.inputs.empty(), "it has no input");
  });
}

const std::vector<Value>& LayerFile::entries(std::size_t input) const {
  return manifest_.at("runs").items().at(input).at("layers").items();
}

Layer LayerFile::layer(std::size_t input, std::size_t index) const {
  return read_layer(entries(input).at(index), std::bind_front(&NpzReader::read, &archive_), name_, index);
}

}  // namespace bitexact
