// The functions through which the harness drives a compiled model. Both sides include this file.
#pragma once

namespace bitexact {

// The first thing that the design reported about itself since `kind` was last cleared.
struct ModelEvent {
  enum Kind { none, assertion, finish, fatal, missing_file };  // After the last two the model cannot run on.
  Kind kind = none;
  char text[1024] = {};
};

// What a diagnosis may set.
struct ModelHooks {
  // From the next power-up on, each x takes its value from this seed, and only the registers from that of power_up().
  bool seeds_unknowns = false;
  int unknowns_seed = 0;
  // Is given all that the design prints.
  void (*print)(void* listener, const char* text) = nullptr;
  void* listener = nullptr;
};

struct ModelInterface {
  // Makes the model anew. Seed 0 makes every register and every x start as zeros, -1 as ones, and any other at random
  // values. Fills in the address of each port of the wrapper.
  void (*power_up)(int seed, void** ports, ModelEvent* event);
  // Runs the initial blocks and lets the logic settle. Call it once the ties are written.
  void (*start)();
  // One clock cycle; in a traced build, nothing is recorded.
  void (*tick)();
  // Runs the final blocks. After it, power up again.
  void (*finish)();
  // Traced builds only: the two halves of a cycle, and the recording of one moment.
  void (*set_clock)(bool high);
  void (*open_trace)(const char* file);
  void (*record)(unsigned long time);
  // Closes the trace. A build with coverage writes its counts to `coverage_file`.
  void (*power_down)(const char* coverage_file);
  ModelHooks* hooks;
  // Where a traced build keeps a variable until the next power-up. Null if it has none of that name and size.
  const void* (*variable)(const char* scope, const char* name, unsigned long bytes);
};

}  // namespace bitexact
