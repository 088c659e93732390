#include "tb/formal/lowering.hpp"

#include <set>

#include "tb/formal/lowered_expression.hpp"

namespace bitexact::formal {
namespace {

bool is_one_of(Element element, std::initializer_list<std::string_view> kinds) {
  return std::ranges::count(kinds, kind_of(element)) > 0;
}

bool is_ignored(Element element) {
  return is_one_of(
      element, {"typedef", "paramtypedtype", "comment", "display", "stop", "finish", "final", "jumplabel", "pragma"});
}

// Verilator notes an `assign` of a constant in the variable itself, and again in an `initial` outside its scope.
bool is_wired_constant(Element variable) {
  return kind_of(variable) == "var" && variable.child("const") && !variable.attribute("param") &&
         !variable.attribute("localparam") && !is_one_of(variable.parent(), {"func", "task"}) &&
         std::string_view(variable.attribute("dir").value()) != "input";
}

bool sets_wired_constant(Element item) {
  if (kind_of(item) != "initial" || item.first_child() != item.last_child()) return false;
  const std::string name = identifier_of(item.child("assign").child("varref"));
  return item.child("assign").child("const") &&
         item.parent().find_node([&](Element one) { return is_wired_constant(one) && identifier_of(one) == name; });
}

// Whether nothing is run between the end of `inner` and that of `outer`.
bool ends_with(Element outer, Element inner) {
  for (; inner != outer; inner = inner.parent()) {
    if (!is_one_of(inner.parent(), {"begin", "jumpblock"})) return false;
    if (inner.next_sibling() && kind_of(inner.next_sibling()) != "jumplabel") return false;
  }
  return true;
}

class ModuleWriter {
 public:
  ModuleWriter(Element netlist, std::string file_id, Lowered& lowered)
      : netlist_(netlist), file_id_(std::move(file_id)), expressions_(netlist.child("typetable")), lowered_(lowered) {}

  void write(Element module) {
    std::vector<std::string> ports;
    for (const Element variable : module.children("var")) {
      if (variable.attribute("dir")) ports.push_back(identifier_of(variable));
    }
    line(module, fmt::format("module {}({});", identifier_of(module), join(ports)));
    declare_paths(module);
    declare(module);
    std::map<std::string, Element> taken;
    import_into(module, module, taken);
    for (const Element child : module) item(child);
    line(module, "endmodule");
  }

  void line(Element at, const std::string& text) {
    const std::vector<std::string> place = split(at.attribute("loc").value(), ",");
    lowered_.lines.push_back(place.size() > 1 && place[0] == file_id_ ? std::stoi(place[1]) : 0);
    lowered_.text += text + "\n";
  }

 private:
  [[nodiscard]] std::string value(Element element) const { return expressions_.value(element); }
  [[nodiscard]] std::string range(Element element) const {
    return fmt::format("[{}:0]", expressions_.width(element) - 1);
  }

  // Yosys joins a wire that is named as a path to the signal in the instance, when it flattens.
  void declare_paths(Element module) {
    std::set<std::string> instances, seen;
    for (const Element instance : module.children("instance")) instances.insert(instance.attribute("name").value());
    for (const pugi::xpath_node& found : module.select_nodes(".//varxref")) {
      const std::string path = found.node().attribute("dotted").value(), name = identifier_of(found.node());
      if (instances.contains(path.substr(0, path.find('.'))) && seen.insert(name).second)
        line(found.node(), fmt::format("(* hierconn *) wire {} {};", range(found.node()), name));
    }
  }

  // The dump does not say which package a name is from, so one that could be from two places is refused.
  void import_into(Element module, Element user, std::map<std::string, Element>& taken) {
    for (const pugi::xpath_node& use : user.select_nodes(".//funcref | .//taskref | .//varref")) {
      const char* name = use.node().attribute("name").value();
      const bool is_variable = kind_of(use.node()) == "varref";
      const auto declared_in = [&](Element scope) {
        return scope.find_child([&](Element one) {
          return (is_variable ? kind_of(one) == "var" : is_one_of(one, {"func", "task"})) &&
                 std::string_view(one.attribute("name").value()) == name;
        });
      };
      bool is_local = false;
      for (Element scope = use.node(); scope && kind_of(scope) != "package"; scope = scope.parent())
        is_local |= !declared_in(scope).empty();
      for (const Element package : netlist_.children("package")) {
        const Element found = declared_in(package);
        if (!found || (is_local && is_variable)) continue;
        const auto [entry, is_new] = taken.try_emplace(name, found);
        if (is_local || entry->second != found || declared_in(module))
          throw CannotLower(use.node(), fmt::format("two things that are both named '{}'", name));
        if (!is_new) continue;
        import_into(module, found, taken);
        is_variable ? declare_constant(found) : item(found);
      }
    }
  }

