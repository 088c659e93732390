// Continuous drivers that are never active: all that they pass on is a net that nothing drives, and so a z.
//
// Beside another driver of a net, such a one is lawful and has no effect. Verilator would let it win with the junk that
// it has for the z, so it is left out of the model.
#pragma once

#include "tb/dut/meaning/driver_table.hpp"
#include "tb/dut/meaning/hazards.hpp"

namespace bitexact::meaning {

class IdleDrivers {
 public:
  IdleDrivers(const SyntaxTree& tree, const DriverTable& table, const BitLayout& layout, TreeText& text,
              Hazards& hazards);

  // Puts the edit that leaves it out among the hazards. False if the driver may be active, or if no edit would do.
  [[nodiscard]] bool leave_out(Variable variable, const Driver& driver);

 private:
  // A statement in one round of its generate loops and with one set of parameters, and the test for just those.
  struct Elaboration {
    const SyntaxNode* statement = nullptr;
    std::string condition;
  };

  [[nodiscard]] bool is_idle(const SyntaxNode& statement);
  [[nodiscard]] bool floats(const SyntaxNode& value);
  [[nodiscard]] bool floats(Variable variable, const Bits& bits);
  [[nodiscard]] bool is_net(Variable variable);
  [[nodiscard]] bool is_plain_copy(const SyntaxNode& assignment);

  void list_elaborations();
  void list_elaborations(const SyntaxNode& scope, const std::string& condition);
  [[nodiscard]] std::optional<std::string> condition_of_idle(const Spot& spot);
  [[nodiscard]] bool skip(const SyntaxNode& assignment, const std::string& condition);
  [[nodiscard]] bool disconnect(const SyntaxNode& port);

  const SyntaxTree& tree_;
  const DriverTable& table_;
  const BitLayout& layout_;
  TreeText& text_;
  Hazards& hazards_;
  std::set<Variable> driven_otherwise_;  // In ways that the table does not have.
  std::set<std::string> far_names_;
  std::map<Variable, std::vector<std::int64_t>> reaches_;  // For each driver, the furthest end of it and those before.
  std::map<const SyntaxNode*, bool> idle_;
  std::map<Spot, bool> nets_, edited_;
  std::map<Spot, std::vector<Elaboration>> elaborations_;
};

}  // namespace bitexact::meaning
