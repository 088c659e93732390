#include "tb/dut/wrapper.hpp"

#include <bit>

#include "tb/dut/design_size.hpp"
#include "tb/dut/port_nets.hpp"

namespace bitexact {
namespace {

std::string part(const std::string& name, std::size_t low, int width) {
  return fmt::format("{}[{}+:{}]", name, low, width);
}
std::string bit(const char* word, std::uint64_t mask) { return fmt::format("{}[{}]", word, std::countr_zero(mask)); }
std::string tie_port(std::size_t index) { return fmt::format("bx_tie{}", index); }

class WrapperWriter {
 public:
  WrapperWriter(const Design& design, bool traced, bool two_phases)
      : binding_(design.binding),
        traced_(traced),
        two_phases_(two_phases),
        cells_(cells_in(design.netlist)),
        nets_(
            design,
            {.prefix = "bx_", .net_type = "logic", .clock = "bx_clk", .reset = "bx_in_reset", .enable = "bx_enabled"}) {
  }

  std::string write() {
    std::vector<std::string> ports{"input logic bx_tick"};
    for (const WrapperPort& port : port_list(binding_, traced_)) {
      ports.push_back(
          fmt::format("{} logic [{}:0] {}", port.is_input ? "input" : "output", port.bytes * 8 - 1, port.name));
    }
    // With one phase, both clock edges come in one eval(): each change of bx_tick raises the clock, which lowers
    // itself.
    std::string clock = two_phases_ ? "  wire bx_clk = bx_tick;\n"
                                    : "  logic bx_tock = 0;\n  wire bx_clk = bx_tick ^ bx_tock;\n"
                                      "  always @(posedge bx_clk) bx_tock <= bx_tick;\n";
    clock += fmt::format("  logic {0} = 0;\n  always @(posedge bx_clk) {0} <= 1;\n", powered_flag);
    if (!binding_.adapters.empty()) {
      clock += fmt::format(
          "  logic bx_in_reset = 1, bx_enabled = 1;\n  always @(posedge bx_clk) {{bx_in_reset, bx_enabled}} <= {{{}, "
          "{}}};\n",
          bit("bx_control", control::reset), bit("bx_control", control::enable));
    }
    const std::string inputs = register_inputs(), outputs = gather_outputs();
    const std::string traces = traced_ ? name_traces() : "";
    return fmt::format(
        "// verilator lint_off WIDTH\n// verilator coverage_off\n// verilator tracing_off\nmodule {} (\n  "
        "{}\n);\n{}{}{}{}// verilator tracing_on\n{}{}endmodule\n{}",
        wrapper_module, join(ports, ",\n  "), clock, nets_.declarations(), inputs, outputs, nets_.instance(), traces,
        adapter_modules(binding_, "$error message;"));
  }

 private:
  // Calls copy(bits of the design, bits of the harness's port) for as few pieces as possible.
  template <class Copy>
  void for_each_piece(const std::string& port, const std::vector<Bits>& lanes, Copy copy) {
    const int width = lanes.front().width();
    const std::size_t slot = slot_bytes(width) * 8;
    Bits packed;
    for (const Bits& lane : lanes) packed.append(lane);
    const std::vector<Bits> runs = slot == static_cast<std::size_t>(width) ? std::vector{packed} : lanes;
    for (std::size_t run = 0; run < runs.size(); ++run) {
      std::size_t low = run * slot;
      for (const Piece& piece : runs[run].pieces) {
        copy(nets_.expression(piece), part(port, low, piece.width));
        low += piece.width;
      }
    }
  }

  // The port that the field's lanes fill in their order, if several cells read each of them.
  [[nodiscard]] std::optional<Piece> broadcast_port(const Field& field) const {
    constexpr std::size_t fewest_readers = 4;
    if (two_phases_ || field.lanes.size() < 2 || cells_ < fewest_readers * field.lanes.size()) return std::nullopt;
    Bits packed;
    for (const Bits& lane : field.lanes) packed.append(lane);
    const Piece& piece = packed.pieces.front();
    const bool is_whole = packed.pieces.size() == 1 && piece.width == piece.element_bits && piece.index.empty();
    return is_whole && piece.width <= widest_expanded_bits ? std::optional(piece) : std::nullopt;
  }

  // With a register for each lane, no cell has to cut its own out of a wide word, and an array's model is a tenth
  // smaller. Gives their declarations, and adds their loading to `block`.
  std::string register_lanes(const Field& field, const Piece& port, std::string& block) {
    const int width = field.lanes.front().width();
    std::vector<std::string> names;
    for (std::size_t lane = field.lanes.size(); lane-- > 0;) {
      names.push_back(fmt::format("bx_lane{}_{}", lane, field.name));
      block +=
          fmt::format("    {} <= {};\n", names.back(), part(field_port(field), lane * slot_bytes(width) * 8, width));
    }
    return fmt::format("  logic [{0}:0] {1};\n  assign {2} = {{{1}}};\n", width - 1, join(names),
                       nets_.expression(port));
  }

