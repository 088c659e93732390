#include "tb/export/bench_top.hpp"

#include "tb/dut/port_nets.hpp"
#include "tb/dut/wrapper.hpp"
#include "tb/sim/bench.hpp"

namespace bitexact {
namespace {

using Words = std::vector<std::string>;

std::string mask_of(std::uint32_t bits) { return fmt::format("32'h{:x}", bits); }

// A user's text, as it may stand in a string or a comment.
std::string harmless(std::string text) {
  std::ranges::replace_if(
      text,
      [](char letter) { return letter < ' ' || letter > '~' || letter == '"' || letter == '\\' || letter == '`'; },
      '?');
  return text;
}

std::string instance(std::string_view module, const std::string& name, const Words& parameter_lines,
                     const Words& ports) {
  return fmt::format("  {} #(\n    {}\n  ) {} ({});\n", module, join(parameter_lines, ",\n    "), name, join(ports));
}

std::string task(std::string_view name, const std::string& statements) {
  return fmt::format("\n  task {};\n    begin\n{}    end\n  endtask\n", name, statements);
}

std::string shape_of(const Field& field) {
  const std::string shape = fmt::format(".LANES({}), .WIDTH({})", field.lanes.size(), field.width);
  return field.longest_delay() == 0 ? shape : fmt::format("{}, .DELAY({}), .SKEW({})", shape, field.delay, field.skew);
}

std::string channel_name(bool input, std::size_t index) {
  const std::string name = control_name(input, index, "");
  return "u_" + name.substr(0, name.size() - 1);
}

class TopWriter {
 public:
  TopWriter(const Design& design, const Vectors& vectors)
      : design_(design),
        binding_(design.binding),
        vectors_(vectors),
        nets_(design, {.prefix = "dut_",
                       .net_type = "wire",
                       .clock = "bench_clock",
                       .reset = "bench_reset",
                       .enable = "bench_enable"}) {}

  std::string write() {
    add_run();
    for (std::size_t i = 0; i < binding_.inputs.size(); ++i) add_input(i);
    for (std::size_t i = 0; i < binding_.outputs.size(); ++i) add_output(i);
    std::string text = fmt::format(
        "// Drives {} through {} and compares {} with the reference. Written by `bitexact export`.\n"
        "// Compile what files.f lists, and run `bench` in this folder. Its last line is PASS or FAIL.\n"
        "`timescale 1ns / 1ps\n\nmodule bench;\n"
        "  parameter PERIOD = 100;  // Of the clock, in ns.\n\n"
        "  wire bench_clock, bench_reset, bench_enable;\n",
        design_.netlist.top, counted(vectors_.cases, "case"), counted(vectors_.values, "value"));
    text += nets_.declarations() + "\n" + nets_.instance() + body_;
    text += "\n  // u_run calls these: before a pass, at the start of each cycle, and at the end of each enabled one.";
    text += task("rewind", rewind_) + task("drive", drive_) + task("watch_inputs", watch_inputs_) +
            task("watch_outputs", watch_outputs_);
    // `final` is SystemVerilog, which a design in plain Verilog should not force on its simulator.
    if (std::ranges::any_of(design_.sources.files, [](const fs::path& file) { return file.extension() == ".sv"; }))
      text += "\n  final if (u_run.ended !== 1) $display(\"The simulation was ended before its last case.\\nFAIL\");\n";
    return text + "endmodule\n" + adapter_modules(binding_, "$display message; bench.u_run.fail;");
  }

 private:
  void assign(const std::optional<Control>& signal, const std::string& value) {
    if (signal && signal->driven)
      body_ += fmt::format("  assign {} = {}{};\n", nets_.expression(signal->bit), signal->inverted ? "!" : "", value);
  }

  std::string lanes_of(const Field& field) {
    Bits all;
    for (const Bits& lane : field.lanes) all.append(lane);
    return nets_.expression(all);
  }

  void add_file(const std::string& name, const HexFile& file) {
    body_ += fmt::format("  bench_file #(.WIDTH({}), {}) {} ();\n", file.width(), file.parameters(), name);
  }

