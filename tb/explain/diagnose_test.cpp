// Two contracts differ in one key. One of them plays the design, and is checked against the other.
#include "tb/explain/diagnose.hpp"

#include <cstdlib>

#include "tb/dut/wrapper.hpp"
#include "tb/explain/identify.hpp"
#include "tb/explain/probes.hpp"
#include "tb/tests/catch.hpp"

namespace bitexact {
namespace {

// The ports are narrow enough for every input to be tried.
Netlist netlist_with(bool multiplies) {
  Netlist netlist{.top = "soft"};
  const auto add = [&](const char* name, Direction direction, int bits) {
    netlist.modules["soft"].signals.push_back({name, direction, static_cast<int>(netlist.types.size())});
    netlist.types.push_back({.kind = DataType::Kind::vector, .left = bits - 1, .bits = bits});
  };
  for (const char* name : multiplies ? std::vector{"x", "w"} : std::vector{"acc"})
    add(name, Direction::input, multiplies ? 8 : 16);
  add("raw", Direction::output, 12);
  add("out", Direction::output, 8);
  return netlist;
}

// A design that does what a contract says.
class Arithmetic {
 public:
  explicit Arithmetic(const Contract& contract)
      : contract_(contract), tile_(contract), how_(conversion_of(contract, tile_, 0)) {}

  // The raw sum and the output, for the 16 bits on its inputs.
  std::pair<int, int> operator()(std::uint32_t bits) {
    const auto field = [&](Key key, int low, int width) {
      const int value = static_cast<int>(bits >> low) & ((1 << width) - 1);
      return contract_[key].format.is_signed && value >> (width - 1) != 0 ? value - (1 << width) : value;
    };
    if (contract_.multiplies) {
      tile_.x = {field(Key::x, 0, 4), field(Key::x, 4, 4)};
      tile_.w = {field(Key::w, 8, 4), field(Key::w, 12, 4)};
    }
    const Wide raw = contract_.multiplies ? raw_sum(contract_, tile_, 0, 0) : field(Key::acc, 0, 16);
    return {static_cast<int>(raw) & 0xfff, static_cast<int>(convert(raw, how_).out) & 0xff};
  }

 private:
  const Contract& contract_;
  Case tile_;
  Conversion<> how_;
};

// Stands where a Verilated model would.
struct SoftModel {
  static inline const Design* design;
  static inline std::optional<Arithmetic> arithmetic;
  static inline std::array<std::array<unsigned char, 8>, 6> ports;

  static void power_up(int, void** addresses, ModelEvent*) {
    for (std::size_t i = 0; i < port_list(design->binding, false).size(); ++i) addresses[i] = ports.at(i).data();
    ports[1].fill(0xff);
    arithmetic.emplace(design->contract);
  }

  static void tick() {
    const bool multiplies = design->contract.multiplies;
    const unsigned low = ports[2][0], high = ports[2][1];
    const auto [raw, out] =
        (*arithmetic)(multiplies ? (low & 15) | (high & 15) << 4 | (ports[3][0] & 15U) << 8 | (ports[3][1] & 15U) << 12
                                 : low | high << 8);
    store(out, ports[multiplies ? 4 : 3].data(), 1);
    store(raw, ports[5].data(), 2);
  }

