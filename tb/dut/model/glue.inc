// Implements ModelInterface on a Verilated wrapper. It is compiled with each model, which defines BITEXACT_PORTS.
#include <cstdarg>
#include <cstdio>
#include <cstring>

#include "Vmodel.h"
#include "interface.hpp"
#if VM_TRACE
#include "verilated_fst_c.h"
#include "verilated_syms.h"
#endif
#if VM_COVERAGE
#include "verilated_cov.h"
#endif

// Parts of eval() that Verilator generates under these names. The first two are weak: a version that lacks them does
// without. The others are used only where the model is known to have them.
class Vmodel___024root;
__attribute__((weak)) void Vmodel___024root___eval_static(Vmodel___024root*);
__attribute__((weak)) void Vmodel___024root___eval_initial(Vmodel___024root*);
#if BITEXACT_HAS_REGIONS
void Vmodel___024root___eval_sample(Vmodel___024root*);
bool Vmodel___024root___eval_ico(Vmodel___024root*, CData is_first);
bool Vmodel___024root___eval_act(Vmodel___024root*);
bool Vmodel___024root___eval_inact(Vmodel___024root*);
bool Vmodel___024root___eval_nba(Vmodel___024root*);
bool Vmodel___024root___eval_obs(Vmodel___024root*);
bool Vmodel___024root___eval_react(Vmodel___024root*);
void Vmodel___024root___eval_postponed(Vmodel___024root*);
#elif BITEXACT_HAS_EVAL
void Vmodel___024root___eval(Vmodel___024root*);
#endif

namespace {

using bitexact::ModelEvent;

struct Fatal {};

VerilatedContext* context;
Vmodel* model;
ModelEvent* event;
bitexact::ModelHooks hooks;
unsigned ticks;
int power_up_seed;
uint64_t random_state;
char printed[sizeof event->text];  // The last thing that the design printed.
uint64_t printed_at;
#if VM_TRACE
VerilatedFstC* trace;
#endif

void report(ModelEvent::Kind kind, const char* file, int line, const char* what) {
  if (event->kind >= kind) return;
  event->kind = kind;
  // A plain $stop or $finish has mostly been explained by a $display just before it.
  const char* own_text = printed_at == context->time() && kind != ModelEvent::fatal ? printed : "";
  if (std::strstr(own_text, "%Error") || std::strstr(own_text, "%Fatal")) {
    std::snprintf(event->text, sizeof event->text, "%s", own_text);
  } else {
    std::snprintf(event->text, sizeof event->text, "%s:%d: %s%s%s", file ? file : "", line, what,
                  *own_text ? ", after it printed: " : "", own_text);
  }
  printed[0] = '\0';
}

template <class Step>
inline void guarded(Step step) {
  try {
    step();
  } catch (const Fatal&) {
  }
}

void power_down(const char* coverage_file) {
  if (model == nullptr) return;
#if VM_TRACE
  if (trace != nullptr) trace->close();
  delete trace;
  trace = nullptr;
#endif
#if VM_COVERAGE
  if (coverage_file != nullptr) context->coveragep()->write(coverage_file);
#endif
  Verilated::threadContextp(context);  // 5.006 hangs if this points at a context that is gone.
  delete model;
  delete context;
  context = nullptr;
  model = nullptr;
}

void seed_first_values(int seed) {
  power_up_seed = seed;
  random_state = seed;
  context->randReset(seed == 0 ? 0 : seed < 0 ? 1 : 2);
  context->randSeed(seed > 0 ? seed : 1);  // Verilator takes 0 to mean the time of day.
}

void power_up(int seed, void** ports, ModelEvent* events) {
  power_down(nullptr);
  event = events;
  printed[0] = '\0';
  context = new VerilatedContext;
  context->threads(1);
  context->traceEverOn(VM_TRACE);
  seed_first_values(seed);
  const char* arguments[] = {"bitexact"};
  context->commandArgs(1, arguments);
  model = new Vmodel(context);
  // The registers have their values now. In older versions each x gets its own with the initial blocks.
  if (hooks.seeds_unknowns) seed_first_values(hooks.unknowns_seed);
  model->bx_tick = 0;
  void* const addresses[] = {BITEXACT_PORTS};
  std::memcpy(ports, addresses, sizeof addresses);
}

// An assertion may well fail on the random state before reset, but one in an initial block counts. To tell them
// apart, the initial blocks run once more on their own.
void start() {
  guarded([] { model->eval(); });
  if (event->kind != ModelEvent::assertion) return;
  event->kind = ModelEvent::none;
  if (!Vmodel___024root___eval_static || !Vmodel___024root___eval_initial) return;
  guarded([] {
    Vmodel___024root___eval_static(model->rootp);
    Vmodel___024root___eval_initial(model->rootp);
  });
}

void set_clock(bool high) {
  model->bx_tick = high;
  context->timeInc(5);
  guarded([] { model->eval(); });
}

#if BITEXACT_HAS_REGIONS && BITEXACT_USES_INTERNALS
// The scheduling regions of one time step, nested as in VerilatedEvalLoop, but without its virtual calls.
inline void step() {
  Vmodel___024root* const root = model->rootp;
  const auto settle = [](auto region) {
    for (int round = 1; region(round == 1); ++round) {
      if (round == 10000) vl_fatal(__FILE__, __LINE__, "", "The logic did not converge.");
    }
  };
  Vmodel___024root___eval_sample(root);
  settle([&](bool is_first) { return Vmodel___024root___eval_ico(root, is_first); });
  settle([&](bool) {
    return Vmodel___024root___eval_act(root) || Vmodel___024root___eval_inact(root) ||
           Vmodel___024root___eval_nba(root) || Vmodel___024root___eval_obs(root) ||
           Vmodel___024root___eval_react(root);
  });
  Vmodel___024root___eval_postponed(root);
}
#elif BITEXACT_HAS_EVAL && BITEXACT_USES_INTERNALS
inline void step() { Vmodel___024root___eval(model->rootp); }
#else
inline void step() { model->eval(); }
#endif

void tick() {
#if BITEXACT_TWO_PHASES
  set_clock(true);
  if (event->kind < ModelEvent::fatal) set_clock(false);
#else
  model->bx_tick ^= 1;
  context->timeInc(10);
  // What eval() adds to a step costs more than a small design does. It frees class objects, so it runs now and then.
  guarded([] { ++ticks % 1024 == 0 ? model->eval() : step(); });
#endif
}

void finish() {
  guarded([] { model->final(); });
}

void open_trace([[maybe_unused]] const char* file) {
#if VM_TRACE
  trace = new VerilatedFstC;
  model->trace(trace, 99);
  trace->set_time_resolution("1ns");
  trace->open(file);
#endif
}

void record([[maybe_unused]] unsigned long time) {
#if VM_TRACE
  if (event->kind < ModelEvent::fatal) guarded([] { model->eval(); });
  trace->dump(static_cast<uint64_t>(time));
#endif
}

const void* variable([[maybe_unused]] const char* scope, [[maybe_unused]] const char* name,
                     [[maybe_unused]] unsigned long bytes) {
#if VM_TRACE
  const VerilatedScope* holder = context->scopeFind((std::string("TOP.") + scope).c_str());
  const VerilatedVar* found = holder != nullptr ? holder->varFind(name) : nullptr;
  if (found != nullptr && found->totalSize() == bytes) return found->datap();
#endif
  return nullptr;
}

}  // namespace

