// `unique` and `priority` promise synthesis that an item matches, or that no two do. Where that is untrue, anything may
// come out, and a proof must allow for it.
#pragma once

#include "tb/formal/tokens.hpp"

namespace bitexact::formal {

// `head` is an `if` or a `case`. It is left as it is if it promises nothing.
void free_broken_promise(Tokens& tokens, std::size_t head);

}  // namespace bitexact::formal
