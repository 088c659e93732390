// bitexact formula
#include "tb/cli/common.hpp"
#include "tb/network/run/engine.hpp"

namespace bitexact {
namespace {

std::string axes_text(const Contract& contract, Axes axes) {
  std::vector<std::string_view> names;
  if (axes.row && contract.rows > 1) names.emplace_back("row");
  if (axes.col && contract.cols > 1) names.emplace_back("col");
  if (axes.k) names.emplace_back("k");
  return names.empty() ? "" : ", by " + join(names, " ");
}

std::string values_text(const Range& range) {
  return fmt::format("{}, {}", range.str(), Format::narrowest_for(range).name());
}

std::string input_text(const Contract& contract, InputId input) {
  const Domain& domain = contract.domains[input];
  std::vector<std::string> choices;
  for (const int choice : domain.choices)
    choices.push_back(fmt::format("{} is {}", choice, contract.value_text(input, choice)));
  return fmt::format("{}{}{}{}{}", choices.empty() ? values_text(domain.range) : join(choices),
                     axes_text(contract, contract.axes(input)),
                     domain.fixed.empty() ? "" : ", " + counted(domain.fixed.size(), "fixed value"),
                     domain.sorted ? ", sorted" : "", domain.held ? ", held" : "");
}

// Those that the formula uses.
void print_inputs(const Contract& contract) {
  const Formula& formula = *contract.formula;
  std::uint64_t used = 0;
  for (const Node& node : formula.nodes) used |= node.support | (node.table ? std::uint64_t{1} << node.input : 0);
  for (InputId input = 0; input < contract.domains.size(); ++input) {
    const bool counts_terms = input == terms_input && contract.max_terms() > 1;
    if ((used >> input & 1) != 0 || counts_terms)
      fmt::print("# {}: {}\n", contract.name(input), input_text(contract, input));
  }
}

void print_lines(const Design& design) {
  constexpr std::size_t widest_aligned = 72;
  const Contract& contract = design.contract;
  const Formula& formula = *contract.formula;
  std::size_t names = 0, texts = 0;
  for (const Line& line : formula.lines) {
    names = std::max(names, line.name.size());
    if (line.text.size() <= widest_aligned) texts = std::max(texts, line.text.size());
  }
  for (const Line& line : formula.lines) {
    const Field* field = design.binding.find(line.result);
    fmt::print("{:<{}} = {:<{}}  # {}{}{}\n", line.name, names, line.text, texts,
               values_text(formula[line.node].span.range), axes_text(contract, line.axes),
               field == nullptr ? "" : fmt::format("; {} on '{}'", counted(field->width, "bit"), field->port));
  }
}

class PrintFormula : public Subcommand {
 public:
  void declare(Options& options) override {
    options.text("design", "DESIGN.toml", path_, "The design file (default: the built-in engine)");
    declare_overrides(options, overrides_);
  }

  int run() override {
    const Design design = load_design_or_engine(path_, overrides_);
    print_inputs(design.contract);
    print_lines(design);
    return exit_pass;
  }

 private:
  std::string path_;
  Overrides overrides_;
};

}  // namespace

std::unique_ptr<Subcommand> formula_command() { return std::make_unique<PrintFormula>(); }

}  // namespace bitexact
