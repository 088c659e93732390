#include "tb/design/memory_image.hpp"

#include "tb/tests/support.hpp"

namespace bitexact::test {
namespace {

std::vector<Wide> int8_image(std::string_view text) {
  const Workspace work;
  work.write("t.hex", text);
  return read_memory_image("t.hex", Format{.bits = 8}, work.path());
}

TEST_CASE("a memory image is read as $readmemh reads it") {
  CHECK(int8_image("1 ff") == std::vector<Wide>{1, -1});
  CHECK(int8_image("// 5\r\n@1 7F /* 6 */@0 8_0//7") == std::vector<Wide>{-128, 127});
  CHECK_THROWS_WITH(int8_image("1\n 2x"), ContainsSubstring("not a hexadecimal number"));
  CHECK_THROWS_WITH(int8_image("1 100"), ContainsSubstring("wider than int8"));
  CHECK_THROWS_WITH(int8_image("1 @2 1"), ContainsSubstring("no value at address 1"));
  CHECK_THROWS_WITH(int8_image("@100000 1"), ContainsSubstring("past the limit"));
}

}  // namespace
}  // namespace bitexact::test
