// check, replay, identify, width and convert, as a user runs them.
#include "tb/tests/support.hpp"

namespace bitexact::test {
namespace {

const Words small_engine{"-P",    "Rows=2",   "-P",    "Cols=2",   "--set", "terms=27",
                         "--set", "x_zero=0", "--set", "w_zero=0", "--set", "bias=[-1000,1000]"};

fs::path wrong_rounding() { return in_repository("examples/wrong_rounding/design.toml"); }

Run check_engine(const Workspace& work, int acc_width, const Words& more = {}) {
  const Words engine = followed_by(small_engine, {"-P", fmt::format("AccWidth={}", acc_width)});
  return work.check(in_repository("rtl/bx_engine.toml"), followed_by(more, engine));
}

// What a signal of the failure's timing diagram shows in the marked cycle.
Wide at_marker(const Run& run, std::string_view name) {
  const Value& timing = run.result.at("failure").at("timing");
  const auto marked = static_cast<std::size_t>(timing.at("marker").integer() - timing.at("first_cycle").integer());
  const auto is_named = [&](const Value& signal) { return signal.at("name").text() == name; };
  return std::ranges::find_if(timing.at("signals").items(), is_named)->at("values").items().at(marked).integer();
}

std::string without_times(Value result) {
  result.set("run_seconds", 0);
  result.set("profile", 0);
  return to_json(result);
}

}  // namespace

TEST_CASE("a narrow accumulator fails at raw, and is not blamed on the outputs too") {
  const Workspace work;
  const Run narrow = check_engine(work, 19);
  INFO(narrow.output);
  CHECK(narrow.status == exit_wrong_design);
  CHECK(narrow.failure("stage") == "raw");
  CHECK(narrow.failure("kind") == "acc_width");
  CHECK(narrow.failure("behaves_as") == R"({ acc = "int19", acc_overflow = "wrap" })");
  CHECK(narrow.count("raw", "mismatches") > 0);
  CHECK(narrow.count("out", "mismatches") == 0);
  CHECK(narrow.count("out", "compared") > 0);
  CHECK(check_engine(work, 19, {"--set", "acc_overflow=wrap"}).status == exit_pass);
  CHECK(check_engine(work, 20).status == exit_pass);
}

TEST_CASE("a run repeats exactly, whatever --jobs is") {
  const Workspace work;
  const int acc_width = GENERATE(19, 20);
  const std::string alone = without_times(check_engine(work, acc_width, {"--jobs", "1"}).result);
  CHECK(without_times(check_engine(work, acc_width, {"--jobs", "3"}).result) == alone);
  CHECK(without_times(check_engine(work, acc_width, {"--seed", "2"}).result) != alone);
}

TEST_CASE("a missed goal is inconclusive") {
  const Workspace work;
  const Run run = check_engine(work, 20, {"--stimulus", "uniform"});
  CHECK(run.status == exit_inconclusive);
  CHECK(run.result.at("verdict").text() == "inconclusive");
  CHECK_THAT(run.output, ContainsSubstring("missed: "));
  CHECK(check_engine(work, 20, {"--stimulus", "uniform", "--cases", "0"}).result.at("reason").text() ==
        "nothing was compared");
}

TEST_CASE("a wrong rounding fails at output, and its case replays with a waveform") {
  const Workspace work;
  const Run run = work.run_for_result({"check", wrong_rounding()});
  INFO(run.output);
  CHECK(run.status == exit_wrong_design);
  CHECK(run.failure("stage") == "output");
  CHECK(run.failure("behaves_as") == R"({ rounding = "half_up" })");
  CHECK(run.count("raw", "mismatches") == 0);
  CHECK(run.result.at("failure").at("first_wrong").at("unrounded").text().ends_with(".5"));
  CHECK(read_json(work.path() / "out/case.json").at("segments").items().at(0).at("cases").items().size() == 1);

  const Run again = work.run_for_result({"replay", "out/case.json"});
  CHECK(again.status == exit_wrong_design);
  CHECK(again.failure("text") == run.failure("text"));
  CHECK(fs::file_size(work.path() / "out/case.fst") > 0);
  const Value& timing = again.result.at("failure").at("timing");
  CHECK(at_marker(again, "mismatch") == 1);
  CHECK(at_marker(again, "out") == at_marker(again, "expected_out") + 1);
  CHECK(at_marker(again, "raw") == at_marker(again, "expected_raw"));
  CHECK_THAT(read_file(work.path() / "out/case.gtkw"),
             ContainsSubstring(fmt::format(" {} -1", timing.at("marker").integer() * 10 + 5)));

  CHECK(work.run_for_result({"replay", "out/case.json", "--set", "rounding=half_up", "--no-wave"}).status == exit_pass);
  CHECK(fs::exists(work.path() / "out/case.json"));
}

TEST_CASE("a case of format version 1 opens, and its waveform has the sum that the port cannot hold") {
  const Workspace work;
  const fs::path saved = in_repository("tb/tests/saved/case_v1.json");
  const Run run = work.run_for_result({"replay", saved});
  CHECK(run.status == exit_wrong_design);
  CHECK(run.result.at("failure").at("first_wrong").at("expected").text().starts_with("442368 "));
  CHECK(at_marker(run, "mismatch") == 1);
  CHECK(at_marker(run, "expected_raw_col0") == 442368);
  CHECK(at_marker(run, "raw_col0") == 442368 - 524288);
  CHECK(work.run_for_result({"replay", saved, "--no-wave", "-P", "AccWidth=20"}).status == exit_pass);
}

TEST_CASE("identify recovers a contract from one that is wrong in several keys") {
  const Workspace work;
  const Run run = work.run_for_result({"identify", wrong_rounding(), "--set", "rounding=floor", "--set",
                                       "overflow=wrap", "--set", "zero_point=3", "--set", "x=uint8"});
  INFO(run.output);
  REQUIRE(run.status == exit_pass);
  const Value& contract = run.result.at("contract");
  CHECK(contract.at("rounding").text() == "half_up");
  CHECK(contract.at("overflow").text() == "saturate");
  CHECK(contract.at("zero_point").integer() == 0);
  CHECK_THAT(run.output, ContainsSubstring("recipe = \"single\""));
  Words settings;
  for (const Value& entry : contract.entries())
    settings.insert(settings.end(), {"--set", entry.key + "=" + to_toml(entry)});
  CHECK(work.check(wrong_rounding(), settings).status == exit_pass);
}

TEST_CASE("vectors go through the RTL") {
  const Workspace work;
  const auto with_rows = [&](const std::string& rows, Words options = {}) {
    options.insert(options.end(), {"--vectors", work.write("rows.csv", std::string(vector_header) + rows)});
    return check_engine(work, 20, options);
  };
  const std::string fits = "9,1,1,0,-128,127,exact,half_even,saturate,4\n";
  const std::string too_wide = "9,1,1,0,-32768,32767,exact,half_even,saturate,4\n";
  const Run good =
      with_rows(fits + too_wide + "-300000,3,12,5,-100,90,exact,half_even,saturate,-100\n", {"--allow-skipped"});
  CHECK(good.status == exit_pass);
  CHECK(to_toml(good.result.at("vectors")) == "{ rows = 3, driven = 2, skipped = 1, mismatches = 0 }");
  CHECK(with_rows(fits).status == exit_pass);
  CHECK(with_rows(fits + too_wide).status == exit_inconclusive);
  CHECK(with_rows(too_wide, {"--allow-skipped"}).status == exit_inconclusive);
  const Run bad = with_rows(fits + "9,1,1,0,-128,127,exact,half_even,saturate,5\n");
  CHECK(bad.status == exit_wrong_design);
  CHECK_THAT(bad.failure("text"), ContainsSubstring("Line 3 of the vectors expects 5"));
}

TEST_CASE("--coverage writes an lcov file") {
  const Workspace work;
  CHECK(work.check(wrong_rounding(), {"--coverage", "--set", "rounding=half_up"}).status == exit_pass);
  const std::string info = read_file(work.path() / "out/coverage.info");
  CHECK_THAT(info, ContainsSubstring("SF:" + wrong_rounding().parent_path().string()));
  CHECK_THAT(info, ContainsSubstring("\nDA:"));
  CHECK_THAT(info, !ContainsSubstring("bitexact.sv"));
}

TEST_CASE("width gives the bound of a sum, its true range, and the bits for each") {
  const Workspace work;
  const Run run = work.run({"width", "--terms", "27", "--x", "int8", "--w", "int8", "--x-zero", "-128", "--json"});
  CHECK(to_toml(parse_json(run.output, "width")) ==
        "{ bound = 881280, bits = 21, min = -881280, max = 874395, tight_bits = 21 }");
}

TEST_CASE("convert adds its columns, however the file was saved") {
  const Workspace work;
  const std::string expected =
      "9,1,1,128,0,255,exact,half_even,saturate,132,132,132,0\n300,1,1,0,-128,127,single,,saturate,127,150,127,1\n";
  const std::string text = GENERATE_COPY(
      std::string(vector_header) +
          "9,1,1,128,0,255,exact,half_even,saturate,132\n300,1,1,0,-128,127,single,,saturate,127",
      std::string(
          "\xEF\xBB\xBFMy vectors;;\r\n\r\nACC;Multiplier;Shift;Zero "
          "Point;qmin;qmax;recipe;rounding;overflow;Expected;\r\n"
          "\"9\"; 1;1;128;0;255;exact;half_even;saturate;132;\r\n;;;;\r\n300;1;1;0;-128;127;single;;saturate;127\r\n"));
  const Run run = work.run({"convert", work.write("rows.csv", text)});
  CHECK(run.status == exit_pass);
  CHECK(run.output.substr(run.output.find('\n') + 1) == expected);

  const Run wide = work.run(
      {"convert",
       work.write("rows.csv", std::string(vector_header) +
                                  "-170141183460469231731687303715884105728,-3,0,0,-128,127,single,,saturate,-128")});
  CHECK(wide.status == exit_wrong_design);
  CHECK_THAT(wide.output, ContainsSubstring(",510423550381407695195061911147652317184,127,1\n"));
  CHECK_THAT(wide.output, ContainsSubstring("rows.csv:2: expected is -128, but the reference gives 127"));
}

TEST_CASE("bad input gives one message and exit code 2") {
  const Workspace work;
  work.write("bad.csv", std::string(vector_header) +
                            "9,1,1,0,-128,127,exact,half_even,saturate,4\n4.7E+10,1,1,0,-128,127,single,,saturate,4\n");
  work.write("error.csv", std::string(vector_header) + "# A comment\n#NUM!,1,1,0,-128,127,single,,saturate,4\n");
  work.write("typo.csv", replace_all(std::string(vector_header), "expected", "expcted"));
  work.write("mine/result.json", "my notes");
  struct Row {
    Words arguments;
    std::string message;
    Words environment = {};
  };
  for (const Row& row :
       std::vector<Row>{{{"check", "--stals", "1"}, "unknown option '--stals'\n  help: the nearest is '--stalls'"},
                        {{"chekc"}, "the nearest is 'check'"},
                        {{"check", "--stalls", "200"}, "--stalls 200: error: this must be from 0 to 99"},
                        {{"check", "-P", "AccWith=19"},
                         "has no parameter 'AccWith' that can be set\n  help: the nearest is 'AccWidth'"},
                        {{"check", "--set", "rounding=half_evn"}, "the nearest is 'half_even'"},
                        {{"check"}, "'verilator' is not on PATH", {"PATH=/nowhere"}},
                        {{"check", wrong_rounding(), "--set", "rounding=half_up", "--out", "mine"},
                         "'mine/result.json' is in the way"},
                        {{"convert", "bad.csv"}, "bad.csv:3:1: error: acc is '4.7E+10'"},
                        {{"convert", "error.csv"}, "error.csv:3:1: error: acc is '#NUM!'"},
                        {{"convert", "typo.csv"}, "the header has no column 'expected'"},
                        {{"replay", "bad.csv"}, "this is not valid JSON"},
                        {{"wave", "mine"}, "there is no waveform in 'mine'"},
                        {{"width", "--terms", "3", "--x", "int8"}, "--terms, --x and --w are all needed"}}) {
    const Run run = work.run(row.arguments, row.environment);
    CHECK(run.status == exit_bad_input);
    CHECK_THAT(run.output, ContainsSubstring(row.message));
    CHECK(run.output.find("error: ") == run.output.rfind("error: "));
  }
  CHECK(read_file(work.path() / "mine/result.json") == "my notes");
}

}  // namespace bitexact::test
