#include "tb/logic/deadline.hpp"

#include <chrono>
#include <ctime>
#include <thread>

#include "tb/tests/catch.hpp"

namespace bitexact::formal {
namespace {

TEST_CASE("a deadline counts the time that is worked, not the time that is waited") {
  const std::clock_t start = std::clock();
  const Deadline deadline(0.1);
  std::this_thread::sleep_for(std::chrono::milliseconds(150));
  CHECK_FALSE(deadline.passed());
  while (std::clock() - start < CLOCKS_PER_SEC / 8) {
  }
  CHECK(deadline.passed());
}

}  // namespace
}  // namespace bitexact::formal
