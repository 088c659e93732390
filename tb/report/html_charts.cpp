#include "tb/report/html_charts.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

namespace bitexact {
namespace {

// Sizes are shares of the width, so that the pictures fit any screen and their labels keep their size.
std::string percent(double part, double whole) {
  return fmt::format("{:.2f}%", whole > 0 ? std::clamp(100 * part / whole, 0.0, 100.0) : 0.0);
}

Element figure(Element parent, std::string_view caption, std::string_view css_class = {}) {
  const Element element = parent.add("figure", css_class);
  element.add("figcaption").text(caption);
  return element;
}

void add_bar(Element track, double part, double whole, std::string_view colour) {
  track.add("span", colour).set("style", "width:" + percent(part, whole));
}

void add_labelled_bar(Element bars, std::string_view label, std::string_view value, double part, double whole,
                      std::string_view colour) {
  bars.add("span").text(label);
  add_bar(bars.add("div", "track"), part, whole, colour);
  bars.add("span", "number").text(value);
}

std::optional<double> saturated_count(const Value& layer) {
  return number_at(layer, "/saturated/low") + number_at(layer, "/saturated/high");
}

std::string with_commas(std::string digits) {
  const size_t first = digits.starts_with('-') ? 1 : 0;
  if (digits.find_first_not_of("0123456789", first) != std::string::npos) return digits;
  for (size_t end = digits.size(); end > first + 3; end -= 3) digits.insert(end - 3, ",");
  return digits;
}

// A network's bins say it themselves. Otherwise a bin counts whole if most of what it can hold lies beyond a limit.
double clipped_in(const Value& bin, const Value& pre_clip) {
  if (has(bin, "/clipped")) return number_at(bin, "/clipped");
  const double from = std::max(number_at(bin, "/from"), number_at(pre_clip, "/min"));
  const double to = std::min(number_at(bin, "/to"), number_at(pre_clip, "/max"));
  const bool beyond =
      from + to < 2 * number_at(pre_clip, "/low_limit") || from + to > 2 * number_at(pre_clip, "/high_limit");
  return beyond ? number_at(bin, "/count") : 0;
}

// A bar for the share of `whole` that `part` is, on a scale whose end is `full`.
void add_share(Element bars, std::string_view label, double part, double whole, double full, std::string_view colour,
               std::string_view remark = {}) {
  const double share = whole > 0 ? part / whole : 0;
  const std::string figure = part == 0 ? "none" : share < 0.001 ? "under 0.1%" : fmt::format("{:.1f}%", 100 * share);
  add_labelled_bar(bars, label, figure + std::string(remark), share, full, colour);
}

double share_at(const Value& value, std::string_view part, std::string_view whole) {
  return number_at(value, part) / std::max(number_at(value, whole), 1.0);
}

void add_trace(Element row, const Value& signal, size_t cycles, size_t marked) {
  const auto& values = items_at(signal, "/values");
  const bool bit = text_at(signal, "/bit") == "true";
  const auto value = [&](size_t cycle) { return cycle < values.size() ? text_at(values[cycle], "") : ""; };
  for (size_t cycle = 0, end = 0; cycle < cycles; cycle = end) {
    // One cell for each stretch of equal values; the marked cycle always has its own.
    for (end = cycle + 1; end < cycles && end != marked && cycle != marked && value(end) == value(cycle);) ++end;
    const bool edge = cycle > 0 && value(cycle - 1) != value(cycle);
    const std::string shape = !bit ? "bus" : value(cycle) == "1" ? "high" : "low";
    const Element cell = row.add("td", cycle == marked ? "marked" : "").set("colspan", end - cycle);
    cell.add("div", shape + (edge ? " edge" : "")).text(bit ? "" : value(cycle));
  }
}

}  // namespace

std::string grouped_at(const Value& result, std::string_view path) { return with_commas(text_at(result, path)); }

void draw_coverage(Element parent, const Value& coverage) {
  const auto& goals = items_at(coverage, "/goals");
  if (goals.empty()) return;
  const Element chart = figure(parent, "Coverage");
  const Element track = chart.add("div", "track");
  for (const auto& [status, colour] : {std::pair{"/hit", "good"}, {"/unreachable", "muted"}, {"/missed", "bad"}}) {
    add_bar(track, number_at(coverage, status), static_cast<double>(goals.size()), colour);
  }
  for (const std::string status : {"missed", "hit", "unreachable"}) {
    const double count = number_at(coverage, "/" + status);
    if (count == 0) continue;
    const Element group = chart.add("details");
    if (status == "missed") group.set("open", "");
    group.add("summary").text(fmt::format("{} {}", count, status));
    const Element list = group.add("ul");
    for (const Value& goal : goals) {
      if (text_at(goal, "/status") != status) continue;
      const std::string reason = text_at(goal, "/reason");
      list.add("li").text(text_at(goal, "/name") + (reason.empty() ? "" : ": " + reason));
    }
  }
}

void draw_headroom(Element parent, const Value& accumulator) {
  const double present = number_at(accumulator, "/bits_present");
  const double needed = number_at(accumulator, "/bits_needed");
  const double seen = number_at(accumulator, "/bits_seen");
  if (present == 0) return;
  const Element chart = figure(parent, "Accumulator bits");
  const Element bars = chart.add("div", "bars");
  for (const auto& [label, bits] : {std::pair{"present", present}, {"needed", needed}, {"seen", seen}}) {
    add_labelled_bar(bars, label, fmt::format("{}", bits), bits, std::max({present, needed, seen}),
                     bits > present ? "bad" : "plain");
  }
  const std::string covered = has(accumulator, "/holds_for") ? text_at(accumulator, "/holds_for") : "any input";
  chart.add("p").text(present >= needed ? fmt::format("{} to spare for {}.", present - needed, covered)
                                        : fmt::format("{} short of the largest sum.", needed - present));
}

void draw_pre_clip(Element parent, const Value& pre_clip) {
  const auto& bins = items_at(pre_clip, "/histogram");
  if (bins.empty()) return;
  const Element chart = figure(parent, "Values before clipping", "wide");
  const Element svg = chart.add("svg", "histogram").set("role", "img").set("aria-label", "Values before clipping");
  constexpr double top = 20;
  constexpr double base = 130;
  const auto count = static_cast<double>(bins.size());
  const double low = number_at(pre_clip, "/low_limit");
  const double high = number_at(pre_clip, "/high_limit");
  double tallest = 1;
  for (const Value& bin : bins) tallest = std::max(tallest, number_at(bin, "/count"));

  // Bins may differ in span, so each gets the same width and a limit is placed within its own bin.
  double low_place = 0;
  double high_place = 0;
  double place = 0;
  for (const Value& bin : bins) {
    const double from = number_at(bin, "/from");
    const double to = number_at(bin, "/to");
    const double span = std::max(to - from + 1, 1.0);
    low_place += std::clamp((low - from) / span, 0.0, 1.0);
    high_place += std::clamp((high + 1 - from) / span, 0.0, 1.0);
    const auto add_column = [&](double values, const char* colour) {
      const double height = (base - top) * std::log1p(values) / std::log1p(tallest);
      const Element bar = svg.add("rect", colour);
      bar.set("x", percent(place + 0.05, count)).set("width", percent(0.9, count));
      bar.set("y", fmt::format("{:.1f}", base - height)).set("height", fmt::format("{:.1f}", height));
      bar.add("title").text(fmt::format("{} to {}: {}{}", grouped_at(bin, "/from"), grouped_at(bin, "/to"),
                                        grouped_at(bin, "/count"),
                                        has(bin, "/clipped") ? ", " + grouped_at(bin, "/clipped") + " clipped" : ""));
    };
    const double values = number_at(bin, "/count");
    const double clipped = clipped_in(bin, pre_clip);
    if (clipped < values) add_column(values, "plain");
    if (clipped > 0) add_column(clipped, "warn");
    ++place;
  }
  const auto label = [&](double at, double y, const char* anchor, const std::string& text) {
    svg.add("text").set("x", percent(at, count)).set("y", y).set("text-anchor", anchor).text(text);
  };
  for (const auto& [at, key] : {std::pair{low_place, "/low_limit"}, {high_place, "/high_limit"}}) {
    svg.add("line").set("x1", percent(at, count)).set("x2", percent(at, count)).set("y1", top - 4).set("y2", base);
    label(at, 12, at < count * 0.15 ? "start" : at > count * 0.85 ? "end" : "middle", grouped_at(pre_clip, key));
  }
  label(0, base + 16, "start", grouped_at(bins.front(), "/from"));
  label(count, base + 16, "end", grouped_at(bins.back(), "/to"));
  chart.add("p").text(fmt::format(
      "From {} to {}. Dashed lines are the output's limits, and orange is clipped. Both axes are logarithmic; "
      "the tallest bar holds {} values.",
      grouped_at(pre_clip, "/min"), grouped_at(pre_clip, "/max"), with_commas(fmt::format("{:.0f}", tallest))));
}

void draw_layers(Element parent, const std::vector<Value>& layers) {
  if (layers.empty()) return;
  constexpr std::size_t longest_short_name = 24;
  const bool long_names = std::ranges::any_of(
      layers, [](const Value& layer) { return text_at(layer, "/name").size() > longest_short_name; });
  const auto chart = [&](std::string_view caption, auto measure, std::string_view colour) {
    double most = 0;
    for (const Value& layer : layers) most = std::max(most, measure(layer).value_or(0));
    if (most == 0) return;
    const Element bars = figure(parent, caption, long_names ? "wide" : "").add("div", "bars");
    for (const Value& layer : layers) {
      const std::optional<double> value = measure(layer);
      add_labelled_bar(bars, text_at(layer, "/name"),
                       value ? with_commas(fmt::format("{:.0f}", *value)) : "not compared", value.value_or(0), most,
                       colour);
    }
  };
  const auto key = [](const char* path) {
    return [path](const Value& layer) { return std::optional(number_at(layer, path)); };
  };
  const auto wrong = [](const char* stage) {
    return [stage](const Value& layer) {
      const Value& counts = part_at(layer, stage);
      return number_at(counts, "/compared") > 0 ? std::optional(number_at(counts, "/mismatches")) : std::nullopt;
    };
  };
  chart("Wrong sums by layer", wrong("/raw"), "bad");
  chart("Wrong outputs by layer", wrong("/out"), "bad");
  chart("Outputs unlike the runtime's by layer", wrong("/runtime"), "bad");
  chart("MACs by layer", key("/macs"), "plain");
  chart("Accumulator bits needed by layer", key("/acc_bits_needed"), "plain");
  chart("Saturated outputs by layer", saturated_count, "warn");
}

void draw_drift(Element parent, const Value& result) {
  if (number_at(result, "/end_to_end/outputs") == 0) return;
  std::vector<std::pair<std::string, const Value*>> drifts;
  for (const Value& layer : items_at(result, "/layers"))
    drifts.emplace_back(text_at(layer, "/name"), &part_at(layer, "/carried"));
  drifts.emplace_back("final outputs", &part_at(result, "/end_to_end"));
  double most = 0;
  for (const auto& [name, drift] : drifts) most = std::max(most, share_at(*drift, "/changed", "/outputs"));
  if (most == 0) return;
  const Element bars =
      figure(parent, "Outputs changed by layer, with errors carried forward", "wide").add("div", "bars");
  for (const auto& [name, drift] : drifts) {
    const double changed = number_at(*drift, "/changed");
    add_share(bars, name, changed, number_at(*drift, "/outputs"), most, drift == drifts.back().second ? "bad" : "warn",
              changed == 0 ? "" : fmt::format(", by at most {:.4g}", number_at(*drift, "/largest")));
  }
}

void draw_sweep(Element parent, const Value& sweep) {
  const auto& points = items_at(sweep, "/points");
  const auto chart = [&](std::string_view caption, const char* part, const char* whole) {
    if (points.empty() || number_at(points.front(), whole) == 0) return;
    const Element bars = figure(parent, caption, "wide").add("div", "bars");
    for (const Value& point : points) {
      const std::string name = text_at(point, "/name");
      if (has(point, "/cannot_express")) {
        add_labelled_bar(bars, name, "cannot express the model", 0, 1, "muted");
      } else {
        add_share(bars, name, number_at(point, part), number_at(point, whole), 1,
                  text_at(point, "/holds") == "true" ? "plain" : "bad",
                  name == text_at(sweep, "/chosen") ? " (chosen)" : "");
      }
    }
  };
  chart("Final outputs changed at each point of the sweep", "/changed", "/outputs");
  chart("Top-1 answers changed at each point of the sweep", "/top1_changed", "/answers");
}

void draw_lanes(Element parent, const Value& lanes) {
  const auto& counts = items_at(lanes, "/mismatches");
  const auto rows = static_cast<size_t>(number_at(lanes, "/rows"));
  const auto cols = static_cast<size_t>(number_at(lanes, "/cols"));
  if (counts.size() < 2 || counts.size() != rows * cols) return;
  double most = 0;
  for (const Value& count : counts) most = std::max(most, number_at(count, ""));
  if (most == 0) return;

  const Element chart = figure(parent, "Failing lanes");
  const Element svg = chart.add("svg", "lanes").set("role", "img").set("aria-label", "Failing lanes");
  svg.set("viewBox", fmt::format("0 0 {} {}", cols, rows));
  svg.set("width", std::clamp<size_t>(320 / std::max(rows, cols), 1, 28) * cols);
  size_t failing = 0;
  const bool small = counts.size() <= 1024;  // A large array draws only its failing lanes, without tips.
  for (size_t lane = 0; lane < counts.size(); ++lane) {
    const double count = number_at(counts[lane], "");
    failing += count > 0 ? 1 : 0;
    if (count == 0 && !small) continue;
    const Element cell = svg.add("rect", count > 0 ? "bad" : "muted").set("x", lane % cols).set("y", lane / cols);
    cell.set("width", 0.9).set("height", 0.9).set("opacity", fmt::format("{:.2f}", 0.4 + 0.6 * count / most));
    if (small) cell.add("title").text(fmt::format("row {}, column {}: {} wrong", lane / cols, lane % cols, count));
  }
  chart.add("p").text(fmt::format("{} of {} x {} lanes, in red; stronger is more often. Row 0, column 0 is top left.",
                                  failing, rows, cols));
}

void draw_timing(Element parent, const Value& timing) {
  const auto& signals = items_at(timing, "/signals");
  if (signals.empty()) return;
  const auto first = static_cast<int64_t>(number_at(timing, "/first_cycle"));
  const auto marked = static_cast<size_t>(static_cast<int64_t>(number_at(timing, "/marker")) - first);
  size_t cycles = items_at(signals.front(), "/values").size();
  if (marked < cycles) cycles = std::min(cycles, marked + 2);  // The picture opens scrolled to its end.

  const Element chart = figure(parent, "Timing, with the failing cycle shaded", "wide");
  const Element table = chart.add("div", "timing").add("table");
  const Element head = table.add("tr");
  head.add("th").text("cycle");
  for (size_t cycle = 0; cycle < cycles; ++cycle) {
    head.add("td", cycle == marked ? "marked" : "").text(std::to_string(first + static_cast<int64_t>(cycle)));
  }
  std::string group;
  for (const Value& signal : signals) {
    if (const std::string next = text_at(signal, "/group"); next != group) {
      group = next;
      table.add("tr").add("th", "group").text(group);
    }
    const Element row = table.add("tr");
    row.add("th").text(text_at(signal, "/name"));
    add_trace(row, signal, cycles, marked);
  }
}

}  // namespace bitexact
