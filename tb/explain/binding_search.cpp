#include "tb/explain/binding_search.hpp"

#include <deque>

#include "tb/dut/wrapper.hpp"
#include "tb/explain/binding_text.hpp"
#include "tb/explain/identify.hpp"
#include "tb/explain/latencies.hpp"
#include "tb/explain/layout_search.hpp"
#include "tb/explain/pacing_rules.hpp"
#include "tb/explain/probes.hpp"
#include "tb/run/runner.hpp"
#include "tb/sim/workers.hpp"

namespace bitexact {
namespace {

constexpr int longest_read_latency_tried = 2;

struct SearchResult {
  Value document;
  Value keys;
  bool passes = false;          // A short run.
  std::optional<Value> skewed;  // A document that is worth a model of its own.
  bool may_be_late = false;     // So is one with results that follow their valid.
  BITEXACT_MEMBERS(document, keys, passes, skewed, may_be_late)
};

// All that one model can try, in the process that has loaded it: first at the design file's pace, then at gentle ones.
class ModelSearch {
 public:
  ModelSearch(const Design& design, const ModelInterface& model, const BindingSearch& search)
      : design_(design), model_(model), search_(search) {}

  SearchResult run() {
    const Identity found = search();
    return {.document = found.design.document,
            .keys = found.keys,
            .passes = found.passes,
            .skewed = skewed_ ? std::optional(skewed_->document) : std::nullopt,
            .may_be_late = search_.contract_is_open && !results_are_on_time(found.design, model_, search_.seed)};
  }

 private:
  Identity search() {
    Identity nearest = attempt(design_);
    if (nearest.passes) return nearest;
    if (search_.contract_is_open) {
      if (std::optional<Identity> paced = by_pacing_alone()) return *paced;
    }
    const LayoutFit fit = fit_layout_of(design_, /*is_second_guess=*/false);
    const std::optional<Design> arranged = arranged_by(fit, design_);
    if (arranged) {
      if (Identity found = attempt(*arranged); found.passes) return found;
    }
    const bool has_tried_pacing = search_.contract_is_open && !arranged;
    const bool may_need_both = search_.contract_is_open || fit.breaks_protocol;
    for (const Design& gentle : gentle_pacings(arranged.value_or(design_))) {
      if (!has_tried_pacing) {
        if (Identity found = attempt(gentle); found.passes) return at_weakest_pacing(std::move(found));
      }
      if (!may_need_both) continue;
      if (const std::optional<Design> both = arranged_by(fit_layout_of(gentle, /*is_second_guess=*/true), gentle)) {
        if (Identity found = attempt(*both); found.passes) return at_weakest_pacing(std::move(found));
      }
    }
    return nearest;
  }

  // The search of layouts under an open contract is long, and wrong pacing leads it astray. So pacing is tried first.
  // A gentle pace can also hide a skew, which a short search under the contract that was found brings out.
  std::optional<Identity> by_pacing_alone() {
    for (const Design& gentle : gentle_pacings(design_)) {
      Identity found = attempt(gentle);
      if (!found.passes) continue;
      const LayoutFit fit =
          fit_layout(with_keys(design_, found.keys).value_or(design_), model_, {.seed = search_.seed});
      if (const auto arranged = fit.better && fit.is_exact ? with_layout(design_, *fit.better) : std::nullopt) {
        if (Identity unpaced = attempt(*arranged); unpaced.passes) return unpaced;
      }
      return at_weakest_pacing(std::move(found));
    }
    return std::nullopt;
  }

  Identity at_weakest_pacing(Identity found) {
    found.design = weakest_pacing(design_, found.design, model_, [&](const Design& one) { return passes(one); });
    return found;
  }

  // Notes the first skew that only another model can show.
  LayoutFit fit_layout_of(const Design& design, bool is_second_guess) {
    LayoutFit fit = fit_layout(
        design, model_,
        {.seed = search_.seed, .contract_is_open = search_.contract_is_open, .is_second_guess = is_second_guess});
    if (fit.skewed && !skewed_) skewed_ = with_layout(design_, *fit.skewed);
    return fit;
  }

  // The design in a better layout, if one was found.
  [[nodiscard]] std::optional<Design> arranged_by(const LayoutFit& fit, const Design& design) const {
    return fit.better && (fit.is_exact || search_.contract_is_open) ? with_layout(design, *fit.better) : std::nullopt;
  }

  [[nodiscard]] Identity attempt(const Design& design) const {
    if (search_.contract_is_open) return identify(design, model_, search_.seed);
    return {.design = design, .passes = passes(design)};
  }

  [[nodiscard]] bool passes(const Design& design) const {
    if (search_.failing != nullptr && Player(design, model_).play(*search_.failing).failed()) return false;
    return !first_failure(design, model_, search_.seed, search_.stalls);
  }

