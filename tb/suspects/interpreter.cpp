#include "tb/suspects/interpreter.hpp"

#include <bit>
#include <deque>
#include <memory>

namespace bitexact {
namespace {

constexpr int word_bits = 64, narrow_bits = 128;
constexpr std::uint64_t steps_per_wide_term = 8, steps_per_cycle = 40;

struct OutOfSteps {};

// A value is the bits of a term, never negative: a Uint128 where the term and its operands fit, and else a Wide.
template <class T>
T as(Uint128 value) {
  if constexpr (std::same_as<T, Uint128>) {
    return value;
  } else {
    return Wide{static_cast<std::uint64_t>(value >> word_bits)} << word_bits | Wide{static_cast<std::uint64_t>(value)};
  }
}
template <class T>
T as(Wide value) {
  if constexpr (std::same_as<T, Wide>) {
    return value;
  } else {
    return Uint128{static_cast<std::uint64_t>(value >> word_bits)} << word_bits | static_cast<std::uint64_t>(value);
  }
}
Uint128 cut(Uint128 value, int bits) { return value & low_mask(bits); }
Wide cut(const Wide& value, int bits) { return value & (power_of_two(bits) - 1); }

template <class T>
T sign_bit(int bits) {
  return bits > 0 ? T{1} << (bits - 1) : T{0};
}
template <class T>
T sign_extended(const T& value, int bits) {
  return (value ^ sign_bit<T>(bits)) - sign_bit<T>(bits);
}

// Where bits lie in the state, as far as they lie inside their variable.
struct Location {
  std::size_t position = 0;
  int bits = 0, variable = 0;
};

enum class Flow { onward, jump, end_of_loop };

// Event driven, with two states. Logic runs again when a variable that it reads has changed. Once it has settled, the
// clocked blocks whose edges have come run, and then their nonblocking assignments land.
class Interpreter {
 public:
  Interpreter(Interpretation& job, ModelEvent& event)
      : job_(job),
        design_(*job.design),
        event_(event),
        readers_(design_.variables.size()),
        is_due_(design_.processes.size()),
        tick_(design_.find("bx_tick")) {
    for (std::size_t i = 0; i < design_.variables.size(); ++i) {
      const std::size_t words = (design_.variables[i].bits + word_bits - 1) / word_bits;
      offsets_.push_back(state_.size());
      state_.resize(state_.size() + words);
      std::copy_n(job.start[i].begin(), std::min(words, job.start[i].size()), state_.end() - std::ptrdiff_t(words));
    }
    state_.push_back(0);  // A read takes two words.
    is_noted_.resize(state_.size());
    for (std::size_t i = 0; i < design_.processes.size(); ++i) {
      const Process& process = design_.processes[i];
      if (process.kind == Process::Kind::clocked) clocked_.push_back(&process);
      if (process.kind == Process::Kind::clocked || process.kind == Process::Kind::initial) continue;
      wake(i);
      for_each_term(process.body, [&](const Term& term) {
        for (const Term& operand : term.operands) {
          if (term.assigns() && &operand == &term.operands[1]) continue;
          note_reader(term, operand, i);
        }
      });
    }
  }

  void* address_of(int variable) { return &state_[offsets_.at(variable)]; }

  void start() {
    guarded([&] {
      for (const Process& process : design_.processes) {
        if (process.kind == Process::Kind::initial) execute(process.body);
      }
      land_delayed();
      settle();
      for (const Process* process : clocked_) {
        for (const Process::Edge& edge : process->edges) levels_.push_back(level_of(edge));
      }
    });
  }

  void tick() {
    job_.steps += steps_per_cycle;
    guarded([&] {
      for (const std::uint64_t level : {1, 0}) {
        write(Location{.position = offsets_.at(tick_) * word_bits, .bits = 1, .variable = tick_}, Uint128{level});
        settle();
        while (run_clocked()) settle();
      }
    });
  }

 private:
  struct OldWord {
    std::size_t index = 0;
    std::uint64_t value = 0;
    int variable = 0;
  };

  template <class Step>
  void guarded(Step step) {
    try {
      if (event_.kind == ModelEvent::none) step();
    } catch (const OutOfSteps&) {
      event_.kind = ModelEvent::fatal;
    }
  }

  void check_steps() const {
    if (job_.steps > job_.most_steps) throw OutOfSteps{};
  }

