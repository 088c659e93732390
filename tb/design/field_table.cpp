#include "tb/design/field_table.hpp"

#include "tb/formula/satisfy.hpp"

namespace bitexact {
namespace {

constexpr int most_lanes = 1 << 20;
constexpr int widest_lane = 4096;

struct AxisWord {
  Axis axis = Axis::row;
  bool reversed = false;
  std::optional<int> count;
};

std::size_t slot(Axis axis) { return static_cast<std::size_t>(axis); }

bool names_axis(const std::vector<AxisWord>& words, Axis axis) {
  return std::ranges::count(words, axis, &AxisWord::axis) > 0;
}

std::vector<AxisWord> read_axes(const Value& value, const NumberReader& numbers) {
  std::vector<AxisWord> axes;
  for (const Value& item : value.one_or_more()) {
    for (const std::string& word : split(lower_case(numbers.expanded(item)), " ,\t")) {
      AxisWord axis{.reversed = word.starts_with('-')};
      const std::size_t colon = word.find(':');
      const std::size_t start = axis.reversed ? 1 : 0;
      const auto* name = std::ranges::find(axis_names, word.substr(start, colon - start));
      if (name == axis_names.end()) {
        value.refuse(fmt::format("'{}' is not an axis", word),
                     R"(the axes are row, col and k, as in "row col", "-col" or "k:4")");
      }
      axis.axis = static_cast<Axis>(name - axis_names.begin());
      if (colon != std::string::npos) {
        const auto count = Wide::parse(word.substr(colon + 1));
        if (!count || *count < 1 || *count > most_lanes)
          value.refuse(fmt::format("'{}' needs a count of lanes after the colon", word), R"(as in "k:4")");
        axis.count = static_cast<int>(*count);
      }
      if (names_axis(axes, axis.axis)) value.refuse(fmt::format("'{}' is named twice", *name), "name each axis once");
      axes.push_back(axis);
    }
  }
  return axes;
}

class FieldReader {
 public:
  FieldReader(const Value& entry, Direction direction, const FieldContext& context)
      : entry_(entry), input_(direction == Direction::input), context_(context), contract_(context.contract) {}

  Field field;
  std::vector<AxisWord> beats;

  void read() {
    if (entry_.is(Value::Kind::table))
      entry_.allow_only({"port", "lanes", "beats", "delay", "skew", "scale", "offset", "codes"});
    field.name = entry_.key;
    field.place = ports().place;
    if (input_) {
      field.input = contract_.input_named(entry_.key).value();
    } else if (contract_.has_keys()) {
      field.result = static_cast<Result>(std::ranges::find(result_names, entry_.key) - result_names.begin());
      field.is_raw_stage = field.result == Result::raw;
    } else {
      const Line& line = *contract_.formula->find(entry_.key);
      if (line.axes.k)
        throw InputError(entry_.key_place, fmt::format("'{}' has the axis k, so no output can show it", line.name),
                         "bind a line that has sum(), min() or max() of it");
      field.result = line.result;
      field.is_raw_stage = line.is_raw_stage;
    }
    if (const Value* order = option("beats")) beats = read_axes(*order, context_.numbers);
    read_lanes();
    read_timing();
    read_mapping();
    check_fit();
  }

  [[nodiscard]] const Value* option(std::string_view name) const {
    return entry_.is(Value::Kind::table) ? entry_.find(name) : nullptr;
  }

 private:
  [[nodiscard]] const Value& ports() const { return entry_.is(Value::Kind::table) ? entry_.at("port") : entry_; }

  [[nodiscard]] bool is(Key key) const { return input_ && field.input == input_of(key); }
  // A key that has the axis col if it is bound so.
  [[nodiscard]] bool is_per_column_key() const {
    return input_ && field.input >= input_of(Key::bias) && field.input < first_named_input && !is(Key::terms);
  }

