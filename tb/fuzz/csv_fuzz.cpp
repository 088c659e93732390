// Fuzzes vector files. Every row that is accepted must convert to a value within its own limits.
#include "tb/fuzz/fuzz.hpp"
#include "tb/vectors/vectors.hpp"

namespace bitexact {

void read_fuzzed(std::string_view text) {
  parse_vectors(
      text, "vectors.csv", [](const Cells& /*header*/) {},
      [](const Cells& /*cells*/, const VectorRow& row) {
        insist(Range{row.how.out_min, row.how.out_max}.contains(convert(row).out), "a row converts within its limits");
      });
}

}  // namespace bitexact
