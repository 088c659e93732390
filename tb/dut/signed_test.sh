#!/usr/bin/env bash
# Holds model/signed.hpp equal to the functions of the installed Verilator, at every width.
set -euo pipefail
here=$(dirname "$(realpath "$0")")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

cat >"$work/test.cpp" <<'END'
#include <cstdio>
#include <random>
#include "verilated.h"
#include "signed.hpp"

// A name in brackets is not taken for the macro. Results count as far as they are wide.
#define SAME(width, name, ...) \
  if ((name(__VA_ARGS__) ^ (name)(__VA_ARGS__)) & VL_MASK_Q(width)) return std::printf(#name " differs at %d bits\n", bits), 1

int main() {
  std::mt19937_64 random(1);
  for (int bits = 1; bits <= 64; ++bits) {
    const QData mask = VL_MASK_Q(bits), sign = QData{1} << (bits - 1);
    const auto any = [&] {
      const QData values[] = {0, 1, mask, sign, sign - 1, sign + 1, random(), random()};
      return values[random() % 8] & mask;
    };
    for (int trial = 0; trial < 2000; ++trial) {
      const QData a = any(), b = any();
      const int wider = bits + random() % (65 - bits);
      SAME(64, VL_EXTENDS_QQ, wider, bits, a);
      SAME(64, VL_MULS_QQQ, bits, a, b);
      SAME(64, VL_SHIFTRS_QQI, wider, bits, 6, a, trial % 64);
      SAME(1, VL_GTS_IQQ, bits, a, b);
      SAME(1, VL_GTES_IQQ, bits, a, b);
      SAME(1, VL_LTS_IQQ, bits, a, b);
      SAME(1, VL_LTES_IQQ, bits, a, b);
      if (bits > 32) continue;
      SAME(32, VL_EXTENDS_II, 32, bits, a);
      SAME(64, VL_EXTENDS_QI, wider, bits, a);
      SAME(32, VL_MULS_III, bits, a, b);
      SAME(32, VL_SHIFTRS_III, std::min(wider, 32), bits, 5, a, trial % 32);
      SAME(1, VL_GTS_III, bits, a, b);
      SAME(1, VL_GTES_III, bits, a, b);
      SAME(1, VL_LTS_III, bits, a, b);
      SAME(1, VL_LTES_III, bits, a, b);
    }
    // Older Verilators leave a shift past the word to the caller.
    if (VL_SHIFTRS_QQI(bits, bits, 8, sign, 200) != mask || VL_SHIFTRS_QQI(bits, bits, 8, sign - 1, 64) != 0) return 1;
  }
}
END
read -ra cxx <<<"${CXX:-g++}"
"${cxx[@]}" -std=gnu++17 -w -fwrapv -I"$(verilator --getenv VERILATOR_ROOT)/include" -I"$here/model" "$work/test.cpp" -o "$work/test"
"$work/test"