  const Design& design_;
  const ModelInterface& model_;
  const BindingSearch& search_;
  std::optional<Design> skewed_;
};

// The latency of a read is built into the model, so each costs a build.
std::vector<Design> other_read_latencies(const Design& design) {
  std::vector<Design> list;
  for (int latency = 0; latency <= longest_read_latency_tried; ++latency) {
    Design changed = design;
    for (std::size_t index = 0; index < own_tables(design, "memory"); ++index) {
      const Value table = own_table(design, "memory", index);
      const std::string stated = table.find("latency") != nullptr ? to_toml(table.at("latency")) : "1";
      if (table.find("write") == nullptr && stated != std::to_string(latency))
        set_keys(changed, "memory", index, Value::table({{"latency", latency}}));
    }
    if (binding_text(design, changed).empty()) continue;
    if (auto bound = with_document(design, changed.document)) list.push_back(std::move(*bound));
  }
  return list;
}

// Past a latency of 1, one kind of RAM holds every stage while its enable is inactive and the other only the first.
std::optional<Design> with_other_kind_of_ram(const Design& design) {
  Design changed = design;
  const NumberReader numbers(design.netlist.top_module());
  for (std::size_t index = 0; index < own_tables(design, "memory"); ++index) {
    const Value table = own_table(design, "memory", index);
    const Value* latency = table.find("latency");
    if (table.find("enable") == nullptr || latency == nullptr || numbers.number(*latency) < 2) continue;
    const bool freezes = table.find("freezes") != nullptr && table.at("freezes").boolean();
    set_keys(changed, "memory", index, Value::table({{"freezes", !freezes}}));
  }
  return binding_text(design, changed).empty() ? std::nullopt : with_document(design, changed.document);
}

// Results that follow their valid need a model that copies them in every cycle. That one serves every delay and skew.
std::optional<Design> with_late_results(const Design& design) {
  Layout layout = layout_of(design.binding);
  for (std::size_t i = 0; design.binding.clock && i < own_tables(design, "output"); ++i) {
    for (FieldLayout& field : layout[design.binding.inputs.size() + i].fields) {
      if (design.binding.outputs[i].valid && field.delay == 0 && field.skew == 0) field.delay = 1;
    }
  }
  return timing_text(layout) != timing_text(layout_of(design.binding)) ? with_layout(design, layout) : std::nullopt;
}

}  // namespace

// Each start is a design that needs a model of its own: the given one, then those with other memories or with late
// results. A search may suggest a skewed one, which is the next to be tried.
FoundBinding search_binding(const Design& design, const ModelLibrary& library, const BindingSearch& search) {
  const std::string wrapper = wrapper_source(design, false, false);
  const auto library_for = [&](const Design& other) {
    return wrapper_source(other, false, false) == wrapper ? library : build_model(other);
  };
  std::deque<Design> starts{design};
  if (auto other = with_other_kind_of_ram(design)) starts.push_back(std::move(*other));
  if (search.contract_is_open) std::ranges::move(other_read_latencies(design), std::back_inserter(starts));
  std::optional<FoundBinding> nearest;
  for (; !starts.empty(); starts.pop_front()) {
    const Design start = starts.front();
    const ModelLibrary built = library_for(start);
    const Isolated child = run_isolated([&] { return ModelSearch(start, load_model(start, built), search).run(); });
    if (child.death) return nearest.value_or(FoundBinding{.design = design, .library = library, .death = child.death});
    const Value& keys = child.result.keys;
    const Design rebound = with_document(start, child.result.document).value_or(start);
    FoundBinding found{.design = with_keys(rebound, keys).value_or(rebound), .library = built, .keys = keys};
    if (child.result.passes) {
      // The search tried a short run. What is printed must pass the whole of one.
      found.library = library_for(found.design);
      const RunOptions fresh{
          .seed = search.seed + 1, .stalls = search.stalls, .jobs = search.jobs, .stop_at_first = true};
      found.passes = !run_stimulus(found.design, found.library, fresh).finding;
      if (found.passes) return found;
    }
    if (const std::optional<Value>& skewed = child.result.skewed) {
      if (auto next = with_document(start, *skewed)) starts.insert(starts.begin() + 1, std::move(*next));
    }
    if (nearest) continue;
    nearest = std::move(found);
    if (auto late = child.result.may_be_late ? with_late_results(design) : std::nullopt)
      starts.push_back(std::move(*late));
  }
  return nearest.value();
}

void explain_by_binding(const Design& design, const ModelLibrary& library, const BindingSearch& search,
                        Failure& failure) {
  const FoundBinding found = search_binding(design, library, search);
  if (!found.passes) return;
  failure.binding = binding_text(design, found.design);
  if (failure.kind != FaultKind::unknown) return;
  const Layout stated = layout_of(design.binding);
  const Layout passing = layout_of(found.design.binding);
  if (order_text(stated) != order_text(passing)) {
    failure.kind = FaultKind::lane_order;
    failure.text = "The arithmetic is right, but the lanes or beats are in another order than the design file says.";
  } else if (timing_text(stated) != timing_text(passing)) {
    failure.kind = FaultKind::latency;
    failure.text = "The arithmetic is right, but the values are due in other cycles than the design file says.";
  }
}

}  // namespace bitexact
