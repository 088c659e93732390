// Runs end to end and sweeps. The example's four convolutions follow each other directly, so they need no runtime.
#include "tb/network/run/end_to_end.hpp"

#include "tb/dut/elaborate.hpp"
#include "tb/network/labels.hpp"
#include "tb/report/network_report.hpp"
#include "tb/report/summary.hpp"
#include "tb/tests/support.hpp"

namespace bitexact {
namespace {

using test::Words;

constexpr std::size_t convolutions = 4;

LayerFile shapes() { return {test::in_repository("examples/network/shapes.npz"), "shapes.npz"}; }

// Each channel's sum over the picture, as a score.
Tensor pooled(const Tensor& features) {
  const std::int64_t channels = features.shape()[1];
  std::vector<std::int64_t> sums(channels);
  for (std::int64_t index = 0; index < features.size(); ++index)
    sums[index / (features.size() / channels)] += features[index];
  return {Format{}, {1, channels}, sums};
}

// The example's first layers and then pooled(). Its first input can be made blank, which leaves only the biases.
class Chain : public Runtime {
 public:
  Chain(std::size_t layers, bool first_is_blank) : layers_(layers), first_is_blank_(first_is_blank) {}

  [[nodiscard]] const Provenance& provenance() const override { return file_.provenance(); }
  [[nodiscard]] std::size_t layer_count() const override { return layers_; }

  std::optional<Ending> carry(std::size_t input, Oracle /*oracle*/, const ComputeLayer& compute) override {
    const Layer first = file_.layer(input, 0);
    const std::vector<std::int64_t> blank(first.x.size(), first.x_zero);
    Tensor own = input == 0 && first_is_blank_ ? Tensor(first.x.type(), first.x.shape(), blank) : first.x;
    std::optional<Tensor> carried = own;
    for (std::size_t index = 0; index < layers_ && carried; ++index) {
      own = run_alone(file_.layer(input, index), own).y;
      carried = compute(index, run_alone(file_.layer(input, index), *carried), own);
    }
    if (!carried) return std::nullopt;
    return Ending{.finals = {{.key = "scores", .carried = pooled(*carried), .own = pooled(own)}},
                  .run = Value::table()};
  }

 private:
  static Layer run_alone(Layer layer, const Tensor& x) {
    if (x == layer.x) return layer;
    layer.x = x;
    layer.y = LayerReference(Lowering(layer)).outputs;
    return layer;
  }

  LayerFile file_ = shapes();
  std::size_t layers_;
  bool first_is_blank_;
};

struct Rig {
  explicit Rig(std::size_t layers = convolutions, bool first_is_blank = false)
      : inputs([=] { return std::make_unique<Chain>(layers, first_is_blank); }) {}

  NetworkResult run(const Design& design) {
    ResultsFolder folder(workspace.path() / "out");
    const auto pass = [&](LayerChecker& checker) {
      return check_end_to_end(inputs, checker, workspace.path(), options.progress);
    };
    return run_network(pass, design, options, folder);
  }

  NetworkResult run(const Overrides& overrides, const fs::path& path = built_in_engine()) {
    return run(load_design(path, overrides));
  }

