#include "tb/vectors/vectors.hpp"

#include <charconv>

#include "tb/support/files.hpp"

namespace bitexact {
namespace {

enum Heading { acc, multiplier, shift, zero_point, qmin, qmax, recipe, rounding, overflow, expected };
constexpr std::array<std::string_view, 10> headings{"acc",  "multiplier", "shift",    "zero_point", "qmin",
                                                    "qmax", "recipe",     "rounding", "overflow",   "expected"};
constexpr int largest_shift = 255, widest_number = 127, most_title_lines = 100;

// One word however it is spelled: "Zero Point" is zero_point.
std::string as_word(std::string_view cell) { return replace_all(replace_all(lower_case(cell), " ", "_"), "-", "_"); }

// A spreadsheet writes #N/A, #NUM! or ##### in place of a number.
bool is_spreadsheet_error(std::string_view cell) {
  const bool is_word = cell.find(' ') == std::string_view::npos;
  return cell == "#N/A" || (is_word && (cell.ends_with('!') || cell.ends_with('?') || cell.ends_with("##")));
}

// A misspelt `expected` would leave every row unchecked.
bool looks_like_expected(const std::string& heading) {
  const std::string word = as_word(heading);
  return edit_distance(word, headings[expected]) <= 2 || word.find("expect") != std::string::npos || word == "exp" ||
         word.starts_with("exp_") || word.ends_with("_exp");
}

class Reader {
 public:
  Reader(std::string_view text, const std::string& name) : text_(text), name_(name) {}

  Cells cells;

  void find_header() {
    while (!text_.empty() && line_ < most_title_lines) {
      const std::string_view start = text_;
      const int line = line_;
      for (const char separator : {',', ';', '\t', '|'}) {
        text_ = start;
        line_ = line;
        separator_ = separator;
        read_record();
        if (cells.size() > 1 && std::ranges::any_of(cells, [](auto cell) { return as_word(cell) == headings[acc]; }))
          return take_header();
      }
    }
    throw InputError({name_, 1}, "there is no header row with a column 'acc'", "the columns are " + join(headings));
  }

  std::optional<VectorRow> next_row() {
    while (!text_.empty()) {
      read_record();
      if (std::ranges::all_of(cells, &std::string_view::empty) || is_comment()) continue;
      while (cells.size() > width_ && cells.back().empty()) cells.pop_back();
      if (cells.size() > width_ || cells.size() < needed_) {
        throw InputError({name_, row_line_},
                         fmt::format("this row has {}, and the header has {}", counted(cells.size(), "cell"), width_),
                         "give every row a cell for each column; numbers have no thousands separators");
      }
      cells.resize(width_);
      return row();
    }
    return std::nullopt;
  }

 private:
  // In a column of the user's own, "#12" is the name of a row, and that row must be checked.
  [[nodiscard]] bool is_comment() const {
    if (!cells.front().starts_with('#')) return false;
    if (std::ranges::count(columns_, 0) == 0) return cells.size() < needed_ || cells[columns_[acc]].empty();
    return cells.size() == 1 || !is_spreadsheet_error(cells.front());
  }

  // Splits the next record into `cells`. Inside a cell that starts with a quote, separators and line breaks are text.
  void read_record() {
    cells.clear();
    row_line_ = ++line_;
    row_start_ = text_.data();
    for (std::size_t at = 0, start = 0, quotes = 0;; ++at) {
      const char letter = at < text_.size() ? text_[at] : '\n';
      if (letter == '"' && (quotes > 0 || trim(text_.substr(start, at - start)).empty())) ++quotes;
      const bool ends_line = letter == '\n' || letter == '\r';
      if (!ends_line && letter != separator_) continue;
      if (quotes % 2 == 1) {
        if (at == text_.size()) throw InputError({name_, row_line_}, "a quote in this row is never closed", "close it");
        line_ += letter == '\n' ? 1 : 0;
        continue;
      }
      std::string_view cell = trim(text_.substr(start, at - start));
      if (quotes > 0 && cell.size() > 1 && cell.ends_with('"')) cell = trim(cell.substr(1, cell.size() - 2));
      cells.push_back(cell);
      start = at + 1;
      quotes = 0;
      if (!ends_line) continue;
      text_.remove_prefix(std::min(text_.size(), at + (text_.substr(at).starts_with("\r\n") ? 2 : 1)));
      return;
    }
  }

