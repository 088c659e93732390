// Reading and writing .npz files, and captured layers against what the real runtimes gave.
#include "tb/network/layer_file.hpp"

#include "tb/network/reference.hpp"
#include "tb/network/widths.hpp"
#include "tb/tests/support.hpp"

namespace bitexact {
namespace {

Tensor tensor_of(const char* type, const Shape& shape, const std::vector<std::int64_t>& values) {
  Tensor tensor(*Format::parse(type), shape);
  for (std::size_t index = 0; index < values.size(); ++index)
    tensor.set(static_cast<std::int64_t>(index), values[index]);
  return tensor;
}

Tensor text_tensor(std::string_view text) { return tensor_of("uint8", {std::ssize(text)}, {text.begin(), text.end()}); }

Tensor float_tensor(float value) {
  const std::string npy = tensor_of("int32", {1}, {std::bit_cast<std::int32_t>(value)}).to_npy();
  return Tensor::from_npy(replace_all(npy, "<i4", "<f4"));
}

// A 1-D convolution of [10, 20, 30] by [1, -2], with stride 2, one padded element in front, and ReLU6.
struct SmallCapture {
  std::string manifest = R"({"format": "bitexact-layers", "version": 1, "model": "m", "runtime": "r",
    "runtime_version": "1", "kernels": "k", "unchecked": [], "runs": [{"input": "i", "layers": [{
      "name": "a\u001bb", "op": "Conv", "key": "y", "x": "x", "w": "w", "y": "y", "x_zero": "four", "w_zero": "zero",
      "bias": "bias", "constant_weights": true, "inexact": "", "native_changes": 0,
      "window": {"strides": [2], "dilations": [1], "pads": [1], "groups": 1, "transposed": false, "channels_first": false},
      "scaling": {"x_scale": "half", "w_scale": "half", "y_scale": "half", "y_zero": "four", "scale_rule": "float64",
        "multiplier": "q31", "recipe": ["double"], "activation_min": 0.0, "activation_max": 6.0,
        "activation_rounding": "half_away"}}]}]})";
  std::map<std::string, Tensor> arrays{{"x", tensor_of("int8", {1, 3, 1}, {10, 20, 30})},
                                       {"w", tensor_of("int8", {1, 2, 1}, {1, -2})},
                                       {"y", tensor_of("int8", {1, 2, 1}, {16, 7})},
                                       {"bias", tensor_of("int32", {1}, {41})},
                                       {"four", tensor_of("int64", {1}, {4})},
                                       {"zero", tensor_of("int64", {1}, {0})},
                                       {"half", float_tensor(0.5)}};

  Layer read() {
    const ScratchFolder folder;
    arrays["manifest"] = text_tensor(manifest);
    write_npz(folder.path() / "c.npz", arrays);
    return LayerFile(folder.path() / "c.npz", "c.npz").layer(0, 0);
  }
};

TEST_CASE("a tensor is written as NumPy writes it") {
  const std::string header = "{'descr': '<i2', 'fortran_order': False, 'shape': (2,), }";
  const std::string npy = std::string("\x93NUMPY\1\0\x76\0", 10) + header + std::string(117 - header.size(), ' ') +
                          "\n" + std::string("\xfe\xff\x01\x02");
  CHECK(tensor_of("int16", {2}, {-2, 0x201}).to_npy() == npy);
  CHECK(Tensor::from_npy(npy)[0] == -2);
  CHECK(Tensor::from_npy(replace_all(npy, "<i2", "<u2"))[0] == 65534);
  CHECK(position_in({2, 3, 4}, 23) == "[1, 2, 3]");

  CHECK_THROWS_WITH(Tensor::from_npy(npy.substr(0, 130)), ContainsSubstring("does not match"));
  CHECK_THROWS_WITH(Tensor::from_npy(npy.substr(0, 60)), ContainsSubstring("within its header"));
  CHECK_THROWS_WITH(Tensor::from_npy(replace_all(npy, "<i2", ">i2")), ContainsSubstring("its type"));
  CHECK_THROWS_WITH(Tensor::from_npy(replace_all(npy, "False", "True ")), ContainsSubstring("row-major"));
  CHECK_THROWS_WITH(Tensor::from_npy(replace_all(npy, "(2,), }" + std::string(20, ' '), "(4294967296,4294967296), } ")),
                    ContainsSubstring("does not match"));
}

