// Where and when each value of a case is on the ports: the order of lanes and beats, delays, skews and latencies. One
// model serves every layout that neighbours() gives, so trying one costs no build.
#pragma once

#include "tb/design/design.hpp"

namespace bitexact {

struct FieldLayout {
  std::vector<LaneAxis> lanes;
  std::array<bool, 3> in_time{}, reversed_in_time{};  // By Axis.
  int delay = 0, skew = 0;
};

struct ChannelLayout {
  std::vector<TimeAxis> time;
  std::vector<FieldLayout> fields;
  std::optional<int> latency;
};

// The inputs, and then the outputs.
using Layout = std::vector<ChannelLayout>;

[[nodiscard]] Layout layout_of(const Binding& binding);
// Into the binding alone, which is quick and enough for a trial.
void apply_layout(const Layout& layout, Binding& binding);
// Into the document, from which the design is bound again. Nothing if that is refused.
[[nodiscard]] std::optional<Design> with_layout(const Design& design, const Layout& layout);

// Two layouts are equal in their order of lanes and beats, or in their timing, if these texts are.
[[nodiscard]] std::string order_text(const Layout& layout);
[[nodiscard]] std::string timing_text(const Layout& layout);

// The layouts that are one slip of the pen away from `layout`, latency aside. `design` is what the model was built for.
[[nodiscard]] std::vector<Layout> neighbours(const Design& design, const Layout& layout);
// With lane i of the field i * `skew` cycles after lane 0, and the earliest lane `delay` cycles after the handshake.
void set_skew(FieldLayout& field, int skew, int delay);

}  // namespace bitexact