  [[nodiscard]] std::array<bool, 3> axes_of_field(const std::vector<AxisWord>& lanes) const {
    if (!input_ && contract_.has_keys()) return {true, true, false};
    if (!is_per_column_key()) {
      // An axis with one position may be named whether the value has it or not.
      const Axes axes = input_ ? contract_.axes(field.input) : contract_.formula->find(field.result)->axes;
      const auto has = [&](Axis axis) {
        const bool is_named = !contract_.has_keys() && names_axis(lanes, axis);
        return axes.has(axis) || (is_named && axis != Axis::k && extent(contract_, axis, 1) == 1);
      };
      return {has(Axis::row), has(Axis::col), has(Axis::k)};
    }
    return {false, is(Key::bias) || names_axis(lanes, Axis::col) || names_axis(beats, Axis::col), false};
  }

  // With all terms side by side, --set terms=N shortens the sums and leaves the lanes as the file has them.
  [[nodiscard]] int all_terms(int port_bits) const {
    const Value* terms = context_.contract_table.find("terms");
    const Wide in_file = terms != nullptr ? context_.numbers.domain(*terms, 32).range.max : Wide{};
    const bool fits = in_file > contract_.max_terms() && port_bits % in_file == 0 &&
                      port_bits / in_file >= contract_.domains[field.input].format.bits;
    return fits ? static_cast<int>(in_file) : contract_.max_terms();
  }

  // The bits of each signal that the field names. Sets its `port`.
  std::vector<Bits> read_signals() {
    std::vector<Bits> listed;
    std::vector<std::string> names;
    for (const Value& port : ports().one_or_more()) {
      const std::string& name = names.emplace_back(context_.numbers.expanded(port));
      const Bits& bits = listed.emplace_back(
          select_bits(context_.netlist, name, port.place, input_ ? Direction::input : Direction::output));
      if (input_ != (bits.direction() == Direction::input)) {
        port.refuse(fmt::format("'{}' is {} input of the design", name, input_ ? "not an" : "an"),
                    input_ ? "only input ports can be driven" : "name an output, or a signal inside the design");
      }
      if (bits.width() != listed.front().width())
        port.refuse("the signals of a list must all have the same width", "take slices of them");
    }
    if (listed.empty()) ports().refuse("this list is empty", "name one signal for each lane");
    field.port = join(names);
    return listed;
  }

  void read_lanes() {
    const Value* lanes = option("lanes");
    std::vector<AxisWord> words = lanes != nullptr ? read_axes(*lanes, context_.numbers) : std::vector<AxisWord>();
    const std::vector<Bits> listed = read_signals();
    Bits all;
    for (const Bits& bits : listed) all.append(bits);
    field.has_axis = axes_of_field(words);
    field.in_time = field.has_axis;
    if (lanes == nullptr && listed.size() > 1) words = lanes_of_list(static_cast<int>(listed.size()));

    std::int64_t count = 1;
    for (const AxisWord& word : words) {
      if (!field.has_axis[slot(word.axis)]) {
        lanes->refuse(
            fmt::format("'{}' has no axis '{}'", field.name, axis_names[slot(word.axis)]),
            !contract_.has_keys()
                ? "an input has the axes that [contract.inputs] gives it, and a line those of its operands"
                : "x has row and k; w has k and col; bias and settings have col; acc and the results have row and col");
      }
      const int length = extent(contract_, word.axis, contract_.max_terms());
      const int whole = word.axis == Axis::k ? all_terms(all.width()) : length;
      field.lane_axes.push_back({.axis = word.axis, .count = word.count.value_or(whole), .reversed = word.reversed});
      field.in_time[slot(word.axis)] = word.count.has_value() && (word.axis == Axis::k || *word.count < length);
      count *= field.lane_axes.back().count;
    }
    if (count % std::ssize(listed) != 0) {
      ports().refuse(fmt::format("the list has {} for {}", counted(listed.size(), "signal"), counted(count, "lane")),
                     "name one signal for each lane");
    }
    if (all.width() % count != 0) {
      ports().refuse(
          fmt::format("'{}' has {} bits, which do not divide into {}", field.port, all.width(), counted(count, "lane")),
          "check rows, cols and lanes, or take a slice of the port");
    }
    field.width = static_cast<int>(all.width() / count);
    if (field.width > widest_lane)
      ports().refuse(fmt::format("a lane of {} bits is past the limit of {}", field.width, widest_lane),
                     "check lanes, or take a slice");
    for (int lane = 0; lane < count; ++lane) field.lanes.push_back(all.slice(lane * field.width, field.width));
  }

