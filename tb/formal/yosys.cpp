#include "tb/formal/yosys.hpp"

#include <charconv>
#include <map>
#include <sstream>

#include "tb/dut/verilator.hpp"
#include "tb/formal/lowering.hpp"

namespace bitexact::formal {
namespace {

constexpr std::string_view source_name = "design.sv";

// No step may choose a value for an x, since a proof must hold for both.
constexpr const char* flatten_script = R"(
hierarchy -check -top bitexact_flat
proc
setattr -mod -unset keep_hierarchy
setattr -unset keep_hierarchy
setattr -unset src t:* t:$* %d t:$paramod*
flatten
delete t:$assert t:$assume t:$cover t:$check t:$print t:$scopeinfo
opt_clean
memory_collect
memory_map
async2sync t:* t:$*latch* %d
dffunmap
opt_expr -keepdc
opt_clean
pmuxtree
techmap t:$div t:$mod t:$divfloor t:$modfloor t:$pow t:$bmux t:$demux t:$bwmux
opt_merge -keepdc
opt_clean
write_rtlil flat.il
)";

template <class Visit>
void for_each_piece(Binding& binding, Visit visit) {
  const auto control = [&](std::optional<Control>& signal) {
    if (signal) visit(signal->bit);
  };
  control(binding.clock), control(binding.reset), control(binding.enable);
  for (Tie& tie : binding.ties) std::ranges::for_each(tie.bits.pieces, visit);
  for (auto* channels : {&binding.inputs, &binding.outputs}) {
    for (Channel& channel : *channels) {
      control(channel.valid), control(channel.ready), control(channel.first), control(channel.last);
      for (Field& field : channel.fields) {
        for (Bits& lane : field.lanes) std::ranges::for_each(lane.pieces, visit);
      }
    }
  }
}

// The module around the design. It has a port for each signal, or element of an array, that the binding names.
class FlatWrapper {
 public:
  FlatWrapper(const Design& design, Binding& binding) : design_(design) {
    for_each_piece(binding, [&](Piece& piece) {
      const auto [entry, is_new] = numbers_.try_emplace(piece.signal + piece.index, elements_.size());
      if (is_new) elements_.push_back(piece);
      piece.signal = fmt::format("bx_flat{}", entry->second);
      piece.index.clear();
      if (piece.direction != Direction::input) piece.direction = Direction::output;
    });
  }

  // Yosys's own reader has no paths into an instance, but joins a wire of such a name when it flattens.
  [[nodiscard]] std::string text(bool has_paths) const {
    std::vector<std::string> ports, parameters, connections;
    std::map<std::string, std::string> nets;
    std::string body;
    for (const Signal& port : design_.netlist.top_module().signals) {
      const DataType* type = &design_.netlist.type_of(port);
      if (port.direction == Direction::internal || type->kind == DataType::Kind::unsupported) continue;
      std::string dimensions;
      for (; type->kind == DataType::Kind::unpacked_array; type = &design_.netlist.types[type->element])
        dimensions += fmt::format("[{}:{}]", type->left, type->right);
      const std::string& net = nets[port.name] = fmt::format("bx_net{}", connections.size());
      body += fmt::format("  wire {}[{}:0] {}{};\n", type->is_signed ? "signed " : "", type->bits - 1, net, dimensions);
      connections.push_back(fmt::format(".\\{} ({})", port.name, net));
    }
    for (const Piece& piece : elements_) {
      const std::string port = fmt::format("bx_flat{}", ports.size());
      const bool is_input = piece.direction == Direction::input, inside = piece.direction == Direction::internal;
      ports.push_back(fmt::format("{} wire [{}:0] {}", is_input ? "input" : "output", piece.element_bits - 1, port));
      std::string element = (inside ? "bx_design." + piece.signal : nets.at(piece.signal)) + piece.index;
      if (inside && !has_paths) {
        element = fmt::format("\\{} ", element);
        body += fmt::format("  (* hierconn *) wire [{}:0] {};\n", piece.element_bits - 1, element);
      }
      body += fmt::format("  assign {} = {};\n", is_input ? element : port, is_input ? port : element);
    }
    for (const ParameterValue& parameter : design_.sources.parameters)
      parameters.push_back(fmt::format(".{}({})", parameter.name, parameter.literal));
    return fmt::format("module {} ({});\n{}  {} {} bx_design ({});\nendmodule\n", flat_module, join(ports), body,
                       design_.netlist.top, parameters.empty() ? "" : "#(" + join(parameters) + ")", join(connections));
  }

 private:
  const Design& design_;
  std::map<std::string, std::size_t> numbers_;
  std::vector<Piece> elements_;
};

Finished run_yosys(const fs::path& folder, const std::string& script) {
  write_file(folder / "script.ys", script);
  return run_command({{need_program("yosys"), "-q", "-s", "script.ys"}, folder});
}

std::string first_error(const Finished& run) {
  for (const std::string& line : split(run.output, "\n")) {
    if (line.find("ERROR:") != std::string::npos || line.find("error:") != std::string::npos) return line;
  }
  return fmt::format("it ended with status {}", run.status);
}

}  // namespace

