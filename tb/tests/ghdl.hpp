// GHDL is not to be had everywhere, so the tests of VHDL do without it.
#pragma once

#include "tb/tests/support.hpp"

namespace bitexact::test {

[[nodiscard]] inline bool lacks_ghdl() {
  if (find_program("ghdl")) return false;
  WARN("There is no GHDL, so VHDL is not tested.");
  SUCCEED();
  return true;
}

}  // namespace bitexact::test
