#include "tb/formal/yosys.hpp"

#include <charconv>
#include <map>
#include <sstream>

#include "tb/dut/design_instance.hpp"
#include "tb/dut/synthesized.hpp"
#include "tb/dut/verilator.hpp"
#include "tb/formal/respell.hpp"
#include "tb/formal/yosys_program.hpp"

namespace bitexact::formal {
namespace {

constexpr std::string_view source_name = "design.sv";

// Arrays are read as vectors, for which an index out of range gives x. WebAssembly has no threads.
constexpr const char* read_command =
    "read_slang --threads 1 --compat vcs --no-proc --no-implicit-memories --ignore-assertions --ignore-timing "
    "--unroll-limit {} --top bitexact_flat design.sv flat.sv";
// A loop whose end depends on data is unrolled up to the limit, so the high one is tried second, and not for long.
constexpr int usual_unroll_limit = 4000, high_unroll_limit = 300000;
constexpr double seconds_to_unroll = 120;

// No step may choose a value for an x, since a proof must hold for both. That rules out `opt`, `pmuxtree`, `proc_rom`,
// `memory_map` and the `techmap` of a division. Even `opt_clean` would hide that a net has two drivers.
constexpr const char* flatten_script = R"(
proc_clean
proc_rmdead
proc_prune
proc_mux
proc_clean
hierarchy -check -top bitexact_flat
setattr -mod -unset keep_hierarchy
setattr -unset keep_hierarchy
flatten
bmuxmap
demuxmap
delete t:$scopeinfo
async2sync t:* t:$*latch* %d
dffunmap
write_rtlil flat.il
)";

template <class Visit>
void for_each_piece(Binding& binding, Visit visit) {
  const auto control = [&](std::optional<Control>& signal) {
    if (signal) visit(signal->bit);
  };
  control(binding.clock);
  control(binding.reset);
  control(binding.enable);
  for (Tie& tie : binding.ties) std::ranges::for_each(tie.bits.pieces, visit);
  for (Adapter& adapter : binding.adapters) {
    for (AdapterPort& port : adapter.ports) std::ranges::for_each(port.bits.pieces, visit);
  }
  for (auto* channels : {&binding.inputs, &binding.outputs}) {
    for (Channel& channel : *channels) {
      control(channel.valid);
      control(channel.ready);
      control(channel.first);
      control(channel.last);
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
      if (std::ranges::count(binding.links, piece.signal, &Link::name) > 0) return;
      const auto [entry, is_new] = numbers_.try_emplace(piece.signal + piece.index, elements_.size());
      if (is_new) elements_.push_back(piece);
      piece.signal = fmt::format("bx_flat{}", entry->second);
      piece.index.clear();
      if (piece.direction != Direction::input) piece.direction = Direction::output;
    });
  }

  [[nodiscard]] std::string text() const {
    const auto net_name = [](const Signal&, std::size_t number) { return fmt::format("bx_net{}", number); };
    const DesignInstance instance(design_, {.name = "bx_design", .net_type = "wire", .net_name = net_name});
    std::vector<std::string> ports;
    std::string body = instance.declarations;
    for (const Piece& piece : elements_) {
      const std::string port = fmt::format("bx_flat{}", ports.size());
      const bool is_input = piece.direction == Direction::input, inside = piece.direction == Direction::internal;
      ports.push_back(fmt::format("{} wire [{}:0] {}", is_input ? "input" : "output", piece.element_bits - 1, port));
      const std::string element = (inside ? "bx_design." + piece.signal : instance.nets.at(piece.signal)) + piece.index;
      body += fmt::format("  assign {} = {};\n", is_input ? element : port, is_input ? port : element);
    }
    return fmt::format("module {} ({});\n{}{}endmodule\n", flat_module, join(ports), body, instance.text);
  }

 private:
  const Design& design_;
  std::map<std::string, std::size_t> numbers_;
  std::vector<Piece> elements_;
};

constexpr const char* needs_synthesis =
    "`prove` and `mutate` read what is synthesized, with SYNTHESIS defined and VERILATOR not; `check` needs less";

struct Message {
  std::string place, text;
};