  // The base of a select counts when the whole select is met, which may be a target.
  void note_reader(const Term& parent, const Term& operand, std::size_t process) {
    if (!operand.base().is(Op::variable) || (parent.is(Op::select) && &operand == parent.operands.data())) return;
    std::vector<std::size_t>& readers = readers_[operand.base().variable];
    if (readers.empty() || readers.back() != process) readers.push_back(process);
  }

  void wake(std::size_t process) {
    if (is_due_[process] != 0) return;
    is_due_[process] = 1;
    due_.push_back(process);
  }

  // Only what differs at the end of a block has changed, so a default that it overwrites wakes nobody.
  void wake_readers() {
    for (const OldWord& old : journal_) {
      is_noted_[old.index] = 0;
      if (state_[old.index] == old.value) continue;
      for (const std::size_t reader : readers_[old.variable]) wake(reader);
    }
    journal_.clear();
  }

  void settle() {
    wake_readers();
    while (!due_.empty()) {
      check_steps();
      const std::size_t index = due_.front();
      const Process& process = design_.processes[index];
      due_.pop_front();
      // An assignment may feed some of its bits to others. A block does not wake itself.
      is_due_[index] = process.kind == Process::Kind::continuous ? 0 : 1;
      execute(process.body);
      land_delayed();
      wake_readers();
      if (process.kind != Process::Kind::continuous) is_due_[index] = 0;
    }
  }

  bool level_of(const Process::Edge& edge) { return (value<Uint128>(edge.signal) & 1) != 0; }

  bool run_clocked() {
    check_steps();
    triggered_.clear();
    std::size_t next = 0;
    for (const Process* process : clocked_) {
      bool has_edge = false;
      for (const Process::Edge& edge : process->edges) {
        const bool level = level_of(edge);
        has_edge |= level != levels_[next] && level == edge.rises;
        levels_[next++] = level;
      }
      if (has_edge) triggered_.push_back(process);
    }
    for (const Process* process : triggered_) execute(process->body);
    land_delayed();
    return !triggered_.empty();
  }

  void land_delayed() {
    for (const auto& [location, bits] : delayed_) write_word(location, bits);
    delayed_.clear();
  }

  Flow execute(const Term& term) {
    ++job_.steps;
    if (term.assigns()) {
      if (term.operands[0].bits > narrow_bits || term.operands[1].bits > narrow_bits) {
        store(term.operands[1], value<Wide>(term.operands[0]), term.is(Op::delay));
      } else {
        store(term.operands[1], value<Uint128>(term.operands[0]), term.is(Op::delay));
      }
      return Flow::onward;
    }
    if (term.is(Op::branch)) return execute(term.operands[holds(term.operands[0]) ? 1 : 2]);
    if (term.is(Op::loop_test)) return holds(term.operands[0]) ? Flow::onward : Flow::end_of_loop;
    if (term.is(Op::jump)) return Flow::jump;
    if (term.is(Op::call)) return execute(term.operands[0]);
    Flow flow = execute_all(term);
    for (; term.is(Op::loop) && flow == Flow::onward; flow = execute_all(term)) check_steps();
    const bool ends_here = (term.is(Op::loop) && flow == Flow::end_of_loop) || term.is(Op::jump_block);
    return ends_here ? Flow::onward : flow;
  }

  Flow execute_all(const Term& term) {
    for (const Term& statement : term.operands) {
      if (const Flow flow = execute(statement); flow != Flow::onward) return flow;
    }
    return Flow::onward;
  }

  template <class T>
  void store(const Term& target, T bits, bool is_delayed) {
    if (target.is(Op::concat)) {
      for (auto part = target.operands.rbegin(); part != target.operands.rend(); ++part) {
        store(*part, bits, is_delayed);
        bits = shifted_right(bits, part->bits);
      }
    } else if (target.base().is(Op::variable)) {
      write(locate(target), bits, is_delayed);
    } else if (target.is(Op::extend)) {
      store(target.operands[0], bits, is_delayed);
    }
  }

  template <class T>
  void write(Location location, T bits, bool is_delayed = false) {
    while (location.bits > 0) {
      Location part = location;
      part.bits = std::min(location.bits, word_bits - static_cast<int>(location.position % word_bits));
      const auto low = static_cast<std::uint64_t>(bits);
      if (is_delayed) {
        delayed_.emplace_back(part, low);
      } else {
        write_word(part, low);
      }
      location.position += part.bits;
      location.bits -= part.bits;
      if (location.bits > 0) bits = bits >> part.bits;
    }
  }

