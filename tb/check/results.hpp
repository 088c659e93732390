// What a design gave back for a batch, or what it should have.
#pragma once

#include <deque>

#include "golden/host.hpp"
#include "tb/design/binding.hpp"

namespace bitexact {

// A column for each line, by case and then by the line's own axes: [(case * rows + row) * cols + col] if it has both.
class Results {
 public:
  [[nodiscard]] bool has(Result result) const { return slot(result) < observed_.size() && observed_[slot(result)]; }
  [[nodiscard]] const Column& operator[](Result result) const { return columns_.at(slot(result)); }
  [[nodiscard]] std::vector<Result> all() const {
    std::vector<Result> results;
    for (std::size_t i = 0; i < observed_.size(); ++i) {
      if (observed_[i]) results.push_back(static_cast<Result>(i));
    }
    return results;
  }

  // Marks the result as there, and gives the column to fill. Earlier columns stay where they are.
  Column& observe(Result result) {
    while (columns_.size() <= slot(result)) columns_.emplace_back(columns_.front().host());
    observed_.resize(columns_.size());
    observed_[slot(result)] = true;
    return columns_[slot(result)];
  }

  // Keeps the memory.
  void clear(Host host) {
    observed_.clear();
    for (Column& column : columns_) {
      if (column.host() != host) column = Column(host);
    }
  }

 private:
  static std::size_t slot(Result result) { return static_cast<std::size_t>(result); }

  std::deque<Column> columns_ = std::deque<Column>(all_results.size());
  std::vector<bool> observed_;
};

}  // namespace bitexact
