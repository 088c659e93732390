// The usual Verilator harness: std::mt19937 stimulus, an int64 triple loop as the
// reference, a queue as the scoreboard and two evals per cycle. Usage: bench TILES K
#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <queue>
#include <random>
#include <vector>

#include "Vmac_top.h"
#include "verilated.h"

// Lane i of a packed port. Lanes are 8 or 32 bits wide, so none straddles a word.
template <class T>
void put(T& port, int i, int bits, uint32_t value) {
  const uint64_t mask = (1ull << bits) - 1;
  port = T((port & ~(mask << (i * bits))) | ((value & mask) << (i * bits)));
}
template <std::size_t N>
void put(VlWide<N>& port, int i, int bits, uint32_t value) {
  put(port[i * bits / 32], i % (32 / bits), bits, value);
}
template <class T>
uint32_t get(const T& port, int i, int bits) {
  return uint32_t((uint64_t(port) >> (i * bits)) & ((1ull << bits) - 1));
}
template <std::size_t N>
uint32_t get(const VlWide<N>& port, int i, int bits) {
  return get(port[i * bits / 32], i % (32 / bits), bits);
}

struct Tile {
  std::vector<int8_t> a, b;  // a[ROWS][K], b[K][COLS]
  std::vector<int32_t> bias, mult, shift;
  int zp;
};
struct Row {
  std::vector<int64_t> raw, q;
};

static Tile random_tile(std::mt19937& rng, int depth) {
  std::uniform_int_distribution<int32_t> int8(-128, 127), bias(-32768, 32767), mult(1 << 30, INT32_MAX), shift(36, 43);
  Tile t{std::vector<int8_t>(ROWS * depth), std::vector<int8_t>(depth * COLS), {}, {}, {}, int8(rng)};
  for (auto& v : t.a) v = int8_t(int8(rng));
  for (auto& v : t.b) v = int8_t(int8(rng));
  for (int c = 0; c < COLS; c++) {
    t.bias.push_back(bias(rng));
    t.mult.push_back(mult(rng));
    t.shift.push_back(shift(rng));
  }
  return t;
}

static int64_t requantize(int64_t raw, int64_t mult, int shift, int zp) {
  const int64_t scaled = raw * mult, one = int64_t(1) << shift;
  int64_t value = scaled >> shift;
  const int64_t twice_rest = 2 * (scaled & (one - 1));
  if (twice_rest > one || (twice_rest == one && (value & 1))) value++;
  return std::min<int64_t>(127, std::max<int64_t>(-128, value + zp));
}

static void predict(const Tile& t, int depth, std::queue<Row>& scoreboard) {
  for (int r = 0; r < ROWS; r++) {
    Row row{std::vector<int64_t>(COLS), std::vector<int64_t>(COLS)};
    for (int c = 0; c < COLS; c++) {
      int64_t sum = t.bias[c];
      for (int k = 0; k < depth; k++) sum += int64_t(t.a[r * depth + k]) * t.b[k * COLS + c];
      row.raw[c] = sum;
      row.q[c] = requantize(sum, t.mult[c], t.shift[c], t.zp);
    }
    scoreboard.push(std::move(row));
  }
}

static int fail(const char* what, long row) {
  std::printf("FAIL %s, row %ld\n", what, row);
  return 1;
}

int main(int argc, char** argv) {
  if (argc != 3) {
    std::puts("usage: bench TILES K");
    return 2;
  }
  const long tiles = std::atol(argv[1]);
  const int depth = std::atoi(argv[2]);
  auto context = std::make_unique<VerilatedContext>();
  auto dut = std::make_unique<Vmac_top>(context.get());
  auto half_cycle = [&](int clk) {
    dut->clk = clk;
    dut->eval();
    context->timeInc(1);
  };
  dut->rst = 1;
  dut->in_valid = 0;
  dut->out_ready = 1;
  half_cycle(0);
  half_cycle(1);
  dut->rst = 0;

  std::mt19937 rng(1);
  std::queue<Row> scoreboard;
  Tile tile;
  long sent = 0, rows = 0, cycles = 0;
  int k = depth;
  while (rows < tiles * ROWS) {
    if (k == depth && sent < tiles) {
      tile = random_tile(rng, depth);
      predict(tile, depth, scoreboard);
      for (int c = 0; c < COLS; c++) {
        put(dut->in_bias, c, 32, tile.bias[c]);
        put(dut->in_mult, c, 32, tile.mult[c]);
        put(dut->in_shift, c, 8, tile.shift[c]);
      }
      dut->in_zp = uint8_t(tile.zp);
      k = 0;
      sent++;
    }
    dut->in_valid = k < depth;
    if (k < depth) {
      for (int r = 0; r < ROWS; r++) put(dut->in_a, r, 8, tile.a[r * depth + k]);
      for (int c = 0; c < COLS; c++) put(dut->in_b, c, 8, tile.b[k * COLS + c]);
      dut->in_last = k == depth - 1;
    }
    half_cycle(0);
    if (dut->in_valid && dut->in_ready) k++;
    if (dut->out_valid) {
      if (scoreboard.empty()) return fail("unexpected", rows);
      const Row& want = scoreboard.front();
      for (int c = 0; c < COLS; c++) {
        if (int32_t(get(dut->out_raw, c, 32)) != want.raw[c]) return fail("raw", rows);
        if (int8_t(get(dut->out_q, c, 8)) != want.q[c]) return fail("converted", rows);
      }
      scoreboard.pop();
      rows++;
    }
    half_cycle(1);
    if (++cycles > (tiles + 2) * (depth + ROWS + 4)) return fail("timeout", rows);
  }
  dut->final();
  std::printf("PASS cycles=%ld\n", cycles);
}
