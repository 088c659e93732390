// Each timing diagram of the manual shows what the harness really does.
//
// Beside WaveDrom's keys, a source in docs/diagrams has `runs`: each is a design file, with `edits` of its text, and
// the `parameters`, `set` and `segments` of a saved case. The case is replayed on RTL that prints the diagram's signals
// at each clock edge. A row belongs to its `run` (0 by default), and shows the Verilog expression `is` (its name by
// default; empty for a row that is only a remark). An x in a row stands for any value.
#include "tb/tests/support.hpp"

namespace bitexact::test {
namespace {

struct DrawnRow {
  std::string expression;
  Words values;  // One for each cycle.
};

Words drawn_values(const Value& row) {
  Words values;
  std::size_t labels = 0;
  for (const char mark : row.at("wave").text()) {
    if (mark == '.') {
      values.push_back(values.back());
    } else if (mark == '0' || mark == '1' || mark == 'x') {
      values.emplace_back(1, mark);
    } else {
      values.push_back(row.at("data").items().at(labels++).text());
    }
  }
  return values;
}

std::vector<DrawnRow> drawn_rows(const Value& diagram, std::size_t run) {
  std::vector<DrawnRow> rows;
  for (const Value& row : diagram.at("signal").items()) {
    if (row.find("wave") == nullptr || row.at("wave").text().starts_with('p')) continue;
    const std::string expression = row.at(row.find("is") != nullptr ? "is" : "name").text();
    const Wide own_run = row.find("run") != nullptr ? row.at("run").integer() : 0;
    if (!expression.empty() && own_run == Wide(run)) rows.push_back({expression, drawn_values(row)});
  }
  return rows;
}

// Gives the output of `replay`, and after it a line for each cycle, with "@" and the values of the rows.
std::string replay_with_monitor(const Value& run, const std::vector<DrawnRow>& rows) {
  const Workspace work;
  const fs::path original = in_repository(run.at("design").text());
  fs::copy(original.parent_path(), work.path());
  std::string design = read_file(original);
  for (const Value& edit : run.at("edits").entries()) design = replace_all(design, edit.key, edit.text());
  const fs::path path = work.write(original.filename(), design);

  const Value rtl = read_toml(path).at("rtl");
  std::string formats, expressions;
  for (const DrawnRow& row : rows) {
    formats += " %0d";
    expressions += ", " + row.expression;
  }
  const std::string top = rtl.at("top").text() + ".sv";
  const fs::path trace = work.write("trace", "");
  const std::string monitor = fmt::format(R"(
    integer trace;
    initial trace = $fopen("{}", "a");
    always @(posedge {}) begin
      $fdisplay(trace, "@{}"{});
      $fflush(trace);
    end
  endmodule)",
                                          trace.string(), rtl.at("clock").text(), formats, expressions);
  work.write(top, replace_all(read_file(work.path() / top), "endmodule", monitor));

  Value segments = Value::list();
  for (const Value& given : run.at("segments").items()) {
    Value segment = Value::table({{"stalls", Value::table()}, {"stalls_repeat_after", 0}, {"reset_after", 0}});
    for (const Value& entry : given.entries()) segment.set(entry.key, entry);
    segments.push_back(segment);
  }
  const Value source = Value::table({{"relative_path", original.filename().string()},
                                     {"parameters", run.at("parameters")},
                                     {"set", run.at("set")},
                                     {"tie", Value::list()}});
  work.write(
      "case.json",
      to_json(Value::table(
          {{"format", "bitexact case"}, {"version", 2}, {"design", source}, {"power_up", 1}, {"segments", segments}})));
  const std::string output = work.run({"replay", "case.json", "--no-wave"}).output;
  return output + "\n" + read_file(trace);
}

// True if the rows are those of some run of cycles.
bool is_in_trace(const std::vector<DrawnRow>& rows, const std::string& output) {
  std::vector<Words> trace, drawn(rows.at(0).values.size(), {"@"});
  for (const std::string& line : split(output, "\n")) {
    if (line.starts_with("@ ")) trace.push_back(split(line));
  }
  for (const DrawnRow& row : rows) {
    REQUIRE(row.values.size() == drawn.size());
    for (std::size_t cycle = 0; cycle < drawn.size(); ++cycle) drawn[cycle].push_back(row.values[cycle]);
  }
  const auto same_value = [](const std::string& real, const std::string& shown) {
    return shown == "x" || shown == real;
  };
  const auto same_cycle = [&](const Words& real, const Words& shown) {
    return std::ranges::equal(real, shown, same_value);
  };
  return !std::ranges::search(trace, drawn, same_cycle).empty();
}

TEST_CASE("each timing diagram is what the harness does, and would not be with one row a cycle late") {
  int count = 0;
  for (const fs::directory_entry& file : fs::directory_iterator(in_repository("docs/diagrams"))) {
    if (file.path().extension() != ".json") continue;
    const Value diagram = read_json(file);
    const std::vector<Value>& runs = diagram.at("runs").items();
    for (std::size_t i = 0; i < runs.size(); ++i) {
      std::vector<DrawnRow> rows = drawn_rows(diagram, i);
      const std::string output = replay_with_monitor(runs[i], rows);
      INFO(file.path().filename() << ", run " << i << "\n" << output);
      CHECK_THAT(output, ContainsSubstring(runs[i].at("says").text()));
      CHECK(is_in_trace(rows, output));
      std::shift_right(rows.back().values.begin(), rows.back().values.end(), 1);
      rows.back().values.front() = "x";
      CHECK_FALSE(is_in_trace(rows, output));
      ++count;
    }
  }
  CHECK(count >= 8);
}

}  // namespace
}  // namespace bitexact::test
