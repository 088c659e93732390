// Included first in every file of a model and of Verilator's runtime, and precompiled.
#ifndef BITEXACT_MODEL_PREFIX
#define BITEXACT_MODEL_PREFIX

// What the design prints, and its $stop, $finish and fatal errors, all go to glue.inc.
#define VL_USER_FATAL
#define VL_USER_FINISH
#define VL_USER_STOP
#define VL_PRINTF bitexact_printf
int bitexact_printf(const char* format, ...);

#ifndef BITEXACT_RUNTIME
#include "verilated.h"
#endif

#endif