  // A bare list lies along whichever of the field's axes have, between them, as many positions as it has signals.
  std::vector<AxisWord> lanes_of_list(int count) {
    if (is_per_column_key()) {
      field.has_axis[slot(Axis::col)] = true;
      field.in_time[slot(Axis::col)] = true;
    }
    std::vector<AxisWord> axes;
    std::int64_t positions = 1;
    for (const Axis axis : {Axis::row, Axis::col, Axis::k}) {
      const int length = extent(contract_, axis, contract_.max_terms());
      if (field.has_axis[slot(axis)] && length > 1) {
        axes.push_back({axis});
        positions *= length;
      }
    }
    if (is(Key::w)) std::ranges::reverse(axes);
    if (positions == count) return axes;
    std::erase_if(axes,
                  [&](const AxisWord& word) { return extent(contract_, word.axis, contract_.max_terms()) != count; });
    if (axes.size() == 1) return axes;
    ports().refuse(fmt::format("it is not clear which axis these {} signals lie along", count),
                   fmt::format(R"(write {} = {{ port = [...], lanes = "col" }}, or another axis)", field.name));
  }

  void read_timing() {
    if (const Value* delay = option("delay")) field.delay = context_.numbers.number(*delay, 0, longest_lane_delay);
    if (const Value* skew = option("skew")) {
      field.skew = context_.numbers.number(*skew, -longest_lane_delay, longest_lane_delay);
      last_lane_delay(field.delay, field.skew, std::ssize(field.lanes), *skew);
    }
    for (const AxisWord& word : beats) {
      if (word.count) option("beats")->refuse("a count belongs in 'lanes'", R"(write lanes = "k:4" and beats = "k")");
      if (field.has_axis[slot(word.axis)] && !field.in_time[slot(word.axis)] &&
          std::ranges::none_of(field.lane_axes,
                               [&](const LaneAxis& lane) { return lane.axis == word.axis && lane.count == 1; })) {
        option("beats")->refuse(
            fmt::format("'{}' lies across the lanes, so it has no order in time", axis_names[slot(word.axis)]),
            "take it out of beats");
      }
      if (word.axis == Axis::k && !input_) option("beats")->refuse("results have no axis 'k'", "use row and col");
    }
  }

  void read_mapping() {
    if (const Value* scale = option("scale")) {
      field.scale = context_.numbers.number(*scale);
      if (field.scale == 0) scale->refuse("a scale of 0 would hide the value", "use 1 or -1, for instance");
    }
    if (const Value* offset = option("offset")) field.offset = context_.numbers.number(*offset);
    const Value* codes = option("codes");
    if (!input_ || contract_.words(field.input).empty()) {
      if (codes != nullptr)
        codes->refuse(fmt::format("'{}' is a number, so it has no codes", field.name), "use scale and offset");
      return;
    }
    if (is(Key::relu)) field.codes = {{0, 0}, {1, 1}};
    const Value* in_file = context_.contract_table.find(field.name);
    if (codes == nullptr && in_file != nullptr && in_file->is(Value::Kind::table)) codes = in_file;
    if (codes != nullptr) field.codes = context_.numbers.codes(static_cast<Key>(field.input), *codes);
    for (const int choice : contract_.domains[field.input].choices) {
      if (field.codes.contains(choice)) continue;
      const std::string_view word = contract_.words(field.input)[choice];
      ports().refuse(fmt::format("port '{}' has no code for {} '{}'", field.port, field.name, word),
                     fmt::format("give the codes in [contract], as in {} = {{ {} = 0 }}", field.name, word));
    }
  }

