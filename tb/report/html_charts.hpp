// The pictures of the HTML page. Each takes its part of a Report, and draws nothing if that has nothing to show.
#pragma once

#include "tb/report/markup.hpp"
#include "tb/report/report.hpp"

namespace bitexact {

void draw_coverage(Element parent, const reported::Coverage& coverage);
void draw_headroom(Element parent, const reported::Accumulator& accumulator);
void draw_pre_clip(Element parent, const reported::PreClip& pre_clip);
void draw_layers(Element parent, std::span<const reported::Layer> layers);
// How the difference grows by layer, end to end.
void draw_drift(Element parent, std::span<const reported::Layer> layers, const reported::Drift& finals);
void draw_sweep(Element parent, const reported::Sweep& sweep);
void draw_lanes(Element parent, const LaneMap& lanes);
void draw_timing(Element parent, const TimingDiagram& timing);

}  // namespace bitexact
