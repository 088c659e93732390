#include "tb/report/html.hpp"

#include <pugixml.hpp>

#include "tb/tests/catch.hpp"

namespace bitexact {
namespace {

constexpr std::string_view failed_result = R"({
  "verdict": "fail", "out": {"compared": 1234567, "mismatches": 3},
  "coverage": {"hit": 1, "unreachable": 0, "missed": 1,
               "goals": [{"name": "a tie", "status": "hit"}, {"name": "<b>", "status": "missed"}]},
  "accumulator": {"bits_present": 19, "bits_needed": 20, "bits_seen": 20},
  "pre_clip": {"min": -256, "max": "18446744073709551616", "low_limit": -128, "high_limit": 127, "histogram": [
    {"from": -256, "to": -129, "count": 1}, {"from": -128, "to": -1, "count": 9}, {"from": 0, "to": 127, "count": 9},
    {"from": 128, "to": "18446744073709551616", "count": 1}]},
  "layers": [{"name": "<b>", "macs": 50}, {"name": "dense", "macs": 200}],
  "failure": {"stage": "output", "kind": "rounding", "text": "<b>Ties</b> round up.", "replay": "bitexact replay '<b>'",
    "lanes": {"rows": 2, "cols": 3, "mismatches": [0, 0, 0, 0, 0, 3]},
    "timing": {"first_cycle": 10, "marker": 12, "signals": [{"name": "<b>", "values": ["1", "1", "-7", "<b>"]}]}}})";

class Page {
 public:
  explicit Page(const std::vector<JudgedRun>& runs) {
    REQUIRE(document_.load_string(html_page("a\"; rm <b>", runs).c_str()));
  }
  std::string operator[](const char* xpath) const { return pugi::xpath_query(xpath).evaluate_string(document_); }

 private:
  pugi::xml_document document_;
};

TEST_CASE("the page draws each part of a failure where its numbers put it") {
  const Page page({judged_by_result("run", parse_json(failed_result, "result"))});
  CHECK(page["//h1/span"] == "failed");
  CHECK(page["//div[dt='Outputs']/dd"] == "3 wrong of 1,234,567");
  CHECK(page["//figure[figcaption='Accumulator bits']/p"] == "1 short of the largest sum.");
  CHECK(page["concat(//line[1]/@x1, ' ', //line[2]/@x1)"] == "25.00% 75.00%");
  CHECK(page["count(//svg[@class='histogram']/rect[@class='warn'])"] == "2");
  CHECK(page["//svg[@class='lanes']/rect[@class='bad']/title"] == "row 1, column 2: 3 wrong");
  CHECK(page["concat(//tr[1]/td[@class='marked'], ' ', //tr[2]/td[@class='marked'])"] == "12 -7");
  CHECK(page["//figure[figcaption='MACs by layer']//div[@class='track']/span/@style"] == "width:25.00%");
}

TEST_CASE("the page says what a verdict leaves out") {
  const Page page({judged_by_result("run", parse_json(R"({"verdict": "pass",
    "layers": [{"name": "a", "runtime": {"compared": 9, "mismatches": 2}},
               {"name": "b", "runtime": {"compared": 0, "mismatches": 0}, "cannot_express": ["x is int16"]}],
    "not_checked": [{"name": "p", "op": "Pool", "reason": ""}, {"name": "c", "op": "Conv", "reason": "it is float"}],
    "proof": {"assumed": ["reset is held"]},
    "mutants": {"killed": 3, "equivalent": 2, "survived": 1,
                "survivors": [{"file": "a.sv", "line": 7, "fault": "bit 0 is stuck", "note": "not decided"}]}})",
                                                      "result"))});
  CHECK(page["concat(//ul[1]/li[1], '|', //ul[1]/li[2], '|', //ul[1]/li[3])"] == "b: x is int16|c: it is float|Pool");
  CHECK(page["concat(//span[@class='number'][1], '|', //span[@class='number'][2])"] == "2|not compared");
  CHECK(page["//ul[2]"] == "reset is held");
  CHECK(page["//ul[3]"] == "a.sv:7: bit 0 is stuck; not decided");
  CHECK(page["//div[dt='Mutants']/dd"] == "3 killed, 2 equivalent, 1 survived");
}

TEST_CASE("the histogram shows as clipped only what was") {
  const auto clipped_bars = [](const std::string& bins) {
    const std::string result =
        R"({"verdict": "pass", "pre_clip": {"min": -128, "max": 5, "low_limit": -128, "high_limit": 127, )"
        R"("histogram": [)" +
        bins + "]}}";
    return Page({judged_by_result("run", parse_json(result, "result"))})["count(//rect[@class='warn'])"];
  };
  CHECK(clipped_bars(R"({"from": -255, "to": -128, "count": 7})") == "0");
  CHECK(clipped_bars(R"({"from": -127, "to": -64, "count": 7, "clipped": 2})") == "1");
}

TEST_CASE("the page draws how a difference grows, and each point of a sweep") {
  const Page page({judged_by_result("run", parse_json(R"({"verdict": "pass",
    "layers": [{"name": "a", "carried": {"outputs": 100, "changed": 10, "largest": 1}}],
    "end_to_end": {"outputs": 10, "changed": 4, "largest": 3},
    "sweep": {"chosen": "A=2", "points": [{"name": "A=1", "outputs": 10, "changed": 9, "holds": false},
                                          {"name": "A=2", "outputs": 10, "changed": 0, "holds": true}]}})",
                                                      "result"))});
  CHECK(page["//figure[1]//span[@class='bad']/@style"] == "width:90.00%");
  CHECK(page["//figure[1]//span[@class='number'][2]"] == "none (chosen)");
  CHECK(page["//figure[2]//span[@class='warn']/@style"] == "width:25.00%");
  CHECK(page["//figure[2]//span[@class='number'][2]"] == "40.0%, by at most 3");
}

TEST_CASE("the page does not round nearly all up to all") {
  const char* result = R"({"verdict": "pass", "end_to_end": {"outputs": 10000, "changed": 9999, "largest": 1}})";
  const Page page({judged_by_result("run", parse_json(result, "result"))});
  CHECK(page["//span[@class='number']"] == "99.9%, by at most 1");
}

TEST_CASE("the page is self-contained and keeps names as text") {
  const Page page({judged_by_result("<b>", parse_json(failed_result, "result"))});
  CHECK(page["count(//b | //script | //*[@src or @href])"] == "0");
  CHECK(page["//title"] == "a\"; rm <b>: failed");
  CHECK(page["//pre"] == "bitexact replay '<b>'");
}

TEST_CASE("the page puts the worst run first, and calls an unfinished suite inconclusive") {
  const Page page({{.name = "good", .outcome = RunOutcome::passed}, {.name = "lost"}});
  CHECK(page["//h1/span"] == "inconclusive");
  CHECK(page["//summary/span[2]"] == "lost");
  CHECK(page["//body/p"] == "2 runs: 1 passed, 1 not run.");
}

}  // namespace
}  // namespace bitexact