  // The span of a line may be wider than its values, so a port that is too narrow for it only fails the run. Where the
  // span leaves the sign in doubt, the solver is asked.
  void read_sign_of_line() {
    const Formula& formula = *contract_.formula;
    const NodeId id = formula.find(field.result)->node;
    Range values = formula[id].span.range;
    if (values.signed_bits() > field.width && values.min < 0 && !may_be_negative(formula, id)) values.min = 0;
    field.is_signed = std::min(field.carried(values.min), field.carried(values.max)) < 0;
    const Range port = Format{field.width, field.is_signed}.range();
    field.may_not_fit = !port.contains(field.carried(values.min)) || !port.contains(field.carried(values.max));
  }

  // Of an input, or of a result of keys that has a type.
  [[nodiscard]] Range declared_values() const {
    if (input_) return contract_.domains[field.input].range;
    if (field.result == Result::out) return contract_.out->range();
    if (field.result == Result::saturated) return {0, 1};
    const Range& acc = contract_[Key::acc].range;
    return contract_.multiplies ? acc : acc + contract_[Key::bias].range;
  }

  // Sets the signedness too.
  void check_fit() {
    if (!input_ && !contract_.has_keys()) return read_sign_of_line();
    if (!input_ && field.result != Result::raw && !contract_.out) {
      throw InputError(entry_.key_place, fmt::format("'{}' is bound, but the contract has no out", field.name),
                       "add the output's type as out to [contract]");
    }
    field.is_signed = true;
    if (!input_ && field.result == Result::pre_clip) return;  // It has no type; one that is too narrow fails the run.
    const Range values = declared_values();
    Range carried{field.carried(values.min), field.carried(values.min)};
    const std::vector<int>& choices = input_ ? contract_.domains[field.input].choices : std::vector<int>();
    for (const int choice : choices) carried = hull(carried, {field.carried(choice), field.carried(choice)});
    carried = hull(carried, {field.carried(values.max), field.carried(values.max)});
    const Format needed = Format::narrowest_for(carried);
    field.is_signed = needed.is_signed;
    if (needed.bits <= field.width) return;
    ports().refuse(
        fmt::format("'{}' has {}{}, and cannot carry {} = {}, which needs {}", field.port, counted(field.width, "bit"),
                    field.lanes.size() > 1 ? " a lane" : "", field.name, carried.str(), needed.bits),
        "narrow the contract, or bind a wider port");
  }