  // An input that waits for its result stays as it is for most cycles. With many lanes, comparing it with a copy costs
  // far less than loading each. The block has a gated clock, since Verilator pays for an `if` even when it is not
  // taken.
  static std::string load_on_change(const Field& field, const std::string& loading) {
    return fmt::format(
        "  logic [{3}:0] bx_copy_{0};\n  wire bx_changes_{0} = bx_clk && (!{1} || {2} != bx_copy_{0});\n"
        "  always @(posedge bx_changes_{0}) begin\n    bx_copy_{0} <= {2};\n{4}  end\n",
        field.name, powered_flag, field_port(field), beat_bytes(field) * 8 - 1, loading);
  }

  std::string register_inputs() {
    constexpr std::size_t many_lanes = 64;
    std::string always, on_refresh, initial, registers;
    const auto drive = [&](const std::optional<Control>& signal, std::uint64_t mask) {
      if (!signal || !signal->driven) return;
      always += fmt::format("    {} <= {}{};\n", nets_.expression(signal->bit), signal->inverted ? "!" : "",
                            bit("bx_control", mask));
      initial += fmt::format("    {} = 1'b{:d};\n", nets_.expression(signal->bit), signal->inverted);
    };
    const auto load = [&](std::string& block, const std::string& port, const std::vector<Bits>& lanes) {
      for_each_piece(port, lanes, [&](const std::string& target, const std::string& source) {
        block += fmt::format("    {} <= {};\n", target, source);
      });
    };
    if (binding_.calm_link)
      always +=
          fmt::format("    {} <= !{};\n", nets_.expression(*binding_.calm_link), bit("bx_control", control::junk));
    if (binding_.bus && !binding_.bus->waits.empty()) {
      always += fmt::format("    {} <= ~{};\n", nets_.expression(binding_.bus->waits_link),
                            part("bx_control", std::countr_zero(control::bus_goes), bus_waits));
    }
    drive(binding_.reset, control::reset);
    drive(binding_.enable, control::enable);
    for (std::size_t i = 0; i < binding_.ties.size(); ++i) {
      load(on_refresh, tie_port(i), {binding_.ties[i].bits});
      for_each_piece(tie_port(i), {binding_.ties[i].bits}, [&](const std::string& target, const std::string& source) {
        initial += fmt::format("    {} = {};\n", target, source);
      });
    }
    for (std::size_t i = 0; i < binding_.inputs.size(); ++i) {
      const Channel& input = binding_.inputs[i];
      drive(input.valid, control::valid(i));
      drive(input.first, control::first(i));
      drive(input.last, control::last(i));
      for (const Field& field : input.fields) {
        std::string& block = moves(field) || field.longest_delay() > 0 ? always : on_refresh;
        if (const std::optional<Piece> port = broadcast_port(field)) {
          registers += register_lanes(field, *port, block);
        } else if (!two_phases_ && !input.overlap && moves(field) && field.lanes.size() >= many_lanes) {
          std::string loading;
          load(loading, field_port(field), field.lanes);
          registers += load_on_change(field, loading);
        } else {
          load(block, field_port(field), field.lanes);
        }
      }
    }
    for (std::size_t i = 0; i < binding_.outputs.size(); ++i) drive(binding_.outputs[i].ready, control::ready(i));
    return registers +
           fmt::format(
               "  initial begin\n{}  end\n  always @(posedge bx_clk) begin\n{}    if ({}) begin\n{}    end\n  end\n",
               initial, always, bit("bx_control", control::refresh), on_refresh);
  }

  std::string gather_outputs() {
    std::vector<std::string> bits(64, "1'b0");
    const auto watch = [&](std::uint64_t mask, const std::optional<Control>& signal) {
      bits[63 - std::countr_zero(mask)] = nets_.expression(signal);
    };
    for (std::size_t i = 0; i < binding_.inputs.size(); ++i) watch(status::input_ready(i), binding_.inputs[i].ready);
    std::string text;
    for (std::size_t i = 0; i < binding_.outputs.size(); ++i) {
      const Channel& output = binding_.outputs[i];
      watch(status::valid(i), output.valid);
      watch(status::ready(i), output.ready);
      watch(status::first(i), output.first);
      watch(status::last(i), output.last);
      for (const Field& field : output.fields) {
        // Nothing reads a result without its valid, so it is not copied then.
        text += fmt::format("  always @* if ({}) begin\n",
                            nets_.expression(field.longest_delay() > 0 ? std::nullopt : output.valid));
        for_each_piece(field_port(field), field.lanes, [&](const std::string& source, const std::string& target) {
          text += fmt::format("    {} = {};\n", target, source);
        });
        text += "  end\n";
      }
    }
    if (binding_.bus) text += fmt::format("  assign bx_bus = {};\n", nets_.expression(binding_.bus->status_link));
    return text + fmt::format("  assign bx_status = {{{}}};\n", join(bits));
  }

