#include "tb/explain/layout.hpp"

#include "tb/dut/wrapper.hpp"
#include "tb/explain/binding_text.hpp"

namespace bitexact {
namespace {

constexpr std::array skews_tried{0, 1, -1, 2};
constexpr int longest_delay_tried = 2;

std::size_t index_of(Axis axis) { return static_cast<std::size_t>(axis); }

template <class AnyBinding>
auto& channel_at(AnyBinding& binding, std::size_t index) {
  return index < binding.inputs.size() ? binding.inputs[index] : binding.outputs[index - binding.inputs.size()];
}

int lane_count(const FieldLayout& field) {
  int count = 1;
  for (const LaneAxis& axis : field.lanes) count *= axis.count;
  return count;
}

int earliest_delay(const FieldLayout& field) { return field.delay + std::min(field.skew, 0) * (lane_count(field) - 1); }

std::string axis_word(Axis axis, bool reversed) {
  return (reversed ? "-" : "") + std::string(axis_names.at(index_of(axis)));
}

std::string lanes_text(const FieldLayout& field) {
  std::vector<std::string> words;
  for (const LaneAxis& lane : field.lanes) {
    const std::string count = field.in_time[index_of(lane.axis)] ? fmt::format(":{}", lane.count) : "";
    words.push_back(axis_word(lane.axis, lane.reversed) + count);
  }
  return join(words, " ");
}

// With the channel's axes that the field lacks, since the order of those is told in `beats` too.
std::string beats_text(const ChannelLayout& channel, const FieldLayout& field) {
  std::vector<std::string> words;
  for (const TimeAxis& time : channel.time) {
    const bool moves_on = field.in_time[index_of(time.axis)];
    if (moves_on || std::ranges::count(field.lanes, time.axis, &LaneAxis::axis) == 0)
      words.push_back(axis_word(time.axis, moves_on && field.reversed_in_time[index_of(time.axis)]));
  }
  return join(words, " ");
}

bool has_several_beats(const Contract& contract, const TimeAxis& time) {
  return extent(contract, time.axis, contract.max_terms()) > time.step;
}

// A field's `beats`, as short as it can be. Empty if that is the default.
std::string written_beats(const Contract& contract, ChannelLayout channel, const FieldLayout& field) {
  std::erase_if(channel.time, [&](const TimeAxis& time) { return !has_several_beats(contract, time); });
  const bool is_default = std::ranges::is_sorted(channel.time, {}, &TimeAxis::axis) &&
                          std::ranges::all_of(channel.fields, [](const FieldLayout& one) {
                            return std::ranges::count(one.reversed_in_time, true) == 0;
                          });
  return is_default ? "" : beats_text(channel, field);
}

// A field's entry with these keys. One that is empty or 0 is left out.
Value with_field_keys(const Value& entry, const Value& keys) {
  Value merged = entry.is(Value::Kind::table) ? entry : Value::table({{"port", entry}});
  merge_keys(merged, keys);
  Value table = Value::table();
  for (const Value& key : merged.entries()) {
    const bool is_default = to_toml(key) == "0" || to_toml(key) == R"("")";
    if (!is_default || keys.find(key.key) == nullptr) table.set(key.key, key);
  }
  return table;
}

// A field is found by its name, in whichever kind of table binds it.
void write_field_keys(Design& design, const std::string& field, const Value& keys) {
  for (const char* name : binding_tables) {
    for (std::size_t index = 0; index < own_tables(design, name); ++index) {
      const Value table = own_table(design, name, index);
      if (const Value* entry = table.find(field))
        set_keys(design, name, index, Value::table({{field, with_field_keys(*entry, keys)}}));
    }
  }
}

class NeighbourLister {
 public:
  NeighbourLister(const Design& design, const Layout& layout) : design_(design), layout_(layout) {}

  std::vector<Layout> list() {
    for (std::size_t channel = 0; channel < layout_.size(); ++channel) {
      add_beat_orders(channel);
      add_exchanges(channel);
      for (std::size_t field = 0; field < layout_[channel].fields.size(); ++field) {
        add_lane_orders(channel, field);
        add_delays(channel, field);
      }
    }
    add_common_skews();
    return std::move(list_);
  }

