#include "tb/support/number_pool.hpp"

#include <gmp.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>

namespace bitexact {
namespace {

constexpr std::size_t limb = sizeof(mp_limb_t), most_limbs = 8;

// For each count of limbs, a list of free blocks, linked through their first words. Every block came from malloc.
std::array<void*, most_limbs + 1> free_blocks{};

bool is_pooled(std::size_t bytes) { return bytes >= sizeof(void*) && bytes <= most_limbs * limb && bytes % limb == 0; }

void* allocate(std::size_t bytes) {
  void* block = is_pooled(bytes) ? free_blocks[bytes / limb] : nullptr;
  if (block != nullptr) {
    std::memcpy(&free_blocks[bytes / limb], block, sizeof block);
    return block;
  }
  block = std::malloc(bytes);
  if (block == nullptr) std::abort();  // As GMP's own function does.
  return block;
}

void release(void* block, std::size_t bytes) {
  if (!is_pooled(bytes)) return std::free(block);
  std::memcpy(block, &free_blocks[bytes / limb], sizeof block);
  free_blocks[bytes / limb] = block;
}

void* resize(void* block, std::size_t old_bytes, std::size_t bytes) {
  void* resized = allocate(bytes);
  std::memcpy(resized, block, std::min(old_bytes, bytes));
  release(block, old_bytes);
  return resized;
}

}  // namespace

void pool_small_numbers() { mp_set_memory_functions(allocate, resize, release); }

}  // namespace bitexact
