// A break of the protocol: anything wrong with a run other than a value.
#pragma once

#include <cstddef>
#include <string>

#include "tb/support/members.hpp"

namespace bitexact {

struct ProtocolFault {
  enum class Kind {
    handshake,  // An extra, withdrawn or changed result, or a wrong first or last.
    missing,    // Every input was taken and some results came, but not all.
    hang,       // No progress for too many cycles.
    assertion,  // $error, $fatal, $stop, $finish
    loop,       // Logic that never settles.
    endless,    // A step of the model that never returns.
    crash,
  };

  Kind kind = Kind::handshake;
  std::string text;  // One sentence.
  std::size_t cases_started = 0;
  BITEXACT_MEMBERS(kind, text, cases_started)
};

}  // namespace bitexact
