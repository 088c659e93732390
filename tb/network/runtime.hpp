// A model in its real runtime, which runs the operators between the MAC layers and asks us for those.
#pragma once

#include <functional>
#include <memory>

#include "tb/network/capture.hpp"
#include "tb/network/layer.hpp"
#include "tb/network/provenance.hpp"

namespace bitexact {

struct FinalOutput {
  // The model may choose a class itself, or rank some, the best first. Scores that it has sorted tell no class.
  enum class Meaning { values, choice, ranking, sorted };

  std::string key;
  Tensor carried;  // With our layers.
  Tensor own;      // Of the runtime alone.
  Meaning meaning = Meaning::values;
};

struct Ending {
  std::vector<FinalOutput> finals;
  Value run;  // For Provenance::add_run().
};

// Gives a layer's output, or nothing to give the input up. `own` is that output when the runtime runs alone.
using ComputeLayer = std::function<std::optional<Tensor>(std::size_t index, const Layer& layer, const Tensor& own)>;

// Whether each layer's y must be the runtime's output for the operands that it was carried. That takes time.
enum class Oracle { needed, not_needed };

class Runtime {
 public:
  virtual ~Runtime() = default;

  [[nodiscard]] virtual const Provenance& provenance() const = 0;
  [[nodiscard]] virtual std::size_t layer_count() const = 0;
  // Runs one input from start to end. After one that was given up, the runtime is of no more use.
  virtual std::optional<Ending> carry(std::size_t input, Oracle oracle, const ComputeLayer& compute) = 0;
};

// Each process that runs inputs starts a runtime of its own.
using StartRuntime = std::function<std::unique_ptr<Runtime>()>;

// Starts scripts/capture on a .tflite or .onnx model. It, and carry(), throw InputError.
[[nodiscard]] std::unique_ptr<Runtime> start_runtime(const fs::path& model, const CaptureOptions& options);

}  // namespace bitexact