// SplitMix64. An x with a seed of its own still takes its turn, so that the registers get the same values.
QData bitexact_first_value(int bits, bool is_unknown) {
  const int seed = is_unknown && hooks.seeds_unknowns ? hooks.unknowns_seed : power_up_seed;
  random_state += 0x9e3779b97f4a7c15;
  uint64_t value = random_state - power_up_seed + seed;
  value = (value ^ (value >> 30)) * 0xbf58476d1ce4e5b9;
  value = (value ^ (value >> 27)) * 0x94d049bb133111eb;
  value ^= value >> 31;
  return (seed > 0 ? value : seed < 0 ? ~uint64_t{0} : 0) >> (64 - bits);
}

int bitexact_printf(const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const int length = std::vsnprintf(printed, sizeof printed, format, arguments);
  va_end(arguments);
  if (context != nullptr) printed_at = context->time();
  if (hooks.print != nullptr) hooks.print(hooks.listener, printed);
  return length;
}

void vl_stop(const char* file, int line, const char*) { report(ModelEvent::assertion, file, line, "$stop"); }
void vl_finish(const char* file, int line, const char*) { report(ModelEvent::finish, file, line, "$finish"); }

// Verilator would only warn of a missing file, and run on with the memory as it powered up.
void vl_warn(const char* file, int, const char*, const char* message) {
  if (std::strstr(message, "$readmem file not found") == nullptr) return;
  event->kind = ModelEvent::missing_file;
  std::snprintf(event->text, sizeof event->text, "%s", file);
  throw Fatal{};
}

void vl_fatal(const char* file, int line, const char*, const char* message) {
  report(ModelEvent::fatal, file, line, message);
  throw Fatal{};
}

extern "C" __attribute__((visibility("default")))
const bitexact::ModelInterface bitexact_model{power_up,   start,  tick,       finish, set_clock,
                                              open_trace, record, power_down, &hooks, variable};
