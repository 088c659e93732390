// Prints 134: 11 / 2 = 5.5 ties to 6, and the zero point is added.
#include <iostream>

#include "golden/conversion.hpp"

int main() {
  std::cout << bitexact::convert<bitexact::Wide>(11, {.shift = 1, .zero_point = 128, .out_min = 0, .out_max = 255}).out;
}
