// The bitexact program.
#include "tb/cli/commands.hpp"
#include "tb/support/number_pool.hpp"

int main(int count, char** arguments) {
  bitexact::pool_small_numbers();
  return bitexact::run_program(count, arguments);
}
