// bitexact convert
#include "tb/cli/commands.hpp"
#include "tb/vectors/vectors.hpp"

namespace bitexact {
namespace {

constexpr std::uint64_t most_differences_shown = 10;
constexpr std::array<std::string_view, 3> added_columns{"pre_clip", "out", "saturated"};

bool needs_csv_quotes(char letter) { return letter == ',' || letter == '"' || letter == '\n' || letter == '\r'; }

class Convert : public Subcommand {
 public:
  void declare(Options& options) override {
    options.text(
        "file", "FILE.csv", path_,
        "Columns: acc, multiplier, shift, zero_point, qmin, qmax, recipe, rounding, overflow and, if wanted, expected",
        true);
  }

  // Nothing is printed before the whole file is known to be good.
  int run() override {
    const std::string text = read_vectors_text(path_);
    csv_.reserve(text.size() * 3 / 2);
    parse_vectors(
        text, path_, [this](const Cells& cells) { take_header(cells); },
        [this](const Cells& cells, const VectorRow& row) { take_row(cells, row); });
    std::fwrite(csv_.data(), 1, csv_.size(), stdout);
    std::fflush(stdout);
    if (rows_ == 0) {
      fmt::print(stderr, "{}: there are no rows under the header, so nothing was converted\n", path_);
      return exit_inconclusive;
    }
    if (wrong_ > 0)
      fmt::print(stderr, "{}{} of {} differ from 'expected'\n", differences_, grouped(wrong_), counted(rows_, "row"));
    return wrong_ > 0 ? exit_wrong_design : exit_pass;
  }

 private:
  void take_header(const Cells& cells) {
    // Our own columns from an earlier run are replaced, not repeated.
    for (const std::string_view cell : cells) kept_.push_back(std::ranges::count(added_columns, lower_case(cell)) == 0);
    copy(cells);
    csv_ += join(added_columns, ",") + "\n";
  }

  void take_row(const Cells& cells, const VectorRow& row) {
    const Converted<> result = convert(row);
    copy(cells);
    for (const Wide* value : {&result.pre_clip, &result.out}) {
      csv_ += value->fits_int64() ? fmt::format_int(static_cast<std::int64_t>(*value)).str() : value->str();
      csv_ += ',';
    }
    csv_ += result.saturated() ? "1\n" : "0\n";
    ++rows_;
    if (row.expected && static_cast<Int128>(result.out) != *row.expected && ++wrong_ <= most_differences_shown) {
      differences_ += fmt::format("{}:{}: expected is {}, but the reference gives {}\n", path_, row.line,
                                  Wide{*row.expected}, result.out);
    }
  }

  void copy(const Cells& cells) {
    for (std::size_t i = 0; i < cells.size(); ++i) {
      if (!kept_[i]) continue;
      if (std::ranges::none_of(cells[i], needs_csv_quotes)) {
        csv_ += cells[i];
      } else {
        csv_ += '"' + replace_all(replace_all(std::string(cells[i]), "\"\"", "\""), "\"", "\"\"") + '"';
      }
      csv_ += ',';
    }
  }

  std::string path_, csv_, differences_;
  std::vector<bool> kept_;
  std::uint64_t rows_ = 0, wrong_ = 0;
};

}  // namespace

std::unique_ptr<Subcommand> convert_command() { return std::make_unique<Convert>(); }

}  // namespace bitexact
