// Faster memory for small Wide integers, of which the solver makes and drops millions.
#pragma once

namespace bitexact {

// From now on GMP's small blocks are kept for reuse instead of freed. For a program with one thread.
void pool_small_numbers();

}  // namespace bitexact
