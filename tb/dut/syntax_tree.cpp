#include "tb/dut/syntax_tree.hpp"

#include "golden/format.hpp"

namespace bitexact {
namespace {

using Nodes = std::map<std::string, const SyntaxNode*>;

constexpr std::int64_t most_bits = 1 << 26;

class TypeReader {
 public:
  TypeReader(const Nodes& by_id, std::vector<DataType>& types, std::map<std::string, int>& indices)
      : by_id_(by_id), types_(types), indices_(indices) {}

  int type_index(const std::string& id) {
    if (const auto known = indices_.find(id); known != indices_.end()) return known->second;
    indices_[id] = 0;  // A class may refer to itself.
    DataType type = by_id_.contains(id) ? data_type(*by_id_.at(id)) : DataType{};
    types_.push_back(std::move(type));
    return indices_[id] = static_cast<int>(types_.size()) - 1;
  }

 private:
  DataType data_type(const SyntaxNode& node) {
    if (node.kind == "basicdtype") return vector_type(node);
    if (node.kind == "structdtype" || node.kind == "uniondtype") return struct_type(node);
    const int inner = type_index(node.inner_type);
    DataType element = types_[inner];
    if (node.kind == "refdtype" || node.kind == "enumdtype" || node.kind == "paramtypedtype" ||
        node.kind == "constdtype")
      return element;
    const auto range = range_in(node);
    if (!range || element.kind == DataType::Kind::unsupported) return {};
    DataType array{node.kind == "packarraydtype" ? DataType::Kind::packed_array : DataType::Kind::unpacked_array,
                   range->first, range->second, inner};
    const std::int64_t bits = std::int64_t{array.size()} * element.bits;
    array.bits = static_cast<int>(bits);
    array.is_signed = node.is_signed;
    array.two_state = element.two_state;
    return bits > most_bits ? DataType{} : array;
  }

  static DataType vector_type(const SyntaxNode& node) {
    if (node.name == "string" || node.name == "real" || node.name == "chandle" || node.name == "event") return {};
    DataType vector{.kind = DataType::Kind::vector, .is_signed = node.is_signed};
    for (const char* keyword : {"bit", "byte", "shortint", "int", "longint"}) vector.two_state |= node.name == keyword;
    if (const auto ends = split(node.range, ":"); ends.size() == 2) {
      vector.left = std::stoi(ends[0]);
      vector.right = std::stoi(ends[1]);
    }
    vector.bits = vector.size();
    return vector;
  }

  DataType struct_type(const SyntaxNode& node) {
    DataType record{.kind = DataType::Kind::packed_struct, .is_signed = node.is_signed, .two_state = true};
    for (auto member = node.children.rbegin(); member != node.children.rend(); ++member) {
      const int type = type_index(member->inner_type);
      const DataType& inner = types_[type];
      if (inner.kind == DataType::Kind::unsupported || inner.kind == DataType::Kind::unpacked_array) return {};
      const int low = node.kind == "uniondtype" ? 0 : record.bits;
      record.two_state &= inner.two_state;
      record.members.push_back({member->name, type, low});
      record.bits = std::max(record.bits, low + inner.bits);
    }
    record.left = record.bits - 1;
    return record;
  }

  const Nodes& by_id_;
  std::vector<DataType>& types_;
  std::map<std::string, int>& indices_;
};

// The XML dump names the variable of a reference and no more, so it is looked up from the innermost scope outwards.
class Linker {
 public:
  explicit Linker(Nodes modules) : modules_(std::move(modules)) {}

  void link(SyntaxNode& node) {
    Nodes declared;
    for (const SyntaxNode& child : node.children) {
      if (child.is("var")) declared[child.name] = &child;
    }
    const bool is_scope = !declared.empty();
    if (is_scope) scopes_.push_back(std::move(declared));
    if (node.is("varref")) node.target = variable_named(node.name);
    if (node.is("instance")) link_ports(node);
    for (SyntaxNode& child : node.children) link(child);
    if (is_scope) scopes_.pop_back();
  }

 private:
  [[nodiscard]] const SyntaxNode* variable_named(const std::string& name) const {
    for (auto scope = scopes_.rbegin(); scope != scopes_.rend(); ++scope) {
      if (const auto found = scope->find(name); found != scope->end()) return found->second;
    }
    return nullptr;
  }

  void link_ports(SyntaxNode& instance) {
    const auto module = modules_.find(instance.module);
    if (module == modules_.end()) return;
    instance.target = module->second;
    const auto [ports, is_new] = ports_.try_emplace(instance.target);
    if (is_new) {
      int position = 0;
      for (const SyntaxNode& child : instance.target->children) {
        if (!child.is("var")) continue;
        // The XML dump gives an interface port no number, but the ports are a module's first variables.
        if (!child.is_parameter) ++position;
        if (!child.is_parameter && child.id.empty()) ports->second.try_emplace(std::to_string(position), &child);
        ports->second[child.name] = &child;
        ports->second[child.id] = &child;
      }
    }
    for (SyntaxNode& port : instance.children) {
      const auto variable = ports->second.find(ports->second.contains(port.name) ? port.name : port.module);
      if (!port.is("port") || variable == ports->second.end()) continue;
      port.target = variable->second;
      port.direction = port.target->direction;
    }
  }

