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

}  // namespace

std::vector<Trace> traces_to_show(const Design& design, int row, int col, std::size_t most_lanes) {
  const Binding& binding = design.binding;
  std::vector<Trace> traces, settings;  // Those go last, so that the results are on the first screen.
  const auto add_bit = [&](const std::optional<Control>& signal, std::string name, const std::string& group,
                           std::uint64_t control_bit, std::uint64_t status_bit) {
    if (signal)
      traces.push_back({.name = std::move(name), .group = group, .control_bit = control_bit, .status_bit = status_bit});
  };
  add_bit(binding.clock, "clock", "control", 0, 0);
  add_bit(binding.reset, "reset", "control", control::reset, 0);
  add_bit(binding.enable, "enable", "control", control::enable, 0);
  traces.push_back({"mismatch", "control"});
  for (std::size_t i = 0; i < binding.inputs.size(); ++i) {
    const Channel& input = binding.inputs[i];
    add_bit(input.valid, control_name(true, i, "valid"), "inputs", control::valid(i), 0);
    add_bit(input.ready, control_name(true, i, "ready"), "inputs", 0, status::input_ready(i));
    add_bit(input.first, control_name(true, i, "first"), "inputs", control::first(i), 0);
    add_bit(input.last, control_name(true, i, "last"), "inputs", control::last(i), 0);
    for (const Field& field : input.fields) {
      const Contract& contract = design.contract;
      const Axes axes = contract.axes(field.input);
      const bool is_data = axes.k || axes.row || (!contract.has_keys() && !input.configuration);
      if (contract.domains[field.input].constant() && !is_data) continue;
      const bool setting = !is_data && field.name != "bias";
      for (const std::size_t lane : nearest_lanes(field, row, col, is_data ? most_lanes : 1))
        (setting ? settings : traces)
            .push_back({lane_name(field, lane), setting ? "settings" : "inputs", &field, lane});
    }
  }
  for (const bool raw : {true, false}) {
    for (std::size_t i = 0; i < binding.outputs.size(); ++i) {
      const Channel& output = binding.outputs[i];
      const std::string group = raw ? "raw" : "outputs";
      if (raw == (std::ranges::any_of(output.fields, &Field::is_raw_stage))) {
        add_bit(output.valid, control_name(false, i, "valid"), group, 0, status::valid(i));
        add_bit(output.ready, control_name(false, i, "ready"), group, 0, status::ready(i));
        add_bit(output.first, control_name(false, i, "first"), group, 0, status::first(i));
        add_bit(output.last, control_name(false, i, "last"), group, 0, status::last(i));
      }
      for (const Field& field : output.fields) {
        if (raw != field.is_raw_stage) continue;
        for (const std::size_t lane :
             nearest_lanes(field, row, col,
                           field.result == Result::pre_clip || field.result == Result::saturated ? 1 : most_lanes)) {
          traces.push_back({lane_name(field, lane), group, &field, lane});
          traces.push_back({"expected_" + lane_name(field, lane), group, &field, lane, true});
        }
      }
    }
  }
  traces.insert(traces.end(), settings.begin(), settings.end());
  return traces;
}

std::vector<Trace> with_traffic(std::vector<Trace> traces, const Binding& binding) {
  for (std::size_t i = 0; i < binding.adapters.size(); ++i) {
    const Adapter& adapter = binding.adapters[i];
    for (const AdapterPort& port : adapter.ports) {
      if (adapter.title.empty() || port.bits.pieces.empty()) continue;
      const bool is_link = std::ranges::count(binding.links, port.bits.pieces.front().signal, &Link::name) > 0;
      if (is_link && port.name != "step") continue;
      traces.push_back(
          {.name = adapter_name(binding, i) + "." + port.name, .group = adapter.title, .bits = port.bits.width()});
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
    const Field shown = trace->field == nullptr ? Field{.width = trace->bits}
                        : trace->expected       ? as_expected(*trace->field)
                                                : *trace->field;
    const int width = shown.width;
    const bool is_signed = trace->inside ? trace->inside->is_signed : shown.is_signed;
    const bool is_alarm = trace->inside ? trace->inside->is_wrong : trace->name == "mismatch";
    const bool is_traffic = trace->name.starts_with(adapter_prefix) && !trace->name.ends_with(".step");
    const unsigned number = is_traffic ? hex_flag : is_signed ? signed_flag : decimal_flag;
    const unsigned format = width == 1 && !trace->inside ? binary_flag : number;
    text += fmt::format("@{:x}\n[color] {}\nTOP.{}.{}{}\n", format | right_flag,
                        is_alarm          ? red
                        : trace->expected ? blue
                                          : green,
                        wrapper_module, trace->name, width > 1 ? fmt::format("[{}:0]", width - 1) : "");
    if (trace + 1 == traces.end() || (trace + 1)->group != trace->group)
      text += fmt::format("@{:x}\n-{}\n", group_end_flag | blank_flag, trace->group);
  }
  return text;
}

}  // namespace bitexact