// The first that has a place, since "ERROR: elaboration failed" may come before the reason.
Message first_error(const Finished& run) {
  std::vector<Message> errors;
  for (const std::string& line : split(run.output, "\n")) {
    // This comes with an error that names only the front end's own source.
    if (line.starts_with("Source line "))
      errors.push_back({.place = line, .text = "it cannot synthesize what is in this line"});
    constexpr std::string_view mark = "error: ";
    const std::size_t at = lower_case(line).find(mark);
    const bool has_place = line.starts_with(source_name) || line.starts_with("flat.sv");
    if (at == 0 || (at != std::string::npos && has_place))
      errors.push_back({.place = line.substr(0, at), .text = line.substr(at + mark.size())});
  }
  if (errors.empty() && run.output.find("call stack exhausted") != std::string::npos)
    return {.text = "its logic is nested too deeply, as when a loop ends on a test of its data"};
  if (errors.empty()) return {.text = fmt::format("it ended with status {}", run.status)};
  const auto placed = std::ranges::find_if(errors, [](const Message& one) { return !one.place.empty(); });
  return placed == errors.end() ? errors.front() : *placed;
}

// Copies the files that $readmemh did not find to where Yosys looked. False if there was nothing to copy.
bool supply_memory_files(const Finished& run, const Sources& sources, const fs::path& folder) {
  bool copied = false;
  const std::string mark = fmt::format("failed to open file '{}", memory_file_prefix);
  for (const std::string& line : split(run.output, "\n")) {
    if (line.find(mark) == std::string::npos) continue;
    const std::size_t start = line.find(mark) + mark.size();
    const std::string name = line.substr(start, line.rfind('\'') - start);
    const fs::path asked = std::string(memory_file_prefix) + name, original = sources.folder / name;
    if (*asked.lexically_normal().begin() != *asked.begin() || !fs::is_regular_file(original)) continue;
    make_folder(folder / memory_file_prefix);
    make_folder((folder / asked).parent_path());
    copied |= fs::copy_file(original, folder / asked, fs::copy_options::skip_existing);
  }
  return copied;
}

}  // namespace

FlatDesign::FlatDesign(const Design& design) : binding(design.binding), reader(yosys().name) {
  write_file(folder() / "flat.sv", FlatWrapper(design, binding).text());
  write_source(design);
  const Finished run = read(design.sources);
  if (run.status != 0) {
    const Message error = first_error(run);
    throw Unsupported(place_of(error.place),
                      fmt::format("{} cannot read '{}': {}", reader, design.netlist.top,
                                  replace_all(error.text, memory_file_prefix, "")),
                      design.sources.c_files.empty() ? needs_synthesis : dpi_is_not_proved);
  }
}

Finished FlatDesign::read(const Sources& sources) const {
  const auto attempt = [&](int unroll_limit, double seconds) {
    const std::string script = fmt::format(read_command, unroll_limit) + flatten_script;
    Finished run = yosys().run(folder(), script, seconds);
    while (run.status != 0 && supply_memory_files(run, sources, folder())) run = yosys().run(folder(), script, seconds);
    return run;
  };
  const Finished usual = attempt(usual_unroll_limit, 0);
  if (usual.status == 0 || first_error(usual).text.find("unroll limit") == std::string::npos) return usual;
  const Finished longer = attempt(high_unroll_limit, seconds_to_unroll);
  return longer.status == 0 ? longer : usual;
}

// Verilator finds the includes and expands the macros, so Yosys sees the same text as `check` takes for synthesis.
void FlatDesign::write_source(const Design& design) {
  const Sources& sources = design.sources;
  SourceText source(save_synthesized_text(design, folder() / "synthesized.sv"), {}, true);
  respell(source);
  std::ignore = source.save(folder() / "respelled.sv");

  std::string text;
  Place place;
  std::istringstream stream(read_file(folder() / "respelled.sv"));
  for (std::string line; std::getline(stream, line);) {
    const std::size_t open = line.find('"'), close = line.rfind('"');
    if (line.starts_with("`line ") && open < close) {
      const std::string file = line.substr(open + 1, close - open - 1);
      place = {.file = shown(sources.folder / unaliased(sources, file)), .line = std::stoi(line.substr(6))};
      continue;
    }
    text += (trim(line).starts_with('`') ? "" : line) + "\n";  // `timescale and the like.
    lines_.push_back(place);
    ++place.line;
  }
  write_file(folder() / source_name, text);
}

void FlatDesign::run(const std::string& script) const {
  const Finished run = yosys().run(folder(), "read_rtlil flat.il\n" + script);
  if (run.status != 0) throw Unsupported(fmt::format("{} failed: {}", reader, first_error(run).text));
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
