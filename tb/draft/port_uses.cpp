#include "tb/draft/port_uses.hpp"

namespace bitexact {
namespace {

constexpr int most_hops = 6;

// Follows a vector through whole assignments and instances' ports, and counts how it is cut.
class SliceCounter {
 public:
  SliceCounter(const SyntaxTree& tree, int bits) : tree_(tree), bits_(bits) {}

  void follow(const SyntaxNode& module, const std::string& name, int hops) {
    if (hops > most_hops || !visited_.emplace(&module, name).second) return;
    const auto is_it = [&](const SyntaxNode& node) { return node.is("varref") && node.name == name; };
    module.for_each([&](const SyntaxNode& node) {
      if (is_it(node)) count_elements(tree_.type_of(node));
      if (node.is("sel") && node.is_select() && is_it(node.children[0])) count_slice(node);
      for (std::size_t side = 0; node.is_assignment() && side < 2; ++side) {
        const SyntaxNode& other = node.children[1 - side];
        if (is_it(node.children[side]) && other.is("varref")) follow(module, other.name, hops + 1);
      }
      if (!node.is("instance") || node.target == nullptr) return;
      for (const SyntaxNode& pin : node.children) {
        if (pin.is("port") && !pin.children.empty() && is_it(pin.children.front()))
          follow(*node.target, pin.target != nullptr ? pin.target->name : pin.name, hops + 1);
      }
    });
  }

  // The narrowest slice that is taken at every place where it fits.
  [[nodiscard]] Slicing slicing() const {
    for (const auto& [width, places] : places_) {
      if (places.contains(anywhere) || std::ssize(places) == bits_ / width)
        return {.bits = width, .is_array = elements_.contains(width)};
    }
    return {};
  }

 private:
  static constexpr int anywhere = -1;

  void count(int width, int place) {
    if (width > 1 && width < bits_ && bits_ % width == 0 && (place == anywhere || place % width == 0))
      places_[width].insert(place);
  }

  void count_slice(const SyntaxNode& select) {
    const std::optional<Wide> low = constant_of(select.children[1]);
    count(tree_.type_of(select).bits, low ? static_cast<int>(*low) : anywhere);
  }

  void count_elements(const DataType& declared) {
    const DataType* type = &declared;
    while (type->kind == DataType::Kind::packed_array) type = &tree_.types[type->element];
    if (declared.bits != bits_) return;
    count(type->bits, anywhere);
    elements_.insert(type->bits);
  }

  const SyntaxTree& tree_;
  int bits_;
  std::set<std::pair<const SyntaxNode*, std::string>> visited_;
  std::map<int, std::set<int>> places_;  // By width.
  std::set<int> elements_;               // The widths of those of arrays.
};

}  // namespace

PortUses port_uses(const SyntaxTree& tree, const Netlist& netlist, std::string text) {
  PortUses uses{.text = std::move(text)};
  const std::vector<const SyntaxNode*> modules = tree.modules();
  const auto top = std::ranges::find(modules, netlist.top, &SyntaxNode::name);
  if (top == modules.end()) return uses;
  for (const Signal& port : netlist.top_module().signals) {
    if (port.direction == Direction::internal || port.name.find('.') != std::string::npos) continue;
    const auto names_it = [&](const SyntaxNode& node) { return node.is_reference() && node.name == port.name; };
    if (port.direction == Direction::input && !(*top)->contains(names_it)) uses.unread.insert(port.name);
    if (netlist.type_of(port).kind != DataType::Kind::vector) continue;
    SliceCounter counter(tree, netlist.type_of(port).bits);
    counter.follow(**top, port.name, 0);
    uses.slicings[port.name] = counter.slicing();
  }
  return uses;
}

}  // namespace bitexact
