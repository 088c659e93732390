// The part of a design that can reach its outputs: all but its checks, its messages and what only those read.
#pragma once

#include <set>

#include "tb/dut/syntax_tree.hpp"

namespace bitexact {

// Signals are told apart by their names alone, so some that are dead count as live, and never the other way round.
class LiveLogic {
 public:
  explicit LiveLogic(const SyntaxTree& tree);

  [[nodiscard]] bool is_live(const std::string& name) const;
  // Two designs with the same digest have the same live logic.
  [[nodiscard]] std::string digest() const;
  // Of an expression or a statement, with all that is in it.
  [[nodiscard]] std::string digest(const SyntaxNode& node) const;

 private:
  [[nodiscard]] int vertex_of(const std::string& name);
  void add_reads(const SyntaxNode& node, int reader);
  void add(const SyntaxNode& node, int context, int needed_by);
  [[nodiscard]] std::string live_digest(const SyntaxNode& node) const;
  [[nodiscard]] bool matters(const SyntaxNode& statement) const;

  const SyntaxTree& tree_;
  // A vertex is a name or a statement. Vertex 0 stands for the outputs.
  std::map<std::string, int> vertices_;
  std::vector<std::vector<int>> needs_{1};
  std::vector<bool> live_;
};

}  // namespace bitexact