  test::Workspace workspace;
  NetworkInputs inputs;
  NetworkOptions options{.run = {.jobs = 2}, .built_in = true, .wave = false};
};

const Words small_engine{"Rows=3", "Cols=5"};

TEST_CASE("a right design ends as the runtime does, and labels give its accuracy") {
  Rig rig;
  for (std::size_t input = 0; input < rig.inputs.size(); ++input) {
    const Tensor scores = pooled(shapes().layer(input, convolutions - 1).y);
    std::int64_t top = 0;
    for (std::int64_t other = 0; other < scores.size(); ++other) top = scores[other] > scores[top] ? other : top;
    rig.inputs.labels.push_back(input == 2 ? (top + 1) % scores.size() : top);
  }
  const NetworkResult result = rig.run(Overrides{});
  const Report report = report_network(result, rig.options, "", {});
  CHECK(report.verdict == Verdict::pass);
  CHECK(
      to_json(to_value(report.end_to_end), -1) ==
      R"({"outputs":256,"changed":0,"largest":0,"answers":4,"top1_changed":0,"accuracy":0.75,"runtime_accuracy":0.75})");
  CHECK(report.macs == 4'922'368 - 1024);

  rig.inputs.labels.pop_back();
  CHECK_THROWS_WITH(rig.run(Overrides{}), ContainsSubstring("3 labels for 4 answers"));
  rig.inputs.labels.push_back(64);
  CHECK_THROWS_WITH(rig.run(Overrides{}), ContainsSubstring("label 4 is 64"));
}

Tensor rows(const Shape& shape, const std::vector<std::int64_t>& values) { return {Format{}, shape, values}; }

TEST_CASE("a model's own classes are its answers, and sorted scores are not") {
  using enum FinalOutput::Meaning;
  const FinalOutput best{
      .key = "best", .carried = rows({2, 2}, {9, 1, 9, 1}), .own = rows({2, 2}, {8, 1, 8, 1}), .meaning = sorted};
  EndToEnd none;
  const FinalOutput tokens{.key = "tokens", .carried = best.carried, .own = best.own, .meaning = choice};
  none.add(Ending{.finals = {best, tokens}});
  CHECK(none.answers.empty());

  const FinalOutput features{.key = "features", .carried = best.own, .own = best.own};
  const FinalOutput top_two{
      .key = "top", .carried = rows({2, 2}, {5, 7, 2, 4}), .own = rows({2, 2}, {5, 6, 4, 2}), .meaning = ranking};
  const FinalOutput top_one{.key = "top", .carried = rows({2}, {5, 2}), .own = rows({2}, {5, 4}), .meaning = choice};
  for (const FinalOutput& top : {top_two, top_one}) {
    EndToEnd carried;
    carried.add(Ending{.finals = {best, features, top}});
    CHECK((carried.answers == std::vector<Answer>{{.carried = 5, .own = 5}, {.carried = 2, .own = 4}}));
    CHECK(carried.top1_changed == 1);
    CHECK(carried.answered_by == "top");
  }
}

TEST_CASE("labels follow the answers through batches of unequal size") {
  EndToEnd all;
  for (const Tensor& scores : {rows({2, 2}, {0, 1, 1, 0}), rows({1, 2}, {0, 1})}) {
    EndToEnd one;
    one.add(Ending{.finals = {{.carried = scores, .own = scores}}});
    all.add(from_value<EndToEnd>(to_value(one)));
  }
  CHECK_THROWS_WITH(all.score(std::vector<std::int64_t>(4)), ContainsSubstring("4 labels for 3 answers"));
  all.score(std::vector<std::int64_t>{1, 1, 1});
  CHECK(all.right == 2);
}

TEST_CASE("errors carry forward, whatever the jobs") {
  Rig rig;
  const NetworkResult result = rig.run(Overrides{.contract = {"rounding=floor"}});
  REQUIRE(result.failure);
  CHECK(result.failure->kind == FaultKind::rounding);
  for (std::size_t input = 0; input < rig.inputs.size(); ++input) {
    Tensor expected = shapes().layer(input, 0).x;
    for (std::size_t index = 0; index < convolutions; ++index) {
      Layer layer = shapes().layer(input, index);
      layer.x = expected;
      for (Conversion<Int128>& how : layer.conversions) {
        how.recipe = Recipe::exact;
        how.rounding = Rounding::floor;
      }
      expected = LayerReference(Lowering(layer)).outputs;
    }
    CHECK(read_file(result.final_outputs.at(output_key("scores", input))) == pooled(expected).to_npy());
  }
  const EndToEnd& carried = result.end_to_end.value();
  CHECK(carried.layers.front().changed == result.layers.front().changed.count);
  CHECK(carried.layers.back().changed > result.layers.back().changed.count);
  CHECK(result.layers.back().changed.largest == 1);
  CHECK(carried.layers.back().largest > 1);

  rig.options.run.jobs = 1;
  const NetworkResult alone = rig.run(Overrides{.contract = {"rounding=floor"}});
  const auto layers_of = [&](const NetworkResult& run) {
    return to_json(to_value(report_network(run, rig.options, "", {}).layers));
  };
  CHECK(layers_of(alone) == layers_of(result));
  CHECK((alone.end_to_end == result.end_to_end));
}

TEST_CASE("a failure that only a later input shows is found, and saved") {
  Rig rig(1, true);
  const NetworkResult result = rig.run(Overrides{.parameters = {"Rows=3", "Cols=5", "AccWidth=16"}});
  REQUIRE(result.failure);
  CHECK(result.failure->stage == Failure::Stage::raw);
  CHECK_THAT(result.failure->text, ContainsSubstring("for the input inputs.npy[1]"));
  CHECK(fs::exists(rig.workspace.path() / "out/case.json"));
}

TEST_CASE("a broken protocol ends the run, and no final output is claimed") {
  Rig rig;
  rig.options.built_in = false;
  const NetworkResult result = rig.run({.ties = {"fault=1"}}, test::in_repository("tb/tests/designs/stream.toml"));
  REQUIRE(result.failure);
  CHECK(result.failure->kind == FaultKind::hang);
  CHECK(result.end_to_end.value().finals.outputs == 0);
  CHECK(report_network(result, rig.options, "", {}).verdict == Verdict::fail);
}

TEST_CASE("the sweep's reference ends as the RTL does, and the narrowest point that holds is chosen") {
  Rig rig;
  const std::vector<PointSettings> points{
      {}, {"rounding=floor"}, {"AccWidth=16"}, {"AccWidth=16", "AccSaturate=1", "MultiplierWidth=16"}, {"AccWidth=18"}};
  DesignSweep sweep =
      sweep_designs(rig.inputs, built_in_engine(), {.parameters = small_engine}, points, Keep::outputs, rig.options);
  CHECK(sweep.chosen().name() == "AccWidth=18");
  sweep.points.pop_back();
  for (const SweepPoint& point : sweep.points) {
    INFO(point.name());
    CHECK(sweep.holds(point) == point.settings.empty());
    CHECK((rig.run(point.design).end_to_end == point.result));
  }

  const NetworkResult result = rig.run(sweep.chosen().design);
  CHECK(report_network(result, rig.options, "", sweep).verdict == Verdict::pass);
  ++sweep.points.front().result.layers.front().changed;
  CHECK_THAT(summary(report_network(result, rig.options, "", sweep)),
             ContainsSubstring("INCONCLUSIVE: the RTL does not end as the sweep's reference did"));

  sweep.points.front().result.finals = {};
  CHECK_FALSE(sweep.holds(sweep.points.front()));

  sweep.points.erase(sweep.points.begin());
  const Report none = report_network(rig.run(sweep.chosen().design), rig.options, "", sweep);
  CHECK(none.verdict == Verdict::fail);
  CHECK_THAT(summary(none), ContainsSubstring("no point keeps every final output"));
}

TEST_CASE("the points of a sweep come from its axes, or from the model") {
  CHECK(grid_points({"A=1,2", "rounding=default,floor"}) ==
        std::vector<PointSettings>{{"A=1"}, {"A=1", "rounding=floor"}, {"A=2"}, {"A=2", "rounding=floor"}});
  CHECK_THROWS_WITH(grid_points({"AccWidth"}), ContainsSubstring("no list of values"));
  CHECK_THROWS_WITH(grid_points({"A=1", "A=2"}), ContainsSubstring("A is varied twice"));
  CHECK_THROWS_WITH(grid_points({"A=1,2", "B=" + join(Words(129, "1"))}), ContainsSubstring("more than 256 points"));
  Rig rig;
  const std::vector<PointSettings> points = default_points(rig.inputs);
  CHECK(points.size() == 12);
  CHECK(points.at(1) == PointSettings{"AccWidth=21"});
}

TEST_CASE("labels are read as people save them") {
  const test::Workspace workspace;
  const std::vector<std::int64_t> labels{3, 0, 12};
  CHECK(read_labels(workspace.write("a.txt",
                                    "\xEF\xBB\xBF"
                                    "3\r\n0\r\n\r\n 12")) == labels);
  CHECK(read_labels(workspace.write("a.csv", "3.000000000000000000e+00\n\"0\"\n1.2e+01\n")) == labels);
  CHECK_THROWS_WITH(read_labels(workspace.write("b.txt", "0.5\n")), ContainsSubstring("not a class's number"));
  CHECK(read_labels(workspace.write("a.NPY", Tensor({.bits = 64}, {3}, labels).to_npy())) == labels);
  CHECK_THROWS_WITH(read_labels(workspace.write("b.txt", "1\ncat\n")), ContainsSubstring("not a class's number"));
  CHECK_THROWS_WITH(read_labels(workspace.write("c.txt", "\n")), ContainsSubstring("no label"));
}

}  // namespace
}  // namespace bitexact
