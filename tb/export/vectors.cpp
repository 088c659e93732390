#include "tb/export/vectors.hpp"

#include "tb/check/reference.hpp"
#include "tb/dut/wrapper.hpp"
#include "tb/support/files.hpp"

namespace bitexact {
namespace {

constexpr std::size_t most_bytes = 512 * mebibyte;

// The digit before the lanes of an expected beat, as bench/output.sv reads it. Otherwise it is 0.
constexpr int flag_too_wide = 1;
constexpr int flag_not_compared = 2;

// Lane 0 is the lowest, and so the last of a line.
void add_beat(HexFile& file, const Field& field, const unsigned char* beat) {
  std::vector<Wide> lanes;
  for (std::size_t lane = field.lanes.size(); lane-- > 0;) lanes.push_back(carried_value(field, beat, lane));
  file.add_line(lanes);
}

// With `flag`, a digit goes before the lanes.
HexFile field_file(const Field& field, const std::string& suffix, std::string_view line, bool flag = false) {
  std::vector<int> widths(field.lanes.size(), field.width);
  if (flag) widths.insert(widths.begin(), 4);
  return {field.label() + suffix + ".hex",
          fmt::format("{}, {}: {} of {} bits, lane 0 last.", field.name, line, counted(field.lanes.size(), "lane"),
                      field.width),
          widths};
}

// Gives the number of values that will be compared.
std::uint64_t add_expected(OutputFieldVectors& vectors, const Field& field, const Column& expected,
                           std::size_t per_case, const std::vector<bool>& unsettled) {
  const Range held = Format{field.width, field.is_signed}.range();
  const std::size_t lanes = field.lanes.size();
  std::uint64_t count = 0;
  for (std::size_t first = 0; first < expected.size(); first += per_case) {
    for (std::size_t beat = 0; beat < vectors.positions.size(); beat += lanes) {
      std::vector<Wide> columns(1 + lanes);
      const bool is_compared = unsettled.empty() || !unsettled[first / per_case];
      if (!is_compared) columns.front() = flag_not_compared;
      for (std::size_t lane = 0; lane < lanes && is_compared; ++lane) {
        const int position = vectors.positions[beat + lane];
        if (position < 0) continue;
        columns[lanes - lane] = field.carried(expected[first + position]);
        if (!held.contains(columns[lanes - lane])) columns.front() = flag_too_wide;
        ++count;
      }
      vectors.beats.add_line(columns);
    }
  }
  return count;
}

}  // namespace

Vectors::Vectors(const Design& design)
    : segments("segments.hex",
               "first_case, cases, laps, first_stall, stall_count, first_pause, pause_count, waits_for_valid, "
               "reset_after, resets_first, repeats_stalls, idles_long",
               {32, 32, 32, 32, 32, 32, 32, 32, 32, 4, 4, 4}),
      stalls("stalls.hex", "What is withheld in a cycle: bit 0 is the enable, and STALL in bench.sv names the others.",
             {32}),
      pauses("pauses.hex",
             "signals, cases, beats, cycles: withheld from that beat on, until nothing has moved for so long",
             {32, 32, 32, 32}),
      configurations("configurations.hex", "For each case, a number that changes with the configuration.", {32}),
      design_(design) {
  const Binding& binding = design.binding;
  for (std::size_t i = 0; i < binding.inputs.size(); ++i) {
    const Channel& channel = binding.inputs[i];
    HexFile starts(control_name(true, i, "starts.hex"), "For each case, the line of its first beat; then the end.",
                   {32});
    InputVectors& input = inputs.emplace_back(InputVectors{.starts = std::move(starts)});
    input.starts.add_line({0});
    for (const Field& field : channel.fields) {
      input.fields.push_back(
          {.packer = {design.contract, channel, field, true},
           .beats = field_file(field, "", moves(field) ? "a line for each beat" : "a line for each case")});
      if (!channel.valid && !channel.configuration && design.contract.is_operand(field.input))
        input.fields.back().zeros = field_file(field, "_idle", "for each case, a beat whose products are zero");
    }
  }
  for (const Channel& channel : binding.outputs) {
    std::vector<OutputFieldVectors>& fields = outputs.emplace_back();
    for (const Field& field : channel.fields) {
      fields.push_back(
          {.positions = Packer(design.contract, channel, field, false).positions(1),
           .beats = field_file(
               field, "", "a line for each beat, after a 1 if a true value is too wide or a 2 if it is not compared",
               true)});
    }
  }
}

void Vectors::add(const Batch& batch, const Timing& timing, SegmentPlace place) {
  const Binding& binding = design_.binding;
  const bool resets = segments.lines() == 0 || binding.free_running() || (place.is_first && binding.reset);
  add_timing(batch.size(), timing, resets, place.is_last);
  add_inputs(batch);
  add_outputs(batch, timing.laps);
  cases += batch.size() * timing.laps;
  longest_run = std::max(longest_run, batch.size() * timing.laps);

  std::size_t bytes = 0;
  for (const HexFile* file : files()) bytes += file->text().size();
  if (bytes > most_bytes) {
    throw InputError(fmt::format("the vectors would be larger than the limit of {} MiB", most_bytes / mebibyte),
                     "ask for fewer with --cases, or shorter sums with --set terms=N");
  }
}

void Vectors::add_timing(std::size_t count, const Timing& timing, bool resets, bool idles_long) {
  const Binding& binding = design_.binding;
  const std::uint32_t possible = possible_stalls(binding);
  const std::size_t first_pause = pauses.lines();
  for (const Pause& pause : timing.pauses) {
    if ((pause.signals & possible) != 0)
      pauses.add_line({pause.signals & possible, pause.cases, pause.beats, pause.cycles});
  }
  segments.add_line({configurations.lines(), count, timing.laps, stalls.lines(), timing.stalls.size(), first_pause,
                     pauses.lines() - first_pause, timing.waits_for_valid & possible_waits(binding),
                     binding.reset ? timing.reset_after : 0, resets ? 1 : 0,
                     timing.repeat && !timing.stalls.empty() ? 1 : 0, idles_long ? 1 : 0});
  for (const std::uint32_t mask : timing.stalls) stalls.add_line({mask & possible});
}

void Vectors::add_inputs(const Batch& batch) {
  std::vector<Bytes> configuration(batch.size());
  Bytes beats;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    const Channel& channel = design_.binding.inputs[i];
    InputVectors& input = inputs[i];
    const std::size_t beats_before = input.beats;
    for (std::size_t index = 0; index < batch.size(); ++index) {
      input.beats += beats_per_case(design_.contract, channel, batch.terms(index));
      input.starts.add_line({input.beats});
    }
    for (std::size_t f = 0; f < channel.fields.size(); ++f) {
      const Field& field = channel.fields[f];
      InputFieldVectors& vectors = input.fields[f];
      const std::size_t size = beat_bytes(field);
      vectors.packer.pack(batch, beats);
      for (std::size_t line = 0; line < (moves(field) ? input.beats - beats_before : batch.size()); ++line) {
        const unsigned char* beat = &beats.at(beats.size() == size ? 0 : line * size);  // A constant is packed once.
        add_beat(vectors.beats, field, beat);
        if (channel.configuration) configuration.at(line).insert(configuration[line].end(), beat, beat + size);
      }
      if (!vectors.zeros) continue;
      vectors.packer.pack_zeros(batch, beats);
      for (std::size_t index = 0; index < batch.size(); ++index) add_beat(*vectors.zeros, field, &beats[index * size]);
    }
  }
  for (const Bytes& bytes : configuration) {
    const auto [entry, is_new] = configuration_numbers_.emplace(bytes, configuration_numbers_.size());
    configurations.add_line({entry->second});
  }
}

