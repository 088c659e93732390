#include "tb/explain/gtkw.hpp"

#include <cmath>
#include <numeric>

#include "tb/dut/port_nets.hpp"
#include "tb/dut/wrapper.hpp"
#include "tb/support/paths.hpp"

namespace bitexact {
namespace {

// GTKWave's trace flags, from its analyzer.h.
constexpr unsigned decimal_flag = 0x4, binary_flag = 0x8, right_flag = 0x20, blank_flag = 0x200, signed_flag = 0x400;
constexpr unsigned hex_flag = 0x2, group_begin_flag = 0x800000, group_end_flag = 0x1000000;
constexpr int red = 1, green = 4, blue = 5;
constexpr double wave_pixels = 1000;

// All that the tile's lane is made from, and then their neighbours, up to `most` in all.
std::vector<std::size_t> nearest_lanes(const Field& field, int row, int col, std::size_t most) {
  const auto distance = [&](std::size_t lane) {
    int total = 0;
    for (auto axis = field.lane_axes.rbegin(); axis != field.lane_axes.rend(); lane /= axis->count, ++axis) {
      const int position = static_cast<int>(axis->reversed ? axis->count - 1 - lane % axis->count : lane % axis->count);
      total += axis->axis == Axis::k ? position / 4
                                     : std::abs(position - (axis->axis == Axis::row ? row : col) % axis->count);
    }
    return total;
  };
  std::vector<std::size_t> lanes(field.lanes.size());
  std::iota(lanes.begin(), lanes.end(), 0);
  std::ranges::stable_sort(lanes, {}, distance);
  const auto in_lane = static_cast<std::size_t>(std::ranges::count(lanes, 0, distance));
  lanes.resize(std::min(lanes.size(), std::max(in_lane, most)));
  std::ranges::sort(lanes);
  return lanes;
}

class TraceLister {
 public:
  TraceLister(const Design& design, int row, int col, std::size_t most_lanes)
      : design_(design), row_(row), col_(col), most_lanes_(most_lanes) {}

  std::vector<Trace> list() && {
    const Binding& binding = design_.binding;
    if (binding.clock) traces_.push_back({.name = "clock", .group = "control"});
    if (binding.reset) traces_.push_back({.name = "reset", .group = "control", .control_bit = control::reset});
    if (binding.enable) traces_.push_back({.name = "enable", .group = "control", .control_bit = control::enable});
    traces_.push_back({.name = "mismatch", .group = "control"});
    for (std::size_t i = 0; i < binding.inputs.size(); ++i) add_input(i);
    for (const bool is_raw_stage : {true, false}) {
      for (std::size_t i = 0; i < binding.outputs.size(); ++i) add_output(i, is_raw_stage);
    }
    traces_.insert(traces_.end(), settings_.begin(), settings_.end());
    return std::move(traces_);
  }

 private:
  void add_input(std::size_t index) {
    const Contract& contract = design_.contract;
    const Channel& input = design_.binding.inputs[index];
    const auto add_bit = [&](const char* role, std::uint64_t control_bit, std::uint64_t status_bit) {
      traces_.push_back({.name = control_name(true, index, role),
                         .group = "inputs",
                         .control_bit = control_bit,
                         .status_bit = status_bit});
    };
    if (input.valid) add_bit("valid", control::valid(index), 0);
    if (input.ready) add_bit("ready", 0, status::input_ready(index));
    if (input.first) add_bit("first", control::first(index), 0);
    if (input.last) add_bit("last", control::last(index), 0);
    for (const Field& field : input.fields) {
      const Axes axes = contract.axes(field.input);
      const bool is_data = axes.k || axes.row || (!contract.has_keys() && !input.configuration);
      if (contract.domains[field.input].constant() && !is_data) continue;
      const bool is_setting = !is_data && field.name != "bias";
      std::vector<Trace>& traces = is_setting ? settings_ : traces_;
      const char* group = is_setting ? "settings" : "inputs";
      for (const std::size_t lane : nearest_lanes(field, row_, col_, is_data ? most_lanes_ : 1))
        traces.push_back({.name = lane_name(field, lane), .group = group, .field = &field, .lane = lane});
    }
  }

