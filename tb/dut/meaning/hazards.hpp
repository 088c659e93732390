// Where a two-state simulator without time would not do what the RTL means, as found in the elaborated design.
#pragma once

#include <map>
#include <set>

#include "tb/dut/meaning/constant_indices.hpp"

namespace bitexact {

struct Hazards {
  // Tokens of the selects whose index may leave its range. Those that are also in `fitting_selects` cannot, if each
  // index is one name and no more.
  std::set<Spot> read_selects, written_selects, fitting_selects;
  std::set<Spot> underhanging_selects;  // Written parts that may start below bit 0.
  std::set<Spot> unpacked_selects;      // Those that read what no x can stand for, such as a row of an array.
  // The `struct` keyword of each select and variable that is one. Only the text says whether it is packed.
  std::map<Spot, Spot> records;
  std::map<Spot, int> divisions;    // By what may be 0, each with the width that it is done in.
  std::map<Spot, int> reciprocals;  // Powers whose base may be 0 and whose exponent may be negative, likewise.
  std::set<Spot> lone_floats;       // Constants with a z that no other driver can override.
  std::set<Spot> derived_resets;    // The edges of asynchronous resets that are made inside the design.
  // Initial blocks that only check something, and those that end the simulation whatever the design does.
  std::set<Spot> initial_checks, initial_stops;
  // The variables that a function may leave unset, with their places, by the last declaration of their block.
  std::map<Spot, std::map<std::string, Spot>> unset_locals;
  // Those of any procedure that may have an initial value which reads a signal, each with its module and its procedure.
  std::map<Spot, std::pair<Spot, Spot>> initialised_locals;
  std::map<Spot, std::string> replacements;  // Of the tokens that leave out a driver which is never active.
  bool confuses_gate_optimiser = false;
  std::set<fs::path> module_files;
  // Only a warning tells of a constant part outside its range. In these files that warning is waived.
  std::set<fs::path> waivers_of_overruns;
};

// Selects and divisions that may yield an x. Adds them to `netlist.unknowns`.
void find_unknowns(const SyntaxTree& tree, const meaning::Overruns& overruns, Netlist& netlist, Hazards& hazards);
// How the top's inputs are used as clocks, and the asynchronous resets that do not come from them.
void find_edges(const SyntaxTree& tree, Netlist& netlist, Hazards& hazards);
// Throws InputError for a signal with two drivers, or with an initial value that was meant to be an assignment.
// It needs what find_unknowns() has found.
void check_drivers(const SyntaxTree& tree, meaning::TreeText& text, const meaning::Overruns& overruns,
                   Hazards& hazards);

// Looks for every kind of hazard, and leaves what it finds in the netlist.
void find_hazards(const Sources& sources, const SyntaxTree& tree, Netlist& netlist);

}  // namespace bitexact
