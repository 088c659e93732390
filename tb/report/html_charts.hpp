// The pictures of the HTML page. Each takes its part of a result.json, and draws nothing if that part is absent.
#pragma once

#include "tb/report/markup.hpp"

namespace bitexact {

// "1,234,567".
[[nodiscard]] std::string grouped_at(const Value& result, std::string_view path);

void draw_coverage(Element parent, const Value& coverage);
void draw_headroom(Element parent, const Value& accumulator);
void draw_pre_clip(Element parent, const Value& pre_clip);
void draw_layers(Element parent, const std::vector<Value>& layers);
// Of a whole result: how the difference grows by layer, end to end.
void draw_drift(Element parent, const Value& result);
void draw_sweep(Element parent, const Value& sweep);
void draw_lanes(Element parent, const Value& lanes);
void draw_timing(Element parent, const Value& timing);

}  // namespace bitexact