  std::string name_traces() {
    std::string text = "  wire clock = bx_clk;\n  wire mismatch = bx_mismatch[0];\n";
    const auto name = [&](const std::string& label, const std::optional<Control>& signal) {
      if (signal) text += fmt::format("  wire {} = {};\n", label, nets_.expression(signal));
    };
    name("reset", binding_.reset);
    name("enable", binding_.enable);
    for (const bool input : {true, false}) {
      const std::vector<Channel>& channels = input ? binding_.inputs : binding_.outputs;
      for (std::size_t i = 0; i < channels.size(); ++i) {
        name(control_name(input, i, "valid"), channels[i].valid);
        name(control_name(input, i, "ready"), channels[i].ready);
        name(control_name(input, i, "first"), channels[i].first);
        name(control_name(input, i, "last"), channels[i].last);
        for (const Field& field : channels[i].fields) {
          const int wider = as_expected(field).width;
          for (std::size_t lane = 0; lane < field.lanes.size(); ++lane) {
            const auto show = [&](const char* prefix, int width, const std::string& value) {
              // Escaped, since a user's name may be a keyword.
              text += fmt::format("  wire [{}:0] \\{}{} = {};\n", width - 1, prefix, lane_name(field, lane), value);
            };
            show("", field.width, nets_.expression(field.lanes[lane]));
            if (!input) show("expected_", wider, part(expected_port(field), lane * slot_bytes(wider) * 8, wider));
          }
        }
      }
    }
    return text;
  }

  const Binding& binding_;
  bool traced_, two_phases_;
  std::uint64_t cells_;
  PortNets nets_;
};

}  // namespace

std::size_t slot_bytes(int bits) {
  const auto bytes = static_cast<std::size_t>(bits + 7) / 8;
  return bytes <= 8 ? std::bit_ceil(bytes) : (bytes + 7) / 8 * 8;
}

std::string field_port(const Field& field) { return "bx_field_" + field.name; }
std::string expected_port(const Field& field) { return "bx_expected_" + field.name; }

bool moves(const Field& field) { return std::ranges::count(field.in_time, true) > 0; }

Field as_expected(Field field) {
  constexpr int widest_in_decimal = 64;  // That GTKWave shows.
  if (field.result != Result::saturated && (field.result != Result::out || field.may_not_fit) &&
      field.width < widest_in_decimal) {
    field.width = widest_in_decimal;
    field.is_signed = true;
  }
  return field;
}

std::vector<WrapperPort> port_list(const Binding& binding, bool traced) {
  std::vector<WrapperPort> ports{{"bx_control", 8}, {"bx_status", 8, false}};
  if (binding.bus) ports.push_back({"bx_bus", sizeof(BusStatus), false});
  for (std::size_t i = 0; i < binding.ties.size(); ++i)
    ports.push_back({tie_port(i), slot_bytes(binding.ties[i].bits.width())});
  const auto add = [&](const std::vector<Channel>& channels, bool is_input) {
    for (const Channel& channel : channels) {
      for (const Field& field : channel.fields) ports.push_back({field_port(field), beat_bytes(field), is_input});
    }
  };
  add(binding.inputs, true);
  add(binding.outputs, false);
  if (traced) {
    for (const Channel& output : binding.outputs) {
      for (const Field& field : output.fields) ports.push_back({expected_port(field), beat_bytes(as_expected(field))});
    }
    ports.push_back({"bx_mismatch", 1});
  }
  return ports;
}

std::string lane_name(const Field& field, std::size_t lane) {
  std::string suffix;
  for (auto axis = field.lane_axes.rbegin(); axis != field.lane_axes.rend(); lane /= axis->count, ++axis) {
    const std::size_t position = lane % axis->count;
    suffix.insert(0, fmt::format("_{}{}", axis_names[static_cast<int>(axis->axis)],
                                 axis->reversed ? axis->count - 1 - position : position));
  }
  return field.label() + (field.lanes.size() > 1 ? suffix : "");
}

std::string control_name(bool input, std::size_t channel, std::string_view role) {
  return fmt::format("{}{}_{}", input ? "in" : "out", channel == 0 ? "" : std::to_string(channel + 1), role);
}

std::string wrapper_source(const Design& design, bool traced, bool two_phases) {
  return WrapperWriter(design, traced, two_phases).write();
}

}  // namespace bitexact