  const Value& entry_;
  bool input_;
  const FieldContext& context_;
  const Contract& contract_;
};

int step_of(const Field& field, Axis axis) {
  const auto lane = std::ranges::find(field.lane_axes, axis, &LaneAxis::axis);
  return lane == field.lane_axes.end() ? 1 : lane->count;
}

bool follows(const std::vector<TimeAxis>& order, const std::vector<AxisWord>& wanted) {
  auto next = order.begin();
  for (const AxisWord& word : wanted) {
    if (std::ranges::count(order, word.axis, &TimeAxis::axis) == 0) continue;
    next = std::ranges::find(next, order.end(), word.axis, &TimeAxis::axis);
    if (next == order.end()) return false;
  }
  return true;
}

// The axes that any field runs through in time or names in `beats`, in the default order.
std::vector<TimeAxis> axes_in_time(const std::vector<FieldReader>& readers) {
  std::vector<TimeAxis> order;
  for (const Axis axis : {Axis::row, Axis::col, Axis::k}) {
    std::optional<int> step;
    bool named = false;
    for (const FieldReader& reader : readers) {
      named |= !reader.field.has_axis[slot(axis)] && names_axis(reader.beats, axis);
      if (!reader.field.in_time[slot(axis)]) continue;
      if (step && *step != step_of(reader.field, axis)) {
        throw InputError(
            reader.field.place,
            fmt::format("the fields of one channel must take the same number of '{}' a beat", axis_names[slot(axis)]),
            "give them the same count in lanes, or separate channels");
      }
      step = step_of(reader.field, axis);
    }
    if (step || named) order.push_back({.axis = axis, .step = step.value_or(1)});
  }
  return order;
}

// A field's named axes come before its others, and those keep the default order. One reversed axis alone says nothing
// of the order.
std::vector<AxisWord> preferred_order(const FieldReader& reader) {
  std::vector<AxisWord> preferred = reader.beats;
  for (const Axis axis : {Axis::row, Axis::col, Axis::k}) {
    if (reader.field.in_time[slot(axis)] && !names_axis(preferred, axis)) preferred.push_back({.axis = axis});
  }
  const bool only_reverses = reader.beats.size() == 1 && reader.beats[0].reversed;
  if (only_reverses) std::ranges::sort(preferred, {}, &AxisWord::axis);
  return preferred;
}

// The fields of a channel move together, so it has one order in time, though each field may name only some axes. There
// are at most six orders. Of those that break no field's `beats`, the one that suits most fields wins, and a field that
// has `beats` outweighs all that have none.
std::vector<TimeAxis> time_axes(const std::vector<FieldReader>& readers) {
  constexpr int weight_with_beats = 100;
  std::vector<TimeAxis> order = axes_in_time(readers);
  std::optional<std::vector<TimeAxis>> best;
  int best_score = -1;
  do {
    if (!std::ranges::all_of(readers, [&](const FieldReader& reader) { return follows(order, reader.beats); }))
      continue;
    int score = 0;
    for (const FieldReader& reader : readers) {
      if (follows(order, preferred_order(reader))) score += reader.beats.empty() ? 1 : weight_with_beats;
    }
    if (score > best_score) {
      best = order;
      best_score = score;
    }
  } while (std::ranges::next_permutation(order, {}, &TimeAxis::axis).found);
  if (!best)
    throw InputError(readers.back().field.place, "the fields of this channel have different orders in 'beats'",
                     "give them one order, or separate channels");
  return *best;
}

}  // namespace

int last_lane_delay(int delay, int skew, std::int64_t lanes, const Value& blamed) {
  const std::int64_t last = delay + (lanes - 1) * skew;
  if (last < 0 || last > longest_lane_delay) {
    blamed.refuse(fmt::format("the last lane would be {} cycles behind its handshake", last),
                  fmt::format("keep every lane from 0 to {} cycles behind", longest_lane_delay));
  }
  return static_cast<int>(last);
}

void read_fields(const Value& table, Direction direction, const FieldContext& context, Channel& channel) {
  std::vector<FieldReader> readers;
  for (const Value& entry : table.entries()) {
    const Contract& contract = context.contract;
    const bool is_field = direction == Direction::input ? contract.input_named(entry.key).has_value()
                          : contract.has_keys()         ? std::ranges::count(result_names, entry.key) > 0
                                                        : contract.formula->find(entry.key) != nullptr;
    if (is_field) readers.emplace_back(entry, direction, context).read();
  }
  channel.time = time_axes(readers);
  // A field without `beats` moves as the first one that has it.
  std::vector<AxisWord> common;
  for (const FieldReader& reader : readers) common.insert(common.begin(), reader.beats.begin(), reader.beats.end());
  for (FieldReader& reader : readers) {
    for (const AxisWord& word : reader.option("beats") != nullptr ? reader.beats : common)
      reader.field.reversed_in_time[slot(word.axis)] = word.reversed;
    channel.fields.push_back(reader.field);
  }
}

}  // namespace bitexact
