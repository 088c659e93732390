// A variable that one block assigns with both `=` and `<=`, spelt with `=` alone for the slang front end.
#pragma once

#include "tb/formal/tokens.hpp"

namespace bitexact::formal {

// `always` is the index of the block's keyword. A block without such a variable stays as it is.
void unmix_assignments(Tokens& tokens, std::size_t always);

}  // namespace bitexact::formal