  void take_header() {
    while (cells.back().empty()) cells.pop_back();
    width_ = cells.size();
    columns_.fill(-1);
    std::vector<std::string> others;
    for (std::size_t i = 0; i < width_; ++i) {
      const auto* heading = std::ranges::find(headings, as_word(cells[i]));
      if (heading == headings.end()) {
        others.emplace_back(cells[i]);
        continue;
      }
      int& column = columns_.at(heading - headings.begin());
      if (column >= 0)
        throw InputError(place_of(cells[i]), fmt::format("there are two columns '{}'", *heading), "remove one");
      column = static_cast<int>(i);
      if (*heading != headings[expected]) needed_ = i + 1;
    }
    for (std::size_t heading = 0; heading < headings.size(); ++heading) {
      if (columns_[heading] >= 0 || (heading == expected && std::ranges::none_of(others, looks_like_expected)))
        continue;
      throw InputError({name_, row_line_}, fmt::format("the header has no column '{}'", headings[heading]),
                       others.empty() ? "the columns are " + join(headings)
                                      : fmt::format("the nearest heading is '{}'", nearest(headings[heading], others)));
    }
  }

  [[nodiscard]] Place place_of(std::string_view cell) const {
    return {name_, row_line_, cell.data() == nullptr ? 0 : static_cast<int>(cell.data() - row_start_) + 1,
            static_cast<int>(cell.size())};
  }

  [[nodiscard]] Int128 number(Heading heading) const {
    const std::string_view cell = cells[columns_[heading]];
    std::int64_t small = 0;
    if (const auto [end, error] = std::from_chars(cell.data(), cell.data() + cell.size(), small);
        error == std::errc{} && end == cell.data() + cell.size())
      return small;
    std::string digits = replace_all(std::string(cell.substr(0, 100)), "\u2212", "-");
    for (const std::string_view zeros : {".0", ".00", ",0", ",00"}) {
      if (digits.ends_with(zeros)) digits.resize(digits.size() - zeros.size());
    }
    const auto value = Wide::parse(digits);
    if (value && bit_length(*value < 0 ? *value + 1 : *value) <= widest_number && cell.size() < 100)
      return static_cast<Int128>(*value);
    const bool scientific = cell.find("E+") != std::string_view::npos || cell.find("e+") != std::string_view::npos;
    throw InputError(place_of(cell),
                     cell.empty() ? fmt::format("{} is empty", headings[heading])
                                  : fmt::format("{} is '{}', which is not a whole number of up to 128 bits",
                                                headings[heading], cell.substr(0, 100)),
                     scientific ? "a spreadsheet has rounded it; format the column as text and enter it again"
                                : "write it in decimal, without separators");
  }

  [[nodiscard]] int word(Heading heading, Key choice) const {
    const std::string_view cell = cells[columns_[heading]];
    if (const auto value = value_of_word(choice, cell)) return *value;
    if (const auto value = value_of_word(choice, as_word(cell))) return *value;
    throw InputError(place_of(cell), fmt::format("'{}' is not a known {}", cell.substr(0, 100), headings[heading]),
                     "the choices are " + join(words_of(choice)));
  }

  [[nodiscard]] VectorRow row() const {
    VectorRow row{.line = row_line_, .acc = number(acc)};
    const Int128 places = number(shift);
    if (places < -largest_shift || places > largest_shift) {
      throw InputError(place_of(cells[columns_[shift]]),
                       fmt::format("the shift is past the limit of {} either way", largest_shift),
                       "check the column order");
    }
    row.how = {.multiplier = number(multiplier),
               .shift = static_cast<int>(places),
               .recipe = static_cast<Recipe>(word(recipe, Key::recipe)),
               .zero_point = number(zero_point),
               .out_min = number(qmin),
               .out_max = number(qmax),
               .overflow = static_cast<Overflow>(word(overflow, Key::overflow))};
    if (row.how.recipe == Recipe::exact) row.how.rounding = static_cast<Rounding>(word(rounding, Key::rounding));
    if (row.how.out_min > row.how.out_max)
      throw InputError(place_of(cells[columns_[qmin]]), "qmin is above qmax", "swap them");
    if (columns_[expected] >= 0) row.expected = number(expected);
    return row;
  }

  std::string_view text_;
  const std::string& name_;
  char separator_ = ',';
  int line_ = 0, row_line_ = 0;
  const char* row_start_ = nullptr;
  std::size_t width_ = 0, needed_ = 0;
  std::array<int, headings.size()> columns_{};
};

}  // namespace

void parse_vectors(std::string_view text, const std::string& name, const std::function<void(const Cells&)>& on_header,
                   const std::function<void(const Cells&, const VectorRow&)>& on_row) {
  Reader reader(text, name);
  reader.find_header();
  on_header(reader.cells);
  while (const auto row = reader.next_row()) on_row(reader.cells, *row);
}

std::string read_vectors_text(const fs::path& path) { return read_text(path, 1024 * mebibyte); }

std::vector<VectorRow> read_vectors(const fs::path& path) {
  std::vector<VectorRow> rows;
  parse_vectors(
      read_vectors_text(path), path, [](const Cells&) {},
      [&](const Cells&, const VectorRow& row) {
        if (!row.expected)
          throw InputError({path}, "there is no column 'expected' to compare with",
                           "add it; `bitexact convert` prints the reference's values");
        rows.push_back(row);
      });
  return rows;
}

}  // namespace bitexact
