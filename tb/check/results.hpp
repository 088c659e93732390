// What a design gave back for a batch, or what it should have.
#pragma once

#include <array>

#include "golden/host.hpp"
#include "tb/design/binding.hpp"

namespace bitexact {

// Each column is [(case * rows + row) * cols + col].
class Results {
 public:
  [[nodiscard]] bool has(Result result) const { return observed_[static_cast<int>(result)]; }
  [[nodiscard]] const Column& operator[](Result result) const { return columns_[static_cast<int>(result)]; }

  // Marks the result as there, and gives the column to fill.
  Column& observe(Result result) {
    observed_[static_cast<int>(result)] = true;
    return columns_[static_cast<int>(result)];
  }

  // Keeps the memory.
  void clear(Host host) {
    observed_ = {};
    for (Column& column : columns_) {
      if (column.host() != host) column = Column(host);
    }
  }

 private:
  std::array<Column, all_results.size()> columns_;
  std::array<bool, all_results.size()> observed_{};
};

}  // namespace bitexact