  // The handshake goes with the first stage that the output has.
  void add_output(std::size_t index, bool is_raw_stage) {
    const Channel& output = design_.binding.outputs[index];
    const char* group = is_raw_stage ? "raw" : "outputs";
    const auto add_bit = [&](const char* role, std::uint64_t status_bit) {
      traces_.push_back({.name = control_name(false, index, role), .group = group, .status_bit = status_bit});
    };
    if (is_raw_stage == std::ranges::any_of(output.fields, &Field::is_raw_stage)) {
      if (output.valid) add_bit("valid", status::valid(index));
      if (output.ready) add_bit("ready", status::ready(index));
      if (output.first) add_bit("first", status::first(index));
      if (output.last) add_bit("last", status::last(index));
    }
    for (const Field& field : output.fields) {
      if (is_raw_stage != field.is_raw_stage) continue;
      const bool is_aside = field.result == Result::pre_clip || field.result == Result::saturated;
      for (const std::size_t lane : nearest_lanes(field, row_, col_, is_aside ? 1 : most_lanes_)) {
        const std::string name = lane_name(field, lane);
        traces_.push_back({.name = name, .group = group, .field = &field, .lane = lane});
        traces_.push_back(
            {.name = "expected_" + name, .group = group, .field = &field, .lane = lane, .expected = true});
      }
    }
  }

  const Design& design_;
  const int row_, col_;
  const std::size_t most_lanes_;
  std::vector<Trace> traces_, settings_;  // Those go last, so that the results are on the first screen.
};

int colour_of(const Trace& trace) {
  if (trace.inside ? trace.inside->is_wrong : trace.name == "mismatch") return red;
  return trace.expected ? blue : green;
}

std::string trace_lines(const Trace& trace) {
  Field shown{.width = trace.bits};
  if (trace.field != nullptr) shown = trace.expected ? as_expected(*trace.field) : *trace.field;
  const bool is_signed = trace.inside ? trace.inside->is_signed : shown.is_signed;
  unsigned radix = is_signed ? signed_flag : decimal_flag;
  if (trace.is_hexadecimal) radix = hex_flag;
  if (shown.width == 1 && !trace.inside) radix = binary_flag;
  return fmt::format("@{:x}\n[color] {}\nTOP.{}.{}{}\n", radix | right_flag, colour_of(trace), wrapper_module,
                     trace.name, shown.width > 1 ? fmt::format("[{}:0]", shown.width - 1) : "");
}

}  // namespace

std::vector<Trace> traces_to_show(const Design& design, int row, int col, std::size_t most_lanes) {
  return TraceLister(design, row, col, most_lanes).list();
}

std::vector<Trace> with_traffic(std::vector<Trace> traces, const Binding& binding) {
  for (std::size_t i = 0; i < binding.adapters.size(); ++i) {
    const Adapter& adapter = binding.adapters[i];
    for (const AdapterPort& port : adapter.ports) {
      if (adapter.title.empty() || port.bits.pieces.empty()) continue;
      const bool is_link = std::ranges::count(binding.links, port.bits.pieces.front().signal, &Link::name) > 0;
      const bool is_step = port.name == "step";
      if (is_link && !is_step) continue;
      traces.push_back({.name = adapter_name(binding, i) + "." + port.name,
                        .group = adapter.title,
                        .bits = port.bits.width(),
                        .is_hexadecimal = !is_step});
    }
  }
  return traces;
}

std::string gtkw_text(const std::vector<Trace>& traces, const fs::path& wave_file, std::uint64_t start,
                      std::uint64_t end, std::optional<std::uint64_t> marker) {
  // GTKWave finds the waveform only if both paths are absolute. At zoom z, 200 pixels span 2^-z time units.
  const fs::path dump = normal_path(fs::absolute(wave_file));
  const double zoom = -std::log2(static_cast<double>(std::max<std::uint64_t>(end - start, 100)) * 200 / wave_pixels);
  std::string text = fmt::format(
      "[dumpfile] \"{}\"\n[savefile] \"{}\"\n[timestart] {}\n[size] 1400 900\n[sst_expanded] 0\n[signals_width] "
      "300\n*{:.3f} {}",
      dump.string(), fs::path(dump).replace_extension(".gtkw").string(), start, zoom,
      marker ? std::to_string(*marker) : "-1");
  for (char named_marker = 'A'; named_marker <= 'Z'; ++named_marker) text += " -1";
  text += '\n';
  for (auto trace = traces.begin(); trace != traces.end(); ++trace) {
    if (trace == traces.begin() || (trace - 1)->group != trace->group)
      text += fmt::format("@{:x}\n-{}\n", group_begin_flag | blank_flag, trace->group);
    text += trace_lines(*trace);
    if (trace + 1 == traces.end() || (trace + 1)->group != trace->group)
      text += fmt::format("@{:x}\n-{}\n", group_end_flag | blank_flag, trace->group);
  }
  return text;
}

}  // namespace bitexact
