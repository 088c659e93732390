// Which bits of a variable a select names. They are counted as if every array and struct were packed.
#pragma once

#include <functional>

#include "tb/dut/syntax_tree.hpp"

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
  // Of a reference with its selects, and none outside it. `index_of` gives those indices that are known.
  using IndexOf = std::function<std::optional<std::int64_t>(const SyntaxNode&)>;
  [[nodiscard]] Bits bits_of(const SyntaxNode& part, const IndexOf& index_of = constant_index) const;

 private:
  [[nodiscard]] static std::optional<std::int64_t> constant_index(const SyntaxNode& index);
  [[nodiscard]] std::int64_t width_of_type(const std::string& id) const;
  [[nodiscard]] std::optional<std::int64_t> offset_of(const SyntaxNode& member) const;

  const SyntaxTree& tree_;
  std::map<std::string, const SyntaxNode*> types_;
};

}  // namespace bitexact::meaning