  void write_word(const Location& location, std::uint64_t bits) {
    const std::size_t index = location.position / word_bits;
    const std::size_t low = location.position % word_bits;
    const std::uint64_t mask = static_cast<std::uint64_t>(low_mask(location.bits)) << low;
    const std::uint64_t old = state_[index];
    state_[index] = (old & ~mask) | (bits << low & mask);
    if (state_[index] == old || is_noted_[index] != 0) return;
    is_noted_[index] = 1;
    journal_.push_back({.index = index, .value = old, .variable = location.variable});
  }

  template <class T>
  [[nodiscard]] T read(const Location& location) const {
    T bits{0};
    for (int done = 0; done < location.bits; done += word_bits) {
      const std::size_t position = location.position + done;
      const std::size_t index = position / word_bits;
      const Uint128 pair = Uint128{state_[index + 1]} << word_bits | state_[index];
      const Uint128 word = cut(pair >> position % word_bits, std::min(word_bits, location.bits - done));
      bits = bits | T{static_cast<std::uint64_t>(word)} << done;
    }
    return bits;
  }

  Location locate(const Term& term) {
    if (term.is(Op::variable)) {
      return {.position = offsets_[term.variable] * word_bits,
              .bits = design_.variables[term.variable].bits,
              .variable = term.variable};
    }
    Location location = locate(term.operands[0]);
    const std::int64_t low =
        std::min<std::int64_t>(amount(term.operands[1]) * std::int64_t{term.stride}, location.bits);
    location.position += low;
    location.bits = std::min(term.bits, location.bits - static_cast<int>(low));
    return location;
  }

  bool holds(const Term& term) { return term.bits > narrow_bits ? value<Wide>(term) != 0 : value<Uint128>(term) != 0; }
  // An index or a count of places.
  int amount(const Term& term) { return static_cast<int>(std::min<Uint128>(value<Uint128>(term), 1 << 30)); }

  template <class T>
  static T shifted_right(const T& bits, int places) {
    return std::same_as<T, Uint128> && places >= narrow_bits ? T{0} : bits >> places;
  }
  template <class T>
  static T shifted_left(const T& bits, int places, int width) {
    return places >= width ? T{0} : bits << places;
  }

  template <class T>
  T value(const Term& term) {
    ++job_.steps;
    if (term.base().is(Op::variable)) return read<T>(fitted<T>(locate(term)));
    const auto is_wide = [](const Term& one) { return one.bits > narrow_bits; };
    if (is_wide(term) || std::ranges::any_of(term.operands, is_wide)) {
      job_.steps += steps_per_wide_term;
      return as<T>(cut(compute<Wide>(term), term.bits));
    }
    return as<T>(cut(compute<Uint128>(term), term.bits));
  }

  template <class T>
  static Location fitted(Location location) {
    if (std::same_as<T, Uint128>) location.bits = std::min(location.bits, narrow_bits);
    return location;
  }

  // The operand as the term reads it. A Uint128 is then in two's complement.
  template <class T>
  T number(const Term& term, std::size_t index) {
    const Term& operand = term.operands[index];
    return term.is_signed ? sign_extended(value<T>(operand), operand.bits) : value<T>(operand);
  }

  // May leave bits above the term's own.
  template <class T>
  T compute(const Term& term) {
    const auto operand = [&](std::size_t index) { return value<T>(term.operands[index]); };
    switch (term.op) {
      case Op::constant: return as<T>(term.constant);
      case Op::select: return shifted_right(operand(0), amount(term.operands[1]) * term.stride);
      case Op::concat:
      case Op::replicate: return joined<T>(term);
      case Op::extend: return number<T>(term, 0);
      case Op::invert: return -operand(0) - 1;
      case Op::negate: return -operand(0);
      case Op::add: return operand(0) + operand(1);
      case Op::subtract: return operand(0) - operand(1);
      case Op::multiply: return operand(0) * operand(1);
      case Op::divide:
      case Op::modulo: return quotient<T>(term);
      case Op::power: return raised(operand(0), amount(term.operands[1]), term.bits);
      case Op::bit_and: return operand(0) & operand(1);
      case Op::bit_or: return operand(0) | operand(1);
      case Op::bit_xor: return operand(0) ^ operand(1);
      case Op::shift_left: return shifted_left(operand(0), amount(term.operands[1]), term.bits);
      case Op::shift_right: return shift_right<T>(term);
      case Op::all_ones: return T{cut(operand(0) + 1, term.operands[0].bits) == 0 ? 1U : 0U};
      case Op::any_one: return T{operand(0) != 0 ? 1U : 0U};
      case Op::parity: return T{ones_in(operand(0)) % 2};
      case Op::count_ones: return T{ones_in(operand(0))};
      case Op::choose: return operand(holds(term.operands[0]) ? 1 : 2);
      case Op::call: return result_of_call<T>(term);
      default: return T{term.compares() && compare<T>(term) ? 1U : 0U};
    }
  }