  void declare_constant(Element variable) {
    line(variable, fmt::format("localparam {} {} = {};", range(variable), identifier_of(variable),
                               value(variable.first_child())));
  }

  void declare(Element scope) {
    for (const Element variable : scope.children("var")) {
      const std::string direction = variable.attribute("dir").value(), name = identifier_of(variable);
      if (kind_of(scope) == "func" && name == identifier_of(scope)) continue;
      if (!variable.attribute("param") && !variable.attribute("localparam")) {
        line(variable,
             fmt::format("{} {} {} {};", direction, direction.starts_with("in") ? "" : "logic", range(variable), name));
        if (is_wired_constant(variable))
          line(variable, fmt::format("assign {} = {};", name, value(variable.first_child())));
      } else if (scope.find_node([&](Element use) { return kind_of(use) == "varref" && identifier_of(use) == name; })) {
        declare_constant(variable);
      }
    }
  }

  void item(Element element) {
    const std::string_view kind = kind_of(element);
    if (kind == "var" || is_ignored(element) || sets_wired_constant(element)) return;
    if (kind == "contassign") return line(element, "assign " + assignment(element, "=") + ";");
    if (kind == "instance") return instance(element);
    if (kind == "begin") {
      if (!element.first_child()) return;
      line(element, "if (1) begin : " + label_of(element));
      declare(element);
      for (const Element child : element) item(child);
      return line(element, "end");
    }
    if (kind == "func" || kind == "task") {
      const Element result = element.find_child_by_attribute("var", "name", element.attribute("name").value());
      const char* word = kind == "func" ? "function" : "task";
      line(element,
           fmt::format("{} automatic {} {};", word, kind == "func" ? range(result) : "", identifier_of(element)));
      declare(element);
      block(element);
      return line(element, fmt::format("end{}", word));
    }
    if (!is_one_of(element, {"always", "initial", "initialstatic"}))
      throw CannotLower(element, fmt::format("a '{}'", kind));
    std::vector<std::string> edges;
    for (const Element event : element.child("sentree")) {
      const std::string_view edge = event.attribute("edgeType").value();
      if (edge == "POS" || edge == "NEG")
        edges.push_back(fmt::format("{}edge {}", lower_case(edge), value(event.first_child())));
    }
    line(element, kind != "always" ? "initial" : edges.empty() ? "always @*" : "always @(" + join(edges, " or ") + ")");
    block(element);
  }

  void instance(Element element) {
    std::vector<std::string> connections;
    for (const Element port : element.children("port")) {
      if (port.first_child())
        connections.push_back(fmt::format(".{}({})", identifier_of(port), expressions_.target(port.first_child())));
    }
    line(element,
         fmt::format("{} {}({});", identifier_of(element, "defName"), identifier_of(element), join(connections)));
  }

  std::string label_of(Element block) {
    return block.attribute("name") ? identifier_of(block) : fmt::format("bx_block{}", ++labels_);
  }

  [[nodiscard]] std::string assignment(Element element, const char* sign) const {
    return fmt::format("{} {} {}", expressions_.target(element.last_child()), sign, value(element.first_child()));
  }

  // The statements in an element, of which those after a jump are skipped.
  void block(Element element) {
    const bool declares = kind_of(element) == "begin" && element.child("var");
    line(element, declares ? "begin : " + label_of(element) : "begin");
    if (declares) declare(element);
    int open = 1;
    for (const Element child : element) {
      if (is_one_of(child, {"var", "sentree"}) || is_ignored(child) || kind_of(child.next_sibling()) == "while")
        continue;
      if (kind_of(element) == "caseitem" && child.attribute("dtype_id") && !is_one_of(child, {"assign", "assigndly"}))
        continue;
      statement(child);
      if (!jump_block_ || child.select_node("descendant-or-self::jumpgo").node().empty()) continue;
      line(child, fmt::format("if (!{}) begin", jumped_));
      ++open;
    }
    while (open-- > 0) line(element, "end");
  }

