// The bitexact program.
#include "tb/cli/commands.hpp"

int main(int count, char** arguments) { return bitexact::run_program(count, arguments); }