 private:
  ChannelLayout& add(std::size_t channel) { return list_.emplace_back(layout_)[channel]; }

  void add_lane_orders(std::size_t channel, std::size_t field) {
    const std::vector<LaneAxis>& lanes = layout_[channel].fields[field].lanes;
    for (std::size_t i = 0; i < lanes.size(); ++i) {
      if (lanes[i].count == 1) continue;
      add(channel).fields[field].lanes[i].reversed = !lanes[i].reversed;
      for (std::size_t j = 0; j < i; ++j) {
        if (lanes[j].count == 1) continue;
        std::vector<LaneAxis>& swapped = add(channel).fields[field].lanes;
        std::swap(swapped[i], swapped[j]);
      }
    }
    // Lane 0 in the highest bits.
    if (lanes.size() > 1) {
      for (LaneAxis& lane : add(channel).fields[field].lanes) lane.reversed ^= lane.count > 1;
    }
  }

  void add_beat_orders(std::size_t channel) {
    const ChannelLayout& now = layout_[channel];
    for (std::size_t i = 0; i < now.time.size(); ++i) {
      if (!has_several_beats(design_.contract, now.time[i])) continue;
      const std::size_t axis = index_of(now.time[i].axis);
      for (std::size_t field = 0; field < now.fields.size(); ++field) {
        if (now.fields[field].in_time[axis]) add(channel).fields[field].reversed_in_time[axis] ^= true;
      }
      for (std::size_t j = 0; j < i; ++j) {
        if (!has_several_beats(design_.contract, now.time[j])) continue;
        std::vector<TimeAxis>& swapped = add(channel).time;
        std::swap(swapped[i], swapped[j]);
      }
    }
  }

  // Two axes of one length trade places, as when a square tile leaves by columns and not by rows.
  void add_exchanges(std::size_t channel) {
    for (const auto& [a, b] : {std::pair(Axis::row, Axis::col), {Axis::row, Axis::k}, {Axis::col, Axis::k}}) {
      if (!can_exchange(channel, a, b)) continue;
      const auto other = [a = a, b = b](Axis axis) { return axis == a ? b : axis == b ? a : axis; };
      ChannelLayout& changed = add(channel);
      for (TimeAxis& time : changed.time) time.axis = other(time.axis);
      for (FieldLayout& field : changed.fields) {
        for (LaneAxis& lane : field.lanes) lane.axis = other(lane.axis);
        std::swap(field.in_time[index_of(a)], field.in_time[index_of(b)]);
        std::swap(field.reversed_in_time[index_of(a)], field.reversed_in_time[index_of(b)]);
      }
    }
  }

  [[nodiscard]] bool can_exchange(std::size_t channel, Axis a, Axis b) const {
    const Contract& contract = design_.contract;
    const int length = extent(contract, a, contract.max_terms());
    if (length == 1 || length != extent(contract, b, contract.max_terms())) return false;
    if (b == Axis::k && !contract[Key::terms].constant()) return false;
    return std::ranges::all_of(channel_at(design_.binding, channel).fields, [&](const Field& field) {
      return field.has_axis[index_of(a)] == field.has_axis[index_of(b)];
    });
  }

  // A word of a bus or a memory comes whole, and the wrapper carries late lanes only where it copies in every cycle.
  [[nodiscard]] bool can_be_late(std::size_t channel, std::size_t field) const {
    const Binding& binding = design_.binding;
    const Channel& built = channel_at(binding, channel);
    const bool is_input = channel < binding.inputs.size();
    const bool is_own = is_input ? channel < own_tables(design_, "input")
                                 : channel - binding.inputs.size() < own_tables(design_, "output");
    if (!binding.clock || !is_own || built.configuration) return false;
    return built.fields[field].longest_delay() > 0 || (is_input ? moves(built.fields[field]) : !built.valid);
  }

  void add_delays(std::size_t channel, std::size_t field) {
    if (!can_be_late(channel, field)) return;
    const FieldLayout& now = layout_[channel].fields[field];
    for (const int skew : skews_tried) {
      if (lane_count(now) > 1) set_skew(add(channel).fields[field], skew, earliest_delay(now));
    }
    for (int delay = 0; delay <= longest_delay_tried; ++delay) set_skew(add(channel).fields[field], now.skew, delay);
  }

