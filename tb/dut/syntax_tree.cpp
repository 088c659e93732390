#include "tb/dut/syntax_tree.hpp"

#include <array>

#include "golden/format.hpp"

namespace bitexact {
namespace {

using Kind = DataType::Kind;

constexpr std::int64_t most_bits = 1 << 26;

class NetlistBuilder {
 public:
  explicit NetlistBuilder(const SyntaxTree& tree) : tree_(tree) { index(tree.root); }

  Netlist build() {
    for (const SyntaxNode& node : tree_.root.children) {
      if (node.kind != "module" && node.kind != "iface") continue;
      if (netlist_.top.empty()) netlist_.top = node.name;  // Verilator lists modules from the top down.
      collect(node, "", netlist_.modules[node.name]);
    }
    if (netlist_.top.empty()) throw InputError("the sources have no module", "check the list of sources");
    return std::move(netlist_);
  }

 private:
  void index(const SyntaxNode& node) {
    if (!node.id.empty()) by_id_[node.id] = &node;
    for (const SyntaxNode& child : node.children) index(child);
  }

  void collect(const SyntaxNode& scope, const std::string& prefix, Module& module) {
    for (const SyntaxNode& node : scope.children) {
      if (node.kind == "begin") {
        collect(node, node.name.empty() ? prefix : prefix + node.name + ".", module);
      } else if (node.kind == "instance") {
        const std::string target = by_id_.contains(node.module) ? by_id_[node.module]->name : node.module;
        const auto [left, right] = range_in(node).value_or(std::pair(0, 0));
        for (int i = std::min(left, right); i <= std::max(left, right); ++i) {
          module.instances[prefix + node.name + (range_in(node) ? fmt::format("[{}]", i) : "")] = target;
        }
      } else if (node.kind == "var" && node.is_parameter) {
        const int type = type_index(node.type);
        const auto value =
            node.children.empty() ? std::nullopt : constant(node.children.back(), netlist_.types[type].is_signed);
        if (prefix.empty()) module.parameters.push_back({node.name, value, node.is_local});
      } else if (node.kind == "var") {
        const Direction direction = node.direction == "input"    ? Direction::input
                                    : node.direction == "output" ? Direction::output
                                    : node.direction == "inout"  ? Direction::inout
                                                                 : Direction::internal;
        const auto file = tree_.files.find(node.file);
        module.signals.push_back({prefix + node.name,
                                  direction,
                                  type_index(node.type),
                                  {file == tree_.files.end() ? "" : file->second, node.line}});
      }
    }
  }

  // A constant's name is a literal such as 32'sh1f or 1'b1.
  static std::optional<Wide> constant(const SyntaxNode& node, bool is_signed) {
    const std::size_t tick = node.name.find('\''), base = node.name.find_first_of("hb");
    if (node.kind != "const" || tick == std::string::npos || base == std::string::npos) return std::nullopt;
    const auto width = Wide::parse(replace_all(node.name.substr(0, tick), "?", ""));
    const auto bits = Wide::parse("0x" + node.name.substr(base + 1));
    if (!width || !bits || *width < 1 || (node.name[base] == 'b' && *bits > 1)) return std::nullopt;
    return Format{static_cast<int>(*width), is_signed}.wrap(*bits);
  }

  static std::optional<std::pair<int, int>> range_in(const SyntaxNode& node) {
    const auto range = std::ranges::find(node.children, "range", &SyntaxNode::kind);
    if (range == node.children.end() || range->children.size() != 2) return std::nullopt;
    const auto end = [&](int which) {
      const SyntaxNode& literal = range->children[which];
      return static_cast<int>(constant(literal, literal.name.find("'s") != std::string::npos).value_or(0));
    };
    return std::pair(end(0), end(1));
  }

  int type_index(const std::string& id) {
    if (const auto known = type_indices_.find(id); known != type_indices_.end()) return known->second;
    type_indices_[id] = 0;  // A class may refer to itself.
    DataType type = by_id_.contains(id) ? data_type(*by_id_[id]) : DataType{};
    netlist_.types.push_back(std::move(type));
    return type_indices_[id] = static_cast<int>(netlist_.types.size()) - 1;
  }

  DataType data_type(const SyntaxNode& node) {
    if (node.kind == "basicdtype") return vector_type(node);
    if (node.kind == "structdtype" || node.kind == "uniondtype") return struct_type(node);
    const int inner = type_index(node.inner_type);
    DataType element = netlist_.types[inner];
    if (node.kind == "refdtype" || node.kind == "enumdtype" || node.kind == "paramtypedtype" ||
        node.kind == "constdtype")
      return element;
    const auto range = range_in(node);
    if (!range || element.kind == Kind::unsupported) return {};
    DataType array{node.kind == "packarraydtype" ? Kind::packed_array : Kind::unpacked_array, range->first,
                   range->second, inner};
    const std::int64_t bits = std::int64_t{array.size()} * element.bits;
    array.bits = static_cast<int>(bits);
    array.is_signed = node.is_signed;
    array.two_state = element.two_state;
    return bits > most_bits ? DataType{} : array;
  }

  static DataType vector_type(const SyntaxNode& node) {
    if (node.name == "string" || node.name == "real" || node.name == "chandle" || node.name == "event") return {};
    DataType vector{.kind = Kind::vector, .is_signed = node.is_signed};
    for (const char* keyword : {"bit", "byte", "shortint", "int", "longint"}) vector.two_state |= node.name == keyword;
    if (const auto ends = split(node.range, ":"); ends.size() == 2) {
      vector.left = std::stoi(ends[0]);
      vector.right = std::stoi(ends[1]);
    }
    vector.bits = vector.size();
    return vector;
  }

  DataType struct_type(const SyntaxNode& node) {
    DataType record{.kind = Kind::packed_struct, .is_signed = node.is_signed, .two_state = true};
    for (auto member = node.children.rbegin(); member != node.children.rend(); ++member) {
      const int type = type_index(member->inner_type);
      const DataType& inner = netlist_.types[type];
      if (inner.kind == Kind::unsupported || inner.kind == Kind::unpacked_array) return {};
      const int low = node.kind == "uniondtype" ? 0 : record.bits;
      record.two_state &= inner.two_state;
      record.members.push_back({member->name, type, low});
      record.bits = std::max(record.bits, low + inner.bits);
    }
    record.left = record.bits - 1;
    return record;
  }

  const SyntaxTree& tree_;
  std::map<std::string, const SyntaxNode*> by_id_;
  std::map<std::string, int> type_indices_;
  Netlist netlist_{.types = {DataType{}}};
};

}  // namespace

bool is_declaration(std::string_view kind) {
  constexpr std::array<std::string_view, 8> kinds{"module", "iface", "var",   "instance",
                                                  "begin",  "const", "range", "typetable"};
  return kind.ends_with("dtype") || std::ranges::count(kinds, kind) > 0;
}

Netlist netlist_of(const SyntaxTree& tree) { return NetlistBuilder(tree).build(); }

}  // namespace bitexact