  Nodes modules_;  // By name and by id.
  std::vector<Nodes> scopes_;
  std::map<const SyntaxNode*, Nodes> ports_;
};

void collect(const SyntaxTree& tree, const SyntaxNode& scope, const std::string& prefix, Module& module) {
  for (const SyntaxNode& node : scope.children) {
    if (node.is("begin")) {
      collect(tree, node, node.name.empty() ? prefix : prefix + node.name + ".", module);
    } else if (node.is("instance")) {
      const std::string target = node.target != nullptr ? node.target->name : node.module;
      const auto [left, right] = range_in(node).value_or(std::pair(0, 0));
      for (int i = std::min(left, right); i <= std::max(left, right); ++i) {
        module.instances[prefix + node.name + (range_in(node) ? fmt::format("[{}]", i) : "")] = target;
      }
    } else if (node.is("var") && node.is_parameter) {
      const auto value =
          node.children.empty() ? std::nullopt : constant_of(node.children.back(), tree.type_of(node).is_signed);
      if (prefix.empty()) module.parameters.push_back({node.name, value, node.is_local});
    } else if (node.is("var")) {
      const Direction direction = node.direction == "input"    ? Direction::input
                                  : node.direction == "output" ? Direction::output
                                  : node.direction == "inout"  ? Direction::inout
                                                               : Direction::internal;
      module.signals.push_back({prefix + node.name, direction, tree.type_index(node), tree.place_of(node)});
    }
  }
}

}  // namespace

SyntaxTree::SyntaxTree(SyntaxNode root_node, std::map<std::string, std::string> file_names)
    : root(std::move(root_node)), files(std::move(file_names)), types{DataType{}} {
  root.for_each([&](const SyntaxNode& node) {
    if (!node.id.empty() && node.kind.ends_with("dtype")) type_nodes_[node.id] = &node;
  });
  TypeReader reader(type_nodes_, types, type_indices_);
  for (const auto& [id, node] : type_nodes_) reader.type_index(id);

  Nodes named_modules;
  for (const SyntaxNode* module : modules()) named_modules[module->id.empty() ? module->name : module->id] = module;
  Linker(std::move(named_modules)).link(root);
}

std::vector<const SyntaxNode*> SyntaxTree::modules() const {
  std::vector<const SyntaxNode*> found;
  for (const SyntaxNode& node : root.children) {
    if (node.is("module", "iface")) found.push_back(&node);
  }
  return found;
}

int SyntaxTree::type_index(const SyntaxNode& node) const {
  const auto found = type_indices_.find(node.type);
  return found == type_indices_.end() ? 0 : found->second;
}

const SyntaxNode* SyntaxTree::record_of(const SyntaxNode& node) const {
  if (type_of(node).kind != DataType::Kind::packed_struct) return nullptr;
  const SyntaxNode* type = type_nodes_.at(node.type);
  while (!type->is("structdtype", "uniondtype")) type = type_nodes_.at(type->inner_type);
  return type;
}

Spot SyntaxTree::spot_of(const SyntaxNode& node) const {
  const auto file = files.find(node.file);
  return {file == files.end() ? "" : file->second, node.line, node.column};
}

// A constant's name is a literal such as 32'sh1f or 1'b1.
std::optional<Wide> constant_of(const SyntaxNode& node, bool is_signed) {
  const std::size_t tick = node.name.find('\''), base = node.name.find_first_of("hb");
  if (!node.is("const") || tick == std::string::npos || base == std::string::npos) return std::nullopt;
  const auto width = Wide::parse(replace_all(node.name.substr(0, tick), "?", ""));
  const auto bits = Wide::parse("0x" + node.name.substr(base + 1));
  if (!width || !bits || *width < 1 || (node.name[base] == 'b' && *bits > 1)) return std::nullopt;
  return Format{static_cast<int>(*width), is_signed}.wrap(*bits);
}

std::optional<Wide> constant_of(const SyntaxNode& node) {
  return constant_of(node, node.name.find("'s") != std::string::npos);
}

bool has_digit(const SyntaxNode& node, char digit) {
  return node.is("const") && !node.name.starts_with('"') &&
         node.name.find(digit, node.name.find('\'')) != std::string::npos;
}

std::optional<std::pair<int, int>> range_in(const SyntaxNode& node) {
  const auto range = std::ranges::find(node.children, "range", &SyntaxNode::kind);
  if (range == node.children.end() || range->children.size() != 2) return std::nullopt;
  const auto end = [&](int which) { return static_cast<int>(constant_of(range->children[which]).value_or(0)); };
  return std::pair(end(0), end(1));
}

const SyntaxNode& base_of(const SyntaxNode& node) {
  const bool is_part = node.is("sel", "arraysel", "slicesel", "structsel", "membersel") && !node.children.empty();
  return is_part ? base_of(node.children.front()) : node;
}

std::vector<const SyntaxNode*> parts_of(const SyntaxNode& target) {
  if (base_of(target).is_reference()) return {&target};
  std::vector<const SyntaxNode*> parts;
  for (const SyntaxNode& child : base_of(target).children) {
    const std::vector<const SyntaxNode*> inner = parts_of(child);
    parts.insert(parts.end(), inner.begin(), inner.end());
  }
  return parts;
}

std::string kind_named(const std::string& name) {
  static const std::map<std::string, std::string> kinds{{"cell", "instance"},
                                                        {"genblock", "begin"},
                                                        {"pin", "port"},
                                                        {"assignw", "contassign"},
                                                        {"initialautomatic", "begin"},
                                                        {"initialautomaticstmt", "begin"},
                                                        {"initialstaticstmt", "initialstatic"}};
  const auto kind = kinds.find(name);
  return kind == kinds.end() ? name : kind->second;
}

Netlist netlist_of(const SyntaxTree& tree) {
  const std::vector<const SyntaxNode*> modules = tree.modules();
  if (modules.empty()) throw InputError("the sources have no module", "check the list of sources");
  Netlist netlist{.top = modules.front()->name, .types = tree.types};
  for (const SyntaxNode* module : modules) collect(tree, *module, "", netlist.modules[module->name]);
  return netlist;
}

}  // namespace bitexact
