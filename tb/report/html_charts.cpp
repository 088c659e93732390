#include "tb/report/html_charts.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

#include "tb/report/wording.hpp"

namespace bitexact {
namespace {

// Sizes are shares of the width, so that the pictures fit any screen and their labels keep their size.
std::string css_share(double part, double whole) {
  return fmt::format("{:.2f}%", whole > 0 ? std::clamp(100 * part / whole, 0.0, 100.0) : 0.0);
}

Element figure(Element parent, std::string_view caption, std::string_view css_class = {}) {
  const Element element = parent.add("figure", css_class);
  element.add("figcaption").text(caption);
  return element;
}

void add_bar(Element track, double part, double whole, std::string_view colour) {
  track.add("span", colour).set("style", "width:" + css_share(part, whole));
}

void add_labelled_bar(Element bars, std::string_view label, std::string_view value, double part, double whole,
                      std::string_view colour) {
  bars.add("span").text(label);
  add_bar(bars.add("div", "track"), part, whole, colour);
  bars.add("span", "number").text(value);
}

// "-1,234,567".
std::string with_commas(const Wide& number) {
  std::string digits = number.str();
  const size_t first = number < 0 ? 1 : 0;
  for (size_t end = digits.size(); end > first + 3; end -= 3) digits.insert(end - 3, ",");
  return digits;
}

double real(const Wide& number) { return static_cast<double>(number); }

// A network's bins say it themselves. Otherwise a bin counts whole if most of what it can hold lies beyond a limit.
std::uint64_t clipped_in(const reported::Bin& bin, const reported::PreClip& pre_clip) {
  if (bin.clipped) return *bin.clipped;
  const Wide twice_middle = std::max(bin.from, pre_clip.min) + std::min(bin.to, pre_clip.max);
  return twice_middle < 2 * pre_clip.low_limit || twice_middle > 2 * pre_clip.high_limit ? bin.count : 0;
}

// A bar for the share of `whole` that `part` is, on a scale whose end is `full`.
void add_share(Element bars, std::string_view label, std::uint64_t part, std::uint64_t whole, double full,
               std::string_view colour, const std::string& remark) {
  const double share = whole > 0 ? static_cast<double>(part) / static_cast<double>(whole) : 0;
  add_labelled_bar(bars, label, (part == 0 ? "none" : percentage(part, whole)) + remark, share, full, colour);
}

// So that a label near an edge stays inside the picture.
const char* anchor_at(double share) {
  if (share < 0.15) return "start";
  return share > 0.85 ? "end" : "middle";
}

std::optional<std::uint64_t> wrong_in(const StageCount& count) {
  return count.compared > 0 ? std::optional(count.mismatches) : std::nullopt;
}

void add_trace(Element row, const TimingDiagram::Signal& signal, size_t cycles, size_t marked) {
  const auto& values = signal.values;
  const bool bit = signal.bit;
  const auto value = [&](size_t cycle) { return cycle < values.size() ? values[cycle] : ""; };
  for (size_t cycle = 0, end = 0; cycle < cycles; cycle = end) {
    // One cell for each stretch of equal values; the marked cycle always has its own.
    end = cycle + 1;
    while (end < cycles && end != marked && cycle != marked && value(end) == value(cycle)) ++end;
    const bool edge = cycle > 0 && value(cycle - 1) != value(cycle);
    const char* level = value(cycle) == "1" ? "high" : "low";
    const std::string shape = bit ? level : "bus";
    const Element cell = row.add("td", cycle == marked ? "marked" : "").set("colspan", end - cycle);
    cell.add("div", shape + (edge ? " edge" : "")).text(bit ? "" : value(cycle));
  }
}

}  // namespace

void draw_coverage(Element parent, const reported::Coverage& coverage) {
  using Status = GoalResult::Status;
  if (coverage.goals.empty()) return;
  const Element chart = figure(parent, "Coverage");
  const Element track = chart.add("div", "track");
  for (const auto& [count, colour] :
       {std::pair{coverage.hit, "good"}, {coverage.unreachable, "muted"}, {coverage.missed, "bad"}}) {
    add_bar(track, count, coverage.goals.size(), colour);
  }
  for (const Status status : {Status::missed, Status::hit, Status::unreachable}) {
    const auto count = std::ranges::count(coverage.goals, status, &GoalResult::status);
    if (count == 0) continue;
    const Element group = chart.add("details");
    if (status == Status::missed) group.set("open", "");
    group.add("summary").text(fmt::format("{} {}", count, to_value(status).text()));
    const Element list = group.add("ul");
    for (const GoalResult& goal : coverage.goals) {
      if (goal.status == status) list.add("li").text(goal.name + (goal.reason.empty() ? "" : ": " + goal.reason));
    }
  }
}

void draw_headroom(Element parent, const reported::Accumulator& accumulator) {
  const int present = accumulator.bits_present;
  const int needed = accumulator.bits_needed;
  const int seen = accumulator.bits_seen;
  if (present == 0) return;
  const Element chart = figure(parent, "Accumulator bits");
  const Element bars = chart.add("div", "bars");
  for (const auto& [label, bits] : {std::pair{"present", present}, {"needed", needed}, {"seen", seen}}) {
    add_labelled_bar(bars, label, fmt::format("{}", bits), bits, std::max({present, needed, seen}),
                     bits > present ? "bad" : "plain");
  }
  const std::string covered = accumulator.holds_for.value_or("any input");
  chart.add("p").text(present >= needed ? fmt::format("{} to spare for {}.", present - needed, covered)
                                        : fmt::format("{} short of the largest sum.", needed - present));
}

void draw_pre_clip(Element parent, const reported::PreClip& pre_clip) {
  const auto& bins = pre_clip.histogram;
  if (bins.empty()) return;
  const Element chart = figure(parent, "Values before clipping", "wide");
  const Element svg = chart.add("svg", "histogram").set("role", "img").set("aria-label", "Values before clipping");
  constexpr double top = 20;
  constexpr double base = 130;
  const auto count = static_cast<double>(bins.size());
  const double low = real(pre_clip.low_limit);
  const double high = real(pre_clip.high_limit);
  std::uint64_t tallest = 1;
  for (const reported::Bin& bin : bins) tallest = std::max(tallest, bin.count);

  // Bins may differ in span, so each gets the same width and a limit is placed within its own bin.
  double low_place = 0;
  double high_place = 0;
  double place = 0;
  for (const reported::Bin& bin : bins) {
    const double from = real(bin.from);
    const double to = real(bin.to);
    const double span = std::max(to - from + 1, 1.0);
    low_place += std::clamp((low - from) / span, 0.0, 1.0);
    high_place += std::clamp((high + 1 - from) / span, 0.0, 1.0);
    const auto add_column = [&](std::uint64_t values, const char* colour) {
      const double height = (base - top) * std::log1p(values) / std::log1p(tallest);
      const Element bar = svg.add("rect", colour);
      bar.set("x", css_share(place + 0.05, count)).set("width", css_share(0.9, count));
      bar.set("y", fmt::format("{:.1f}", base - height)).set("height", fmt::format("{:.1f}", height));
      bar.add("title").text(fmt::format("{} to {}: {}{}", with_commas(bin.from), with_commas(bin.to),
                                        with_commas(bin.count),
                                        bin.clipped ? ", " + grouped(*bin.clipped) + " clipped" : ""));
    };
    const std::uint64_t values = bin.count;
    const std::uint64_t clipped = clipped_in(bin, pre_clip);
    if (clipped < values) add_column(values, "plain");
    if (clipped > 0) add_column(clipped, "warn");
    ++place;
  }
  const auto label = [&](double at, double y, const char* anchor, const std::string& text) {
    svg.add("text").set("x", css_share(at, count)).set("y", y).set("text-anchor", anchor).text(text);
  };
  for (const auto& [at, limit] : {std::pair{low_place, pre_clip.low_limit}, {high_place, pre_clip.high_limit}}) {
    svg.add("line").set("x1", css_share(at, count)).set("x2", css_share(at, count)).set("y1", top - 4).set("y2", base);
    label(at, 12, anchor_at(at / count), with_commas(limit));
  }
  label(0, base + 16, "start", with_commas(bins.front().from));
  label(count, base + 16, "end", with_commas(bins.back().to));
  chart.add("p").text(fmt::format(
      "From {} to {}. Dashed lines are the output's limits, and orange is clipped. Both axes are logarithmic; "
      "the tallest bar holds {} values.",
      with_commas(pre_clip.min), with_commas(pre_clip.max), grouped(tallest)));
}

void draw_layers(Element parent, std::span<const reported::Layer> layers) {
  using Measure = std::optional<std::uint64_t>;  // None if nothing was compared.
  constexpr std::size_t longest_short_name = 24;
  const bool long_names =
      std::ranges::any_of(layers, [](const reported::Layer& layer) { return layer.name.size() > longest_short_name; });
  const auto chart = [&](std::string_view caption, std::string_view colour,
                         Measure (*measure)(const reported::Layer&)) {
    std::uint64_t most = 0;
    for (const reported::Layer& layer : layers) most = std::max(most, measure(layer).value_or(0));
    if (most == 0) return;
    const Element bars = figure(parent, caption, long_names ? "wide" : "").add("div", "bars");
    for (const reported::Layer& layer : layers) {
      const Measure value = measure(layer);
      add_labelled_bar(bars, layer.name, value ? grouped(*value) : "not compared", value.value_or(0), most, colour);
    }
  };
  chart("Wrong sums by layer", "bad", [](const auto& layer) { return wrong_in(layer.raw); });
  chart("Wrong outputs by layer", "bad", [](const auto& layer) { return wrong_in(layer.out); });
  chart("Outputs unlike the runtime's by layer", "bad", [](const auto& layer) { return wrong_in(layer.runtime); });
  chart("MACs by layer", "plain", [](const auto& layer) { return Measure(layer.macs); });
  chart("Accumulator bits needed by layer", "plain", [](const auto& layer) { return Measure(layer.acc_bits_needed); });
  chart("Saturated outputs by layer", "warn",
        [](const auto& layer) { return Measure(layer.saturated.low + layer.saturated.high); });
}

void draw_drift(Element parent, std::span<const reported::Layer> layers, const reported::Drift& finals) {
  if (finals.outputs == 0) return;
  std::vector<std::pair<std::string, reported::Drift>> drifts;
  for (const reported::Layer& layer : layers)
    drifts.emplace_back(layer.name, layer.carried.value_or(reported::Drift{}));
  drifts.emplace_back("final outputs", finals);
  double most = 0;
  for (const auto& [name, drift] : drifts)
    most = std::max(most, real(drift.changed) / std::max(real(drift.outputs), 1.0));
  if (most == 0) return;
  const Element bars =
      figure(parent, "Outputs changed by layer, with errors carried forward", "wide").add("div", "bars");
  for (const auto& [name, drift] : drifts) {
    add_share(bars, name, drift.changed, drift.outputs, most, &drift == &drifts.back().second ? "bad" : "warn",
              drift.changed == 0 ? "" : fmt::format(", by at most {:.4g}", drift.largest.real()));
  }
}

void draw_sweep(Element parent, const reported::Sweep& sweep) {
  using Point = reported::SweepPoint;
  const auto chart = [&](std::string_view caption, std::uint64_t Point::*part, std::uint64_t Point::*whole) {
    if (sweep.points.empty() || sweep.points.front().*whole == 0) return;
    const Element bars = figure(parent, caption, "wide").add("div", "bars");
    for (const Point& point : sweep.points) {
      if (point.cannot_express) {
        add_labelled_bar(bars, point.name, "cannot express the model", 0, 1, "muted");
      } else {
        add_share(bars, point.name, point.*part, point.*whole, 1, point.holds ? "plain" : "bad",
                  point.name == sweep.chosen ? " (chosen)" : "");
      }
    }
  };
  chart("Final outputs changed at each point of the sweep", &Point::changed, &Point::outputs);
  chart("Top-1 answers changed at each point of the sweep", &Point::top1_changed, &Point::answers);
}

void draw_lanes(Element parent, const LaneMap& lanes) {
  const auto& [rows, cols, counts] = lanes;
  if (counts.size() < 2 || counts.size() != rows * cols) return;
  const double most = real(std::ranges::max(counts));
  if (most == 0) return;

  const Element chart = figure(parent, "Failing lanes");
  const Element svg = chart.add("svg", "lanes").set("role", "img").set("aria-label", "Failing lanes");
  svg.set("viewBox", fmt::format("0 0 {} {}", cols, rows));
  svg.set("width", std::clamp<size_t>(320 / std::max(rows, cols), 1, 28) * cols);
  size_t failing = 0;
  const bool small = counts.size() <= 1024;  // A large array draws only its failing lanes, without tips.
  for (size_t lane = 0; lane < counts.size(); ++lane) {
    const std::uint64_t count = counts[lane];
    failing += count > 0 ? 1 : 0;
    if (count == 0 && !small) continue;
    const Element cell = svg.add("rect", count > 0 ? "bad" : "muted").set("x", lane % cols).set("y", lane / cols);
    cell.set("width", 0.9).set("height", 0.9).set("opacity", fmt::format("{:.2f}", 0.4 + 0.6 * count / most));
    if (small) cell.add("title").text(fmt::format("row {}, column {}: {} wrong", lane / cols, lane % cols, count));
  }
  chart.add("p").text(fmt::format("{} of {} x {} lanes, in red; stronger is more often. Row 0, column 0 is top left.",
                                  failing, rows, cols));
}

void draw_timing(Element parent, const TimingDiagram& timing) {
  const auto& signals = timing.signals;
  if (signals.empty()) return;
  const size_t marked = timing.marker - timing.first_cycle;
  size_t cycles = signals.front().values.size();
  if (marked < cycles) cycles = std::min(cycles, marked + 2);  // The picture opens scrolled to its end.

  const Element chart = figure(parent, "Timing, with the failing cycle shaded", "wide");
  const Element table = chart.add("div", "timing").add("table");
  const Element head = table.add("tr");
  head.add("th").text("cycle");
  for (size_t cycle = 0; cycle < cycles; ++cycle) {
    head.add("td", cycle == marked ? "marked" : "").text(std::to_string(timing.first_cycle + cycle));
  }
  std::string group;
  for (const TimingDiagram::Signal& signal : signals) {
    if (signal.group != group) {
      group = signal.group;
      table.add("tr").add("th", "group").text(group);
    }
    const Element row = table.add("tr");
    row.add("th").text(signal.name);
    add_trace(row, signal, cycles, marked);
  }
}

}  // namespace bitexact
