#include "tb/formula/shorthand.hpp"

#include <utility>

#include "tb/formula/parser.hpp"
#include "tb/support/text.hpp"

namespace bitexact {
namespace {

class Writer {
 public:
  explicit Writer(const Contract& contract) : contract_(contract) {}

  std::string text() && {
    write_sum();
    if (contract_.out) {
      write_scale();
      write_limits();
    }
    return std::move(text_);
  }

 private:
  void line(std::string_view name, const std::string& value) { text_ += fmt::format("{} = {}\n", name, value); }

  [[nodiscard]] std::string value(Key key) const {
    return contract_[key].constant() ? contract_[key].range.min.str() : std::string(name_of(key));
  }
  [[nodiscard]] bool is(Key key, const Wide& number) const { return contract_[key].range == only(number); }

  template <class Choice, class Text>
  [[nodiscard]] std::string by_choice(Key key, Text text_of) const {
    const std::vector<int>& choices = contract_[key].choices;
    std::string text;
    for (const int choice : choices) {
      const std::string one = text_of(static_cast<Choice>(choice));
      text += choice == choices.back() ? one : fmt::format("{} == {} ? {} : ", name_of(key), choice, one);
    }
    return text;
  }

  void write_sum() {
    const std::string bias = is(Key::bias, 0) ? "" : value(Key::bias) + " + ";
    if (!contract_.multiplies) return line("raw", bias + "acc");
    const auto centred = [&](const std::string& operand, Key zero) {
      return is(zero, 0) ? operand : fmt::format("({} - {})", operand, value(zero));
    };
    const std::string term = centred("x", Key::x_zero) + " * " + centred(value(Key::w), Key::w_zero);
    const std::string sum = fmt::format("{}sum({})", bias, term), type = contract_[Key::acc].format.name();
    line("raw", by_choice<AccOverflow>(Key::acc_overflow, [&](AccOverflow rule) {
           switch (rule) {
             case AccOverflow::never: return sum;
             case AccOverflow::wrap: return fmt::format("wrap({}, {})", sum, type);
             case AccOverflow::saturate:
               return fmt::format("accumulate({}, {}, {}, {})", term, value(Key::bias), type, contract_.terms_per_beat);
           }
           throw std::logic_error("write_sum: invalid AccOverflow");
         }));
  }

  void write_scale() {
    // A shift below 0 multiplies.
    const Range& shifts = contract_[Key::shift].range;
    std::string raw = "raw", shift = value(Key::shift);
    if (shifts.min < 0) {
      raw = fmt::format("(raw << {})", shifts.constant() ? (-shifts.min).str() : "max(-shift, 0)");
      shift = shifts.constant() ? "0" : "max(shift, 0)";
    }
    const std::string product = is(Key::multiplier, 1) ? raw : raw + " * " + value(Key::multiplier);
    std::string rounded = by_choice<Rounding>(Key::rounding, [&](Rounding rule) {
      return fmt::format("round({}, {}, {})", product, shift, rounding_names.at(static_cast<int>(rule)));
    });
    if (contract_[Key::recipe].allows(static_cast<int>(Recipe::exact)) && !contract_[Key::recipe].constant()) {
      line("exact", rounded);
      rounded = "exact";
    }
    std::string scaled = by_choice<Recipe>(Key::recipe, [&](Recipe recipe) {
      if (recipe == Recipe::exact) return rounded;
      return fmt::format("rescale({}, {}, {}, {})", raw, value(Key::multiplier), shift,
                         recipe_names.at(static_cast<int>(recipe)));
    });
    if (is(Key::zero_point, 0)) return line("pre_clip", scaled);
    if (scaled.find('?') != std::string::npos) line("scaled", std::exchange(scaled, "scaled"));
    line("pre_clip", scaled + " + " + value(Key::zero_point));
  }

  void write_limits() {
    const Range type = contract_.out->range();
    std::string last = "pre_clip";
    const auto step = [&](const char* name, const std::string& text) {
      line(name, text);
      last = name;
    };
    if (!is(Key::relu, 0)) {
      const std::string raised = fmt::format("max(pre_clip, {})", value(Key::zero_point));
      step("rectified", is(Key::relu, 1) ? raised : fmt::format("relu == 1 ? {} : pre_clip", raised));
    }
    // A clamp that equals the type's own limit is left to the overflow rule, which matters only if that wraps.
    const auto bound = [&](const char* name, const char* function, Key key, const Wide& own) {
      if (is(key, own)) return;
      const std::string limited = fmt::format("{}({}, {})", function, last, value(key));
      step(name, contract_[key].range.contains(own) ? fmt::format("{} == {} ? {} : {}", value(key), own, last, limited)
                                                    : limited);
    };
    if (contract_[Key::overflow].allows(static_cast<int>(Overflow::wrap))) {
      bound("raised", "max", Key::clamp_min, type.min);
      bound("clamped", "min", Key::clamp_max, type.max);
    } else if (!is(Key::clamp_min, type.min) || !is(Key::clamp_max, type.max)) {
      step("clamped", fmt::format("clamp({}, {}, {})", last, value(Key::clamp_min), value(Key::clamp_max)));
    }
    line("out", by_choice<Overflow>(Key::overflow, [&](Overflow rule) {
           return fmt::format("{}({}, {})", overflow_names.at(static_cast<int>(rule)), last, contract_.out->name());
         }));
    line("saturated", "pre_clip != out");
  }

  const Contract& contract_;
  std::string text_;
};

}  // namespace

std::shared_ptr<const Formula> formula_of_keys(const Contract& contract) {
  return std::make_shared<const Formula>(parse_formula(Writer(contract).text(), contract));
}

}  // namespace bitexact