void Vectors::add_outputs(const Batch& batch, std::size_t laps) {
  // With nothing observed, the checker works out each line from the reference's own values for those before it.
  Results nothing;
  nothing.clear(batch.host());
  Tally ignored;
  checker_.compare(batch, nothing, ignored);
  checker_.expect_saturated();
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    for (std::size_t f = 0; f < outputs[i].size(); ++f) {
      const Field& field = design_.binding.outputs[i].fields[f];
      const Formula& formula = *design_.contract.formula;
      const Line& line = *formula.find(field.result);
      const std::vector<bool> unsettled = has_history(formula, line) ? unsettled_cases(batch) : std::vector<bool>();
      values += laps * add_expected(outputs[i][f], field, checker_.expected()[field.result],
                                    design_.contract.width(line.axes), unsettled);
    }
  }
}

std::vector<const HexFile*> Vectors::files() const {
  std::vector<const HexFile*> all{&segments, &stalls, &pauses, &configurations};
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    if (!design_.binding.inputs[i].configuration) all.push_back(&inputs[i].starts);
    for (const InputFieldVectors& field : inputs[i].fields) {
      all.push_back(&field.beats);
      if (field.zeros) all.push_back(&*field.zeros);
    }
  }
  for (const std::vector<OutputFieldVectors>& fields : outputs) {
    for (const OutputFieldVectors& field : fields) all.push_back(&field.beats);
  }
  return all;
}

}  // namespace bitexact
