// A design as logic: its registers and what its channels carry, in one clock cycle.
#pragma once

#include "tb/design/binding.hpp"
#include "tb/logic/word.hpp"
#include "tb/support/text.hpp"

namespace bitexact::formal {

struct Circuit {
  struct Register {
    Bit now = no, next = no;  // `now` is a variable.
    std::optional<bool> initial;
  };
  // All active high. What the harness drives is a variable, also where the design has no port for it.
  struct Port {
    Bit valid = yes, ready = yes, first = no, last = no;
    std::vector<std::vector<Word>> fields;  // The bits of each lane of each field.

    void append_data_to(Word& bits) const {
      for (const std::vector<Word>& field : fields) {
        for (const Word& lane : field) bits.insert(bits.end(), lane.begin(), lane.end());
      }
    }
  };

  Logic logic;
  Bit reset = no, enable = no;
  std::vector<Port> inputs, outputs;
  std::vector<Register> registers;  // Those that the channels depend on. Any other variable is an x in the RTL.

  // Of a netlist with mutants: the variables that select one.
  Word select;
  // Of a mutant beside its original: whether their handshakes differ, and the registers that each has of its own.
  Bit diverges = no;
  std::vector<std::pair<Bit, Bit>> twins;  // The mutant's, the original's.

  // Calls visit(Bit&) for the bits of the channels, reset and enable.
  template <class Visit>
  void for_each_port_bit(Visit visit) {
    visit(reset);
    visit(enable);
    for (auto* ports : {&inputs, &outputs}) {
      for (Port& port : *ports) {
        visit(port.valid);
        visit(port.ready);
        visit(port.first);
        visit(port.last);
        for (auto& field : port.fields) {
          for (Word& lane : field) std::ranges::for_each(lane, visit);
        }
      }
    }
  }
};

inline constexpr const char* select_port = "bx_mutant";

class FlatDesign;
// From a file that Yosys's write_json wrote of the flat design. Throws Unsupported for a latch, a second clock or a
// loop.
[[nodiscard]] Circuit read_circuit(const FlatDesign& flat, const fs::path& file);

struct Cell {
  std::string type, src;
};
// Only the cells of such a file, by their names.
[[nodiscard]] std::map<std::string, Cell> read_cells(const fs::path& file);

}  // namespace bitexact::formal