  void statement(Element element) {
    const std::string_view kind = kind_of(element);
    const std::vector<Element> parts = children_of(element);
    if (kind == "assign" || kind == "assigndly")
      return line(element, assignment(element, kind == "assign" ? "=" : "<=") + ";");
    if (kind == "begin") return block(element);
    if (kind == "while") return loop(element);
    if (kind == "case") return choice(element);
    if (kind == "jumpblock") return jump_block(element);
    if (kind == "jumpgo") return line(element, jumped_ + " = 1'b1;");
    if (kind != "if") throw CannotLower(element, fmt::format("a statement of kind '{}'", kind));
    line(element, fmt::format("if ({})", value(parts[0])));
    block(parts.size() > 1 ? parts[1] : Element());
    if (parts.size() > 2) line(element, "else"), block(parts[2]);
  }

  // Verilator has turned each `for` into an assignment and a `while`.
  void loop(Element element) {
    const std::vector<Element> parts = children_of(element);  // Before the test, the test, the body, the step.
    const Element start = element.previous_sibling();
    if (parts.size() != 4 || parts[0].first_child() || kind_of(start) != "assign" ||
        children_of(parts[3]).size() != 1 || kind_of(parts[3].first_child()) != "assign")
      throw CannotLower(element, "a loop that is not a plain `for`");
    line(element, fmt::format("for ({}; {}; {})", assignment(start, "="), value(parts[1].first_child()),
                              assignment(parts[3].first_child(), "=")));
    if (jump_block_) line(element, fmt::format("if (!{})", jumped_));
    block(parts[2]);
  }

  void choice(Element element) {
    line(element, fmt::format("casez ({})", value(element.first_child())));
    for (const Element branch : element.children("caseitem")) {
      std::vector<std::string> labels;
      for (const Element label : branch) {
        if (!label.attribute("dtype_id") || is_one_of(label, {"assign", "assigndly"})) break;
        labels.push_back(value(label));
        if (kind_of(label) == "const" && labels.back().find('x') != std::string::npos)
          throw CannotLower(label, "an x in a case label");
      }
      line(branch, (labels.empty() ? "default" : join(labels)) + ":");
      block(branch);
    }
    line(element, "endcase");
  }

  // The dump does not say which block a jump leaves, so all that are around it must end together.
  void jump_block(Element element) {
    if (jump_block_) {
      if (!ends_with(jump_block_, element)) throw CannotLower(element, "a mixture of return, break and continue");
      return block(element);
    }
    jump_block_ = element;
    jumped_ = fmt::format("bx_jumped{}", ++labels_);
    line(element, fmt::format("begin : {0}_block logic {0}; {0} = 1'b0;", jumped_));
    block(element);
    line(element, "end");
    jump_block_ = {};
  }

  Element netlist_;
  std::string file_id_;
  ExpressionWriter expressions_;
  Lowered& lowered_;
  Element jump_block_;
  std::string jumped_;
  int labels_ = 0;
};

}  // namespace

Lowered lower(const fs::path& dump, std::string_view source_name) {
  pugi::xml_document document;
  if (!document.load_file(dump.c_str())) return {.obstacle = "Verilator's dump"};
  const Element top = document.child("verilator_xml"), netlist = top.child("netlist");
  const Element file = top.child("files").find_child(
      [&](Element one) { return fs::path(one.attribute("filename").value()).filename() == source_name; });
  Lowered lowered;
  ModuleWriter writer(netlist, file.attribute("id").value(), lowered);
  try {
    if (netlist.child("iface")) throw CannotLower(netlist.child("iface"), "an interface");
    for (const Element module : netlist.children("module")) writer.write(module);
  } catch (const CannotLower& error) {
    writer.line(error.at, "");
    lowered.obstacle = error.what();
  }
  return lowered;
}

}  // namespace bitexact::formal