  void add_run() {
    const std::uint32_t possible = possible_stalls(binding_);
    std::uint32_t awaited = possible & stall::bus_holds;
    for (std::size_t i = 0; i < binding_.outputs.size(); ++i)
      awaited |= binding_.outputs[i].waits_for_ready ? outputs_sharing_ready(binding_, i) : 0;
    const bool configured = std::ranges::any_of(binding_.inputs, &Channel::configuration);
    body_ +=
        "\n" + instance("bench_run", "u_run",
                        {fmt::format(".PERIOD(PERIOD), .SEGMENTS({}), .LONGEST_RUN({}), .VALUES(64'd{})",
                                     vectors_.segments.lines(), vectors_.longest_run, vectors_.values),
                         fmt::format(".HAS_RESET({:d}), .RESET_CYCLES({}), .IDLE_AFTER_RESET({:d})",
                                     binding_.reset.has_value(), binding_.reset_cycles, !vectors_.valid_follows_reset),
                         fmt::format(".SETTLE_CYCLES({}), .FREE_RUNNING({:d}), .PATIENCE({})",
                                     configured ? settle_cycles : 0, binding_.free_running(), patience_for(design_)),
                         fmt::format(".INPUTS({}), .OUTPUTS({}), .AWAITED({}), .QUIET_IDLE({:d})",
                                     mask_of(possible & stall::inputs), mask_of(stall::outputs), mask_of(awaited),
                                     vectors_.quiet_idle)},
                        {".clock(bench_clock)", ".reset(bench_reset)", ".enable(bench_enable)"});
    add_file("u_segments", vectors_.segments);
    add_file("u_stalls", vectors_.stalls);
    add_file("u_pauses", vectors_.pauses);
    add_file("u_configurations", vectors_.configurations);
    if (binding_.calm_link) body_ += fmt::format("  assign {} = 1'b0;\n", nets_.expression(*binding_.calm_link));
    if ((possible & stall::bus) != 0) {
      body_ += fmt::format("  assign {} = u_run.stalls[{}+:{}];\n", nets_.expression(binding_.bus->waits_link),
                           std::countr_zero(stall::bus), bus_waits);
    }
    assign(binding_.reset, "bench_reset");
    assign(binding_.enable, "bench_enable");
    for (const Tie& tie : binding_.ties)
      body_ +=
          fmt::format("  assign {} = {};\n", nets_.expression(tie.bits), sized_literal(tie.bits.width(), tie.value));
  }

  void add_input(std::size_t index) {
    const Channel& input = binding_.inputs[index];
    const std::string name = channel_name(true, index);
    body_ += fmt::format("\n  // {}{}\n", harmless(input.name), input.configuration ? ", which is configuration" : "");
    if (!input.configuration) add_input_handshake(index);
    const std::string call =
        input.configuration ? "configure" : fmt::format("drive({0}.shows, {0}.case_line, {0}.beat_line)", name);
    for (std::size_t f = 0; f < input.fields.size(); ++f) {
      const Field& field = input.fields[f];
      const InputFieldVectors& vectors = vectors_.inputs[index].fields[f];
      Words parameters{fmt::format("{}, .PER_BEAT({:d})", shape_of(field), moves(field)), vectors.beats.parameters()};
      if (vectors.zeros) parameters.push_back(vectors.zeros->parameters("IDLE_"));
      const std::string lanes = field.name + "_lanes";
      body_ += fmt::format("  wire [{}:0] {};\n", vectors.beats.width() - 1, lanes);
      body_ += instance("bench_input_field", "u_" + field.name + "_field", parameters, {".lanes(" + lanes + ")"});
      body_ += fmt::format("  assign {} = {};\n", lanes_of(field), lanes);
      drive_ += fmt::format("      u_{}_field.{};\n", field.name, call);
    }
  }

  void add_input_handshake(std::size_t index) {
    const Channel& input = binding_.inputs[index];
    const std::string name = channel_name(true, index);
    const auto wire = [&](const char* role) { return control_name(true, index, role); };
    body_ += fmt::format("  wire {}, {}, {};\n", wire("valid"), wire("first"), wire("last"));
    body_ += instance("bench_input", name,
                      {fmt::format(".NAME(\"{}\"), .STALL({}), .HAS_VALID({:d}), .HAS_MARKS({:d}), .OVERLAP({:d})",
                                   harmless(input.name), mask_of(stall::valid(index)), input.valid.has_value(),
                                   input.first || input.last, input.overlap),
                       fmt::format(".INTERVAL({}), .GAP({}), .STALLS({:d}), .RESTS({})", input.pacing.interval,
                                   input.pacing.gap, input.pacing.stalls, static_cast<int>(input.pacing.idle)),
                       vectors_.inputs[index].starts.parameters()},
                      {".valid(" + wire("valid") + ")", ".first(" + wire("first") + ")", ".last(" + wire("last") + ")",
                       ".ready(" + nets_.expression(input.ready) + ")"});
    assign(input.valid, wire("valid"));
    assign(input.first, wire("first"));
    assign(input.last, wire("last"));
    rewind_ += fmt::format("      {}.rewind;\n", name);
    drive_ += fmt::format("      {}.drive({});\n", name,
                          input.after ? "1, " + channel_name(true, *input.after) + ".next_case" : "0, 0");
    watch_inputs_ += fmt::format("      {}.watch;\n", name);
  }

