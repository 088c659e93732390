// Which bits of a variable a select names. They are counted as if every array and struct were packed.
#pragma once

#include "tb/dut/meaning/loop_counters.hpp"

namespace bitexact::meaning {

struct Bits {
  std::int64_t low = 0, end = 0;
  bool is_fixed = true;  // If not, it is some of these bits, by an index that varies.
};

class BitLayout {
 public:
  explicit BitLayout(const SyntaxTree& tree);

  // Of a node's value. 0 if that has no fixed size.
  [[nodiscard]] std::int64_t width_of(const SyntaxNode& node) const;
  // Of a reference with its selects. With `loops`, an index may be one that they sweep.
  [[nodiscard]] std::vector<Bits> bits_of(const SyntaxNode& part, const LoopCounters* loops = nullptr) const;

 private:
  struct Runs {
    Bits around;                     // What the selects before the first sweep name.
    Bits first;                      // The lowest run.
    std::vector<Sweep::Step> steps;  // Each repeats the runs. Its stride is in bits.
  };

  [[nodiscard]] std::optional<Sweep> positions_of(const SyntaxNode& part, const LoopCounters* loops) const;
  [[nodiscard]] Runs runs_of(const SyntaxNode& part, const LoopCounters* loops) const;
  [[nodiscard]] std::int64_t width_of_type(const std::string& id) const;
  [[nodiscard]] std::optional<std::int64_t> offset_of(const SyntaxNode& member) const;

  const SyntaxTree& tree_;
  std::map<std::string, const SyntaxNode*> types_;
};

}  // namespace bitexact::meaning