  static constexpr ModelInterface interface {
    .power_up = power_up, .start = [] {}, .tick = tick, .finish = [] {}
  };
};

struct Option {
  const char* key;
  std::vector<const char*> values;
  std::string kinds;  // Those that are right for a difference in this key.
};

std::vector<Option> options_for(bool multiplies) {
  std::vector<Option> options{
      {"recipe", {"exact", "exact", "exact", "single", "double", "double_up", "float32"}, "recipe rounding"},
      {"rounding",
       {"floor", "ceil", "trunc", "odd", "half_up", "half_down", "half_away", "half_zero", "half_even"},
       "rounding"},
      {"overflow", {"saturate", "saturate", "saturate_symmetric", "wrap"}, "overflow clamp"},
      {"out", {"int8", "int8", "uint8", "int6"}, "signedness overflow clamp"},
      {"zero_point", {"0", "0", "3", "10"}, "zero_point"},
      {"relu", {"false", "false", "true"}, "clamp"},
      {"clamp_max", {"31", "30", "20"}, "clamp"}};
  if (multiplies) {
    options.insert(options.end(), {{"x", {"int4", "uint4"}, "signedness"},
                                   {"w", {"int4", "uint4"}, "signedness"},
                                   {"x_zero", {"0", "1", "7"}, "zero_point"},
                                   {"w_zero", {"0", "2"}, "zero_point"},
                                   {"bias", {"0", "5", "-9"}, "bias"},
                                   {"acc", {"int12", "int8", "int7", "int5"}, "acc_width"},
                                   {"acc_overflow", {"wrap", "saturate"}, "overflow acc_width"},
                                   {"multiplier", {"1", "3", "5"}, "shift"},
                                   {"shift", {"0", "1", "2", "4"}, "shift"}});
  } else {
    options.insert(options.end(), {{"acc", {"int16", "uint16"}, "signedness"},
                                   {"multiplier", {"1073741824", "1610612736", "1583594044", "1073741825"}, "shift"},
                                   {"shift", {"31", "33", "36", "40"}, "shift"}});
  }
  return options;
}

Design design_with(bool multiplies, bool shows_raw, const std::vector<std::string>& settings) {
  const std::string fields =
      multiplies ? "x = { port = 'x', lanes = 'k' }\nw = { port = 'w', lanes = 'k' }" : "acc = 'acc'";
  const std::string text = fmt::format("[rtl]\n[contract]\n{}\n[[input]]\n{}\n[[output]]\nout = 'out'\n{}\n",
                                       multiplies ? "terms = 2" : "", fields, shows_raw ? "raw = 'raw'" : "");
  return bind({"soft.toml", {.contract = settings}, parse_toml(text, "soft.toml")}, netlist_with(multiplies));
}

bool same_for_every_input(const Design& a, const Design& b) {
  Arithmetic of_a(a.contract), of_b(b.contract);
  const bool shows_raw = a.binding.find(Result::raw) != nullptr;
  for (std::uint32_t bits = 0; bits < 65536; ++bits) {
    const auto first = of_a(bits), second = of_b(bits);
    if (first.second != second.second || (shows_raw && first.first != second.first)) return false;
  }
  return true;
}

}  // namespace

// BITEXACT_DRAWS=1000 makes this longer.
TEST_CASE("contracts that differ in one key are told apart, and no diagnosis is wrong") {
  const char* asked = std::getenv("BITEXACT_DRAWS");
  const int draws = asked != nullptr ? std::stoi(asked) : 60;
  int different = 0, explained = 0;
  for (int seed = 0; seed < draws; ++seed) {
    Random random(seed);
    const bool multiplies = random.one_in(2), shows_raw = multiplies && !random.one_in(4);
    const std::vector<Option> options = options_for(multiplies);
    std::vector<std::string> settings;
    for (const Option& option : options)
      settings.push_back(fmt::format("{}={}", option.key, random.pick(option.values)));
    const Design checked = design_with(multiplies, shows_raw, settings);
    const Option changed = random.pick(options);
    std::string change;
    while (change.empty() || std::ranges::count(settings, change) > 0)
      change = fmt::format("{}={}", changed.key, random.pick(changed.values));
    const Design played = with_contract(checked, {change});
    SoftModel::design = &played;
    INFO("seed " << seed << ": " << join(settings, " ") << ", but the design has " << change);

    const auto failing = first_failure(checked, SoftModel::interface, seed);
    if (!failing) {
      CHECK(same_for_every_input(checked, played));
      continue;
    }
    ++different;
    const Failure failure = diagnose(checked, SoftModel::interface, {.scenario = {1, {*failing}}},
                                     {.seed = static_cast<std::uint64_t>(seed)})
                                .failure;
    INFO(name_of(failure.kind) << ": " << failure.text << " " << to_toml(failure.behaves_as));
    if (failure.behaves_as.entries().empty()) {
      WARN(fmt::format("no contract was found for seed {}, {}: {}", seed, change, failure.text));
      CHECK(
          (failure.kind == FaultKind::unknown || std::ranges::count(split(changed.kinds), name_of(failure.kind)) > 0));
    } else {
      ++explained;
      CHECK(same_for_every_input(with_keys(checked, failure.behaves_as).value(), played));
    }
  }
  fmt::print("{} draws: {} differ, and {} of those have a behaves_as\n", draws, different, explained);
  CHECK(different > draws / 2);
  CHECK(explained >= different * 95 / 100);
}

}  // namespace bitexact