TEST_CASE("an archive gives back its arrays, and refuses damaged and oversized ones") {
  const ScratchFolder folder;
  const fs::path path = folder.path() / "a.npz";
  const Tensor tensor = text_tensor("some data");
  write_npz(path, {{"block/conv:0", tensor}});
  CHECK(NpzReader(path).read("block/conv:0") == tensor);

  std::string zip = read_file(path);
  write_file(path, replace_all(zip, "some data", "same data"));
  CHECK_THROWS_WITH(NpzReader(path).read("block/conv:0"), ContainsSubstring("damaged"));
  write_file(path, zip.substr(0, zip.size() - 30));
  CHECK_THROWS_WITH(NpzReader(path), ContainsSubstring("not a whole zip"));
  zip[zip.find("PK\1\2") + 27] = 0x7f;  // The top byte of the unpacked size, in the directory.
  write_file(path, zip);
  CHECK_THROWS_WITH(NpzReader(path).read("block/conv:0"), ContainsSubstring("limit of 256 MiB"));

  write_npz(path, {});
  CHECK_FALSE(NpzReader(path).has("block/conv:0"));
}

TEST_CASE("a small layer gives the sums and outputs that were worked by hand") {
  const Layer layer = SmallCapture().read();
  const Lowering lowering(layer);
  const LayerReference reference(lowering);
  CHECK(layer.name == "a?b");
  // 41 + 0 * 1 + 6 * -2, and 41 + 16 * 1 + 26 * -2. Halved, ties away, plus 4: 19, which ReLU6 limits to 16, and 7.
  CHECK(reference.sums == std::vector<std::int64_t>{29, 5});
  CHECK(reference.outputs == layer.y);
  CHECK(reference.pre_clip == Range{7, 19});
  CHECK(reference.saturated_high == 1);
  CHECK(reference.saturated_low == 0);
  CHECK(lowering.macs() == 4);
  // x - 4 runs from -132 to 123.
  CHECK(possible_sums(lowering) == Range{41 - 132 - 2 * 123, 41 + 123 + 2 * 132});
}

TEST_CASE("a sum wraps where the runtime's accumulator does") {
  SmallCapture capture;
  capture.arrays["bias"] = tensor_of("int32", {1}, {INT32_MIN + 12});
  const Layer layer = capture.read();
  const LayerReference reference{Lowering(layer)};
  // The products are -12 and -36. The first sum just fits; the second wraps to the top, and ReLU6 makes 16 of it.
  CHECK(reference.runtime_sums == std::vector<std::int64_t>{INT32_MIN, INT32_MAX - 23});
  CHECK(reference.wrapped == 1);
  CHECK(reference.outputs == tensor_of("int8", {1, 2, 1}, {4, 16}));
  CHECK(LayerWidth(Lowering(layer)).constant_channels.empty());

  capture.manifest = replace_all(capture.manifest, R"("inexact")", R"("sum_bits": 64, "inexact")");
  CHECK(LayerReference(Lowering(capture.read())).outputs == tensor_of("int8", {1, 2, 1}, {4, 4}));
}

TEST_CASE("a width holds for whatever follows the input, and sets constant channels apart") {
  SmallCapture capture;
  const auto width_with = [&](const std::string& varying) {
    SmallCapture edited = capture;
    edited.manifest =
        replace_all(edited.manifest, R"("inexact")", fmt::format(R"("varying": [{}], "inexact")", varying));
    return LayerWidth(Lowering(edited.read()));
  };
  CHECK(width_with("").products == Range{-132 - 2 * 123, 123 + 2 * 132});
  CHECK(width_with(R"("x_zero")").products == Range{-3 * 255, 3 * 255});
  CHECK(width_with(R"("w_zero")").products == Range{-2 * 132 * 255, 2 * 132 * 255});
  CHECK(width_with(R"("bias")").all.sums.signed_bits() == 33);

  capture.arrays["w"] = tensor_of("int8", {2, 2, 1}, {1, -2, 1, 1});
  capture.arrays["y"] = tensor_of("int8", {1, 2, 2}, {});
  capture.arrays["bias"] = tensor_of("int32", {2}, {41, 1 << 29});
  const LayerWidth width = width_with("");
  CHECK(width.all.channel == 1);
  CHECK(width.all.sums.signed_bits() == 31);
  CHECK(width.constant_channels == std::vector<std::int64_t>{1});
  CHECK(width.live.value().sums.signed_bits() == 10);
}