  template <class T>
  T result_of_call(const Term& term) {
    execute(term.operands[0]);
    return value<T>(term.operands[1]);
  }

  template <class T>
  T joined(const Term& term) {
    T bits{0};
    for (const Term& part : term.operands) {
      const T one = value<T>(part);
      for (int copy = 0; copy < term.stride; ++copy) bits = shifted_left(bits, part.bits, term.bits) | one;
    }
    return bits;
  }

  template <class T>
  T shift_right(const Term& term) {
    const T bits = value<T>(term.operands[0]);
    const int width = term.operands[0].bits;
    const int places = amount(term.operands[1]);
    if (!term.is_signed) return shifted_right(bits, places);
    const int kept = std::max(width - places, 1);
    return sign_extended(bits >> std::max(width - kept, 0), kept);
  }

  template <class T>
  T quotient(const Term& term) {
    const Wide dividend = number<Wide>(term, 0);
    const Wide divisor = number<Wide>(term, 1);
    if (divisor == 0) return T{0};
    return as<T>(cut(term.is(Op::divide) ? dividend / divisor : dividend % divisor, term.bits));
  }

  template <class T>
  static T raised(T base, int exponent, int bits) {
    T result{1};
    for (; exponent > 0; exponent /= 2) {
      if (exponent % 2 != 0) result = cut(result * base, bits);
      base = cut(base * base, bits);
    }
    return result;
  }

  template <class T>
  static unsigned ones_in(T bits) {
    unsigned count = 0;
    for (; bits != 0; bits = bits >> word_bits) count += std::popcount(static_cast<std::uint64_t>(bits));
    return count;
  }

  template <class T>
  bool compare(const Term& term) {
    // Flipping the top bit puts values in two's complement in order.
    const T bias = std::same_as<T, Uint128> && term.is_signed ? sign_bit<T>(narrow_bits) : T{0};
    const T left = number<T>(term, 0) + bias;
    const T right = number<T>(term, 1) + bias;
    if (left == right) return term.is(Op::equal, Op::at_most, Op::at_least);
    return term.is(Op::unequal) || (left < right ? term.is(Op::less, Op::at_most) : term.is(Op::greater, Op::at_least));
  }

  Interpretation& job_;
  const FlatDesign& design_;
  ModelEvent& event_;
  std::vector<std::uint64_t> state_;
  std::vector<std::size_t> offsets_;               // Of each variable, in words.
  std::vector<std::vector<std::size_t>> readers_;  // The logic that reads each variable.
  std::vector<char> is_due_, is_noted_;            // By process, and by word.
  std::deque<std::size_t> due_;
  std::vector<OldWord> journal_;
  std::vector<std::pair<Location, std::uint64_t>> delayed_;
  std::vector<const Process*> clocked_, triggered_;
  std::vector<bool> levels_;  // Of each edge's signal, when it was last looked at.
  int tick_;
};

}  // namespace

const ModelInterface& interpreter_for(Interpretation& interpretation) {
  static Interpretation* job = nullptr;
  static std::unique_ptr<Interpreter> running;
  static const ModelInterface model{.power_up =
                                        [](int, void** ports, ModelEvent* event) {
                                          running = std::make_unique<Interpreter>(*job, *event);
                                          for (const int port : job->ports) *ports++ = running->address_of(port);
                                        },
                                    .start = [] { running->start(); },
                                    .tick = [] { running->tick(); },
                                    .finish = [] {}};
  job = &interpretation;
  return model;
}

}  // namespace bitexact
