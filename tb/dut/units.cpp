// Each unit costs a start of the compiler and a reading of the model's class, so there are as few as keep every job
// busy, and as many as keep the compiler's memory low. Code that runs once is not optimised, unless the whole model is
// so small that a second unit would cost more.
#include "tb/dut/units.hpp"

#include <algorithm>

#include "tb/support/files.hpp"

namespace bitexact {
namespace {

constexpr std::uintmax_t small_model_bytes = 150'000, most_unit_bytes = 6 * mebibyte;
constexpr double least_unit_seconds = 0.4;

double compile_seconds(std::uintmax_t bytes, Optimisation level) {
  const double megabytes = static_cast<double>(bytes) / 1e6;
  switch (level) {
    case Optimisation::none: return 0.6 * megabytes;
    case Optimisation::quick: return 1.25 * megabytes;
    case Optimisation::full: break;
  }
  return 2.3 * megabytes;
}

}  // namespace

std::vector<Unit> plan_units(const std::vector<GeneratedFile>& files, Optimisation wanted, int jobs) {
  std::uintmax_t all_bytes = 0;
  for (const GeneratedFile& file : files) all_bytes += file.bytes;
  const bool is_small = all_bytes <= small_model_bytes;
  const auto level_of = [&](const GeneratedFile& file) {
    if (is_small && wanted != Optimisation::none) return Optimisation::full;
    return file.runs_once ? Optimisation::none : wanted;
  };
  double all_seconds = 0;
  for (const GeneratedFile& file : files) all_seconds += compile_seconds(file.bytes, level_of(file));
  const std::uintmax_t units_per_job = 1 + all_bytes / (jobs * most_unit_bytes);
  const double unit_seconds = std::max(all_seconds / static_cast<double>(jobs * units_per_job), least_unit_seconds);

  std::vector<GeneratedFile> hot_first = files;
  std::ranges::stable_sort(hot_first, {}, &GeneratedFile::runs_once);
  std::vector<Unit> units;
  std::uintmax_t unit_bytes = 0;
  for (const GeneratedFile& file : hot_first) {
    const Optimisation level = level_of(file);
    const double seconds = compile_seconds(file.bytes, level);
    const bool fits = !units.empty() && units.back().level == level && unit_bytes + file.bytes <= most_unit_bytes &&
                      (units.back().seconds + seconds / 2 <= unit_seconds || seconds < least_unit_seconds / 10);
    if (!fits) {
      units.push_back({.level = level});
      unit_bytes = 0;
    }
    units.back().files.push_back(file.name);
    units.back().seconds += seconds;
    unit_bytes += file.bytes;
  }
  return units;
}

}  // namespace bitexact
