// The test program.
#define CATCH_CONFIG_RUNNER
#include "tb/tests/catch.hpp"

int main(int count, char** arguments) { return Catch::Session().run(count, arguments); }