  void add_output(std::size_t index) {
    const Channel& output = binding_.outputs[index];
    body_ += fmt::format("\n  // {}\n", harmless(output.name));
    if (!output.valid && !output.latency) return assign(output.ready, "1'b1");  // as_gates() left nothing to watch.
    const std::string name = channel_name(false, index);
    const std::string accept = control_name(false, index, "accept");
    const std::size_t beats = beats_per_case(design_.contract, output, 1);
    int longest_delay = 0;
    for (const Field& field : output.fields) longest_delay = std::max(longest_delay, field.longest_delay());
    body_ += fmt::format("  wire {};\n", accept);
    body_ +=
        instance("bench_output", name,
                 {fmt::format(".NAME(\"{}\"), .STALL({}), .SHARING({}), .DRIVES_READY({:d})", harmless(output.name),
                              mask_of(stall::ready(index)), mask_of(outputs_sharing_ready(binding_, index)),
                              output.ready && output.ready->driven),
                  fmt::format(".HAS_FIRST({:d}), .HAS_LAST({:d}), .BEATS({}), .LATENCY({}), .LONGEST({})",
                              output.first.has_value(), output.last.has_value(), beats, output.latency.value_or(-1),
                              longest_delay)},
                 {".accept(" + accept + ")", ".valid(" + nets_.expression(output.valid) + ")",
                  ".ready(" + nets_.expression(output.ready) + ")", ".first(" + nets_.expression(output.first) + ")",
                  ".last(" + nets_.expression(output.last) + ")"});
    assign(output.ready, accept);
    rewind_ += fmt::format("      {}.rewind;\n", name);
    drive_ += fmt::format("      {}.drive;\n", name);
    watch_outputs_ += fmt::format("      {}.watch;\n", name);
    for (std::size_t f = 0; f < output.fields.size(); ++f) {
      add_output_field(output.fields[f], vectors_.outputs[index][f], beats);
      rewind_ += fmt::format("      u_{}_field.rewind;\n", output.fields[f].name);
      watch_outputs_ += fmt::format("      u_{0}_field.watch({1}.line, {1}.waited);\n", output.fields[f].name, name);
    }
  }

  void add_output_field(const Field& field, const OutputFieldVectors& vectors, std::size_t beats) {
    Words parameters{fmt::format(".NAME(\"{}\"), {}, .SIGNED({:d}), .BEATS({})", field.name, shape_of(field),
                                 field.is_signed, beats),
                     vectors.beats.parameters()};
    std::string unused;
    for (const int position : vectors.positions) unused += position < 0 ? '1' : '0';
    std::ranges::reverse(unused);
    if (unused.find('1') != std::string::npos)
      parameters.push_back(fmt::format(".UNUSED({}'b{})", unused.size(), unused));
    body_ +=
        instance("bench_output_field", "u_" + field.name + "_field", parameters, {".lanes(" + lanes_of(field) + ")"});
  }

  const Design& design_;
  const Binding& binding_;
  const Vectors& vectors_;
  PortNets nets_;
  std::string body_;
  std::string rewind_, drive_, watch_inputs_, watch_outputs_;  // The statements of each task.
};

bool is_internal(const std::optional<Control>& signal) {
  return signal && signal->bit.direction == Direction::internal;
}

bool has_internal_lane(const Field& field) {
  return std::ranges::any_of(field.lanes, [](const Bits& lane) { return lane.direction() == Direction::internal; });
}

}  // namespace

std::string_view bench_parts() {
  return
#include "bench_parts.inc"
      ;
}

std::string bench_top(const Design& design, const Vectors& vectors) { return TopWriter(design, vectors).write(); }

Design as_gates(Design design) {
  design.sources.parameters.clear();
  for (Channel& output : design.binding.outputs) {
    if (is_internal(output.first)) output.first.reset();
    if (is_internal(output.last)) output.last.reset();
    std::erase_if(output.fields, has_internal_lane);
    if (!is_internal(output.valid) && !is_internal(output.ready)) continue;
    output.valid.reset();
    output.fields.clear();
  }
  if (std::ranges::all_of(design.binding.outputs, [](const Channel& output) { return output.fields.empty(); })) {
    throw InputError({design.path}, "every result is read inside the design, and a netlist has only its ports",
                     "bind a result to a port, or export without --gates");
  }
  return design;
}

}  // namespace bitexact