  // A systolic array skews all of its operands alike.
  void add_common_skews() {
    for (const int skew : skews_tried) {
      Layout& changed = list_.emplace_back(layout_);
      for (std::size_t channel = 0; channel < design_.binding.inputs.size(); ++channel) {
        for (std::size_t index = 0; index < changed[channel].fields.size(); ++index) {
          FieldLayout& field = changed[channel].fields[index];
          if (can_be_late(channel, index) && lane_count(field) > 1) set_skew(field, skew, earliest_delay(field));
        }
      }
    }
  }

  const Design& design_;
  const Layout& layout_;
  std::vector<Layout> list_;
};

}  // namespace

Layout layout_of(const Binding& binding) {
  Layout layout;
  for (std::size_t index = 0; index < binding.inputs.size() + binding.outputs.size(); ++index) {
    const Channel& channel = channel_at(binding, index);
    layout.push_back({.time = channel.time, .latency = channel.latency});
    for (const Field& field : channel.fields) {
      layout.back().fields.push_back({.lanes = field.lane_axes,
                                      .in_time = field.in_time,
                                      .reversed_in_time = field.reversed_in_time,
                                      .delay = field.delay,
                                      .skew = field.skew});
    }
  }
  return layout;
}

void apply_layout(const Layout& layout, Binding& binding) {
  for (std::size_t index = 0; index < layout.size(); ++index) {
    Channel& channel = channel_at(binding, index);
    channel.time = layout[index].time;
    channel.latency = layout[index].latency;
    for (std::size_t number = 0; number < channel.fields.size(); ++number) {
      const FieldLayout& from = layout[index].fields[number];
      Field& field = channel.fields[number];
      field.lane_axes = from.lanes;
      field.in_time = from.in_time;
      field.reversed_in_time = from.reversed_in_time;
      field.delay = from.delay;
      field.skew = from.skew;
    }
  }
}

std::optional<Design> with_layout(const Design& design, const Layout& layout) {
  const Layout stated = layout_of(design.binding);
  Design changed = design;
  for (std::size_t index = 0; index < layout.size(); ++index) {
    const ChannelLayout& before = stated[index];
    const ChannelLayout& after = layout[index];
    if (after.latency != before.latency)
      set_keys(changed, "output", index - design.binding.inputs.size(), Value::table({{"latency", *after.latency}}));
    // A field without `beats` follows the others, so each says its own once any of them changes.
    const bool other_beats = !std::ranges::equal(before.fields, after.fields, [&](const auto& old, const auto& field) {
      return beats_text(before, old) == beats_text(after, field);
    });
    for (std::size_t number = 0; number < after.fields.size(); ++number) {
      const FieldLayout& old = before.fields[number];
      const FieldLayout& field = after.fields[number];
      Value keys = Value::table();
      if (lanes_text(field) != lanes_text(old)) keys.set("lanes", lanes_text(field));
      if (other_beats && std::ranges::count(field.in_time, true) > 0)
        keys.set("beats", written_beats(design.contract, after, field));
      if (field.delay != old.delay) keys.set("delay", field.delay);
      if (field.skew != old.skew) keys.set("skew", field.skew);
      if (!keys.entries().empty())
        write_field_keys(changed, channel_at(design.binding, index).fields[number].name, keys);
    }
  }
  return with_document(design, changed.document);
}

std::string order_text(const Layout& layout) {
  std::string text;
  for (const ChannelLayout& channel : layout) {
    for (const FieldLayout& field : channel.fields) text += lanes_text(field) + "," + beats_text(channel, field) + ";";
  }
  return text;
}

std::string timing_text(const Layout& layout) {
  std::string text;
  for (const ChannelLayout& channel : layout) {
    for (const FieldLayout& field : channel.fields) text += fmt::format("{},{},", field.delay, field.skew);
    text += fmt::format("{};", channel.latency.value_or(-1));
  }
  return text;
}

std::vector<Layout> neighbours(const Design& design, const Layout& layout) {
  return NeighbourLister(design, layout).list();
}

void set_skew(FieldLayout& field, int skew, int delay) {
  field.skew = skew;
  field.delay = delay - std::min(skew, 0) * (lane_count(field) - 1);
}

}  // namespace bitexact
