// Works out a constant expression from its text, where the tree has lost its value.
#pragma once

#include <functional>

#include "golden/format.hpp"
#include "tb/dut/meaning/source_text.hpp"

namespace bitexact::meaning {

constexpr Format int_format{.bits = 32, .is_signed = true};

struct Constant {
  std::optional<Wide> value;  // None for a signal, a table, and whatever else is not known as a number.
  Format format = int_format;
  const SyntaxNode* parameter = nullptr;
  friend bool operator==(const Constant&, const Constant&) = default;
};

// The result of a function's call, by the token of its name.
using ResultOf = std::function<Constant(int)>;

[[nodiscard]] bool is_in_range(const Wide& index, const DataType& type);

// The values of the names that are in sight.
class Constants {
 public:
  using Values = std::map<std::string, Constant, std::less<>>;

  // Starts with those of the packages and the enums.
  Constants(const SyntaxTree& tree, const SourceText& text);

  // A module, a block or a routine, whose names hide those around it until it is left.
  void enter(const SyntaxNode& scope) { scopes_.push_back(declared_in(scope)); }
  void enter_round(const std::string& genvar, const Wide& value) { scopes_.push_back({{genvar, {.value = value}}}); }
  void leave() { scopes_.pop_back(); }

  // What the name at that token stands for. It may follow the name of a package.
  [[nodiscard]] Constant at(int name) const;
  // Of the index in the brackets that open at that token. None if it cannot be worked out.
  [[nodiscard]] std::optional<Wide> index_at(int bracket, const ResultOf& result_of) const;

 private:
  [[nodiscard]] Values declared_in(const SyntaxNode& scope) const;
  void read_dropped_packages();
  void read_parameters(int keyword);
  void read_enum(int keyword);
  void add_dropped(int name, const Constant& constant);

  const SyntaxTree& tree_;
  const SourceText& text_;
  std::vector<Values> scopes_;  // The innermost last.
  std::map<std::string, Values, std::less<>> packages_;
  Values everywhere_;  // Those of all packages and enums. A name that has two values has none here.
};

}  // namespace bitexact::meaning