TEST_CASE("an operator is harmless only if it is known to hold no MACs") {
  struct Row {
    const char *entry, *reason;
  };
  const Row row = GENERATE(values<Row>({
      {R"("op": "SOFTMAX")", ""},
      {R"("op": "QLinearAdd")", ""},
      {R"("op": "While")", "While is not known to be free of MACs"},
      {R"("op": "my.domain.Relu")", "my.domain.Relu is not known to be free of MACs"},
      {R"("op": "SVDF", "counted": true)", "SVDF keeps its sums to itself"},
      {R"("op": "If")", "If is not known to be free of MACs"},
      {R"("op": "If", "inside": ["Add", "Loop"])", ""},
      {R"("op": "WHILE", "inside": ["ADD", "CONV_2D"])", "WHILE has CONV_2D in a subgraph"},
      {R"("op": "Conv", "blocked": "it did not run")", "Conv: it did not run"},
  }));
  const std::string listed = fmt::format(R"("unchecked": [{{"name": "n", "reason": "", {}}}])", row.entry);
  const Value manifest = parse_json(replace_all(SmallCapture().manifest, R"("unchecked": [])", listed), "");
  CHECK(Provenance::from_manifest(manifest).unchecked.at(0).reason == row.reason);
}

TEST_CASE("a capture that does not hold together is refused with the cause") {
  struct Row {
    const char *from, *to, *cause;
  };
  const Row row = GENERATE(values<Row>({{R"("version": 1)", R"("version": 2)", "it has version 2"},
                                        {R"("x": "x")", R"("x": "gone")", "'gone': it is missing"},
                                        {R"("x": "x")", R"("x": "half")", "x must hold integers"},
                                        {R"("w": "w")", R"("w": "bias")", "at most 16 bits"},
                                        {R"("groups": 1)", R"("groups": 2)", "channels of x, w and y"},
                                        {"[2]", "[0]", "stride, dilation or padding"},
                                        {"[2]", "[2, 2]", "spatial axes"},
                                        {R"("window")", R"("other")", "y does not have the product's size"},
                                        {R"("bias": "bias")", R"("bias": "x")", "bias has the wrong length"},
                                        {R"("y_scale": "half")", R"("y_scale": "four")", "y_scale must be float32"},
                                        {R"(["double"])", R"(["triple"])", "'triple' is none of"},
                                        {R"("key")", R"("yek")", "in its manifest"},
                                        {"}]}]}", "}]", "not valid JSON"}}));
  INFO(row.to);
  SmallCapture capture;
  capture.manifest = replace_all(capture.manifest, row.from, row.to);
  CHECK_THROWS_WITH(capture.read(), ContainsSubstring(row.cause));
}

TEST_CASE("the golden reference gives what the real runtimes gave, for every layer form") {
  const std::string name = GENERATE("reference", "optimized", "xnnpack", "onnx");
  const LayerFile file(test::in_repository("tb/network/testdata/" + name + ".npz"), name);
  REQUIRE(file.layer_count() >= 26);
  for (std::size_t index = 0; index < file.layer_count(); ++index) {
    const Layer layer = file.layer(0, index);
    INFO(name << ": " << layer.name);
    const Lowering lowering(layer);
    const LayerReference reference(lowering);
    CHECK((reference.outputs == layer.y));
    CHECK(possible_sums(lowering).contains(reference.sum_range));
    CHECK_FALSE(layer.y.values().constant());
  }
}

}  // namespace
}  // namespace bitexact
