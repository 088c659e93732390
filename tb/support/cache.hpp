// The entries of the cache. Past its size, those that were used longest ago are removed, but never one that is in use.
#pragma once

#include <string>

#include "tb/support/text.hpp"

namespace bitexact {

enum class Shelf { models, netlists, texts, objects, runtime, vhdl, mutants };

// The folder of an entry, made if it is not there. It is in use until it is released or this process ends. `key` is
// from digest_of().
[[nodiscard]] fs::path cache_entry(Shelf shelf, const std::string& key);
void release_entry(const fs::path& entry);

// Call it after entries have grown. It keeps the cache within $BITEXACT_CACHE_MB.
void trim_cache();

}  // namespace bitexact