FlatDesign::FlatDesign(const Design& design) : binding(design.binding) {
  const std::vector<std::string> version = split(run_command({{need_program("yosys"), "-V"}}).output);
  reader = version.size() > 1 ? "Yosys " + version[1] : "Yosys";
  const FlatWrapper wrapper(design, binding);
  write_file(folder() / source_name, preprocessed(design));

  write_file(folder() / "flat.sv", wrapper.text(false));
  std::string error = read("read_verilog -sv -defer design.sv flat.sv");
  if (error.empty()) return;
  write_file(folder() / "flat.sv", wrapper.text(true));
  const bool has_slang = run_command({{"yosys", "-p", "help"}}).output.find("read_slang") != std::string::npos;
  if (has_slang) {
    const std::string second =
        read("read_slang --ignore-assertions --ignore-timing --top bitexact_flat design.sv flat.sv");
    // Where slang gives up inside itself, the first reader's message at least has the line.
    if (second.empty() || place_of(second).line > 0 || place_of(error).line == 0) error = second;
  } else if (const auto lowered_error = read_lowered()) {
    error = *lowered_error;
    reader += " (through Verilator)";
  }
  if (error.empty()) return;
  const std::size_t cause = std::min(error.find("ERROR: "), error.find("error: "));
  throw Unsupported(place_of(error),
                    fmt::format("{} cannot read '{}': {}", reader, design.netlist.top,
                                cause == std::string::npos ? error : error.substr(cause + 7)),
                    has_slang ? "`prove` and `mutate` need RTL that Yosys can synthesize; `check` does not"
                              : "a Yosys that has read_slang, such as conda-forge's, reads more of SystemVerilog");
}

std::optional<std::string> FlatDesign::read_lowered() {
  const Sources sources{.folder = folder(), .files = {folder() / source_name, folder() / "flat.sv"}};
  if (run_verilator(sources, folder(), {"--xml-only", "--no-assert", "--top-module", flat_module}).status != 0)
    return std::nullopt;
  const Lowered lowered = lower(folder() / "Vmodel.xml", source_name);
  std::vector<Place> places;
  for (const int line : lowered.lines) places.push_back(place_of(fmt::format("{}:{}", source_name, line)));
  lines_ = places;
  if (!lowered.obstacle.empty())
    return fmt::format("{}:{}: error: it has {}", source_name, lines_.size(), lowered.obstacle);
  write_file(folder() / source_name, lowered.text);
  return read("read_verilog -sv design.sv");
}

// Verilator finds the includes and expands the macros, so Yosys sees the same files as a simulation does.
std::string FlatDesign::preprocessed(const Design& design) {
  Sources sources = design.sources;
  std::erase_if(sources.files, [](const fs::path& file) { return file.extension() == ".vlt"; });
  sources.files.insert(sources.files.end(), sources.library_files.begin(), sources.library_files.end());
  sources.library_files.clear();
  write_file(folder() / "macros.sv",
             "`undef VERILATOR\n`undef verilator\n`ifndef SYNTHESIS\n`define SYNTHESIS\n`endif\n");
  sources.files.insert(sources.files.begin(), folder() / "macros.sv");
  const Finished run = run_command(
      verilator_command(sources, folder(), {"-E", "--pp-comments", "-Wno-lint", "-Wno-style", "-Wno-REDEFMACRO"}));
  if (run.status != 0) expect_success(run_verilator(sources, folder(), {"-E", "-P"}), sources);

  std::string text;
  Place place;
  std::istringstream stream(run.output);
  for (std::string line; std::getline(stream, line);) {
    const std::size_t open = line.find('"'), close = line.rfind('"');
    if (line.starts_with("`line ") && open < close) {
      place = {shown(sources.folder / unaliased(sources, line.substr(open + 1, close - open - 1))),
               std::stoi(line.substr(6))};
      continue;
    }
    text += (trim(line).starts_with('`') ? "" : line) + "\n";  // `timescale and the like.
    lines_.push_back(place);
    ++place.line;
  }
  return text;
}

std::string FlatDesign::read(const std::string& command) const {
  const Finished run = run_yosys(folder(), command + flatten_script);
  if (run.status != 0) return first_error(run);
  // This is how a name that Yosys does not understand, such as an imported one, would become a wire without a driver.
  for (const std::string& line : split(run.output, "\n")) {
    if (line.find("is implicitly declared") != std::string::npos) return line;
  }
  return {};
}

void FlatDesign::run(const std::string& script) const {
  const Finished run = run_yosys(folder(), "read_rtlil flat.il\n" + script);
  if (run.status != 0) throw Unsupported(fmt::format("{} failed: {}", reader, first_error(run)));
}

Place FlatDesign::place_of(const std::string& src) const {
  const std::string prefix = fmt::format("{}:", source_name);
  for (std::size_t at = src.rfind(prefix); at != std::string::npos; at = at == 0 ? at - 1 : src.rfind(prefix, at - 1)) {
    std::size_t line = 0;
    std::from_chars(src.data() + at + prefix.size(), src.data() + src.size(), line);
    if (line > 0 && line <= lines_.size()) return lines_[line - 1];
  }
  return {};
}

}  // namespace bitexact::formal
