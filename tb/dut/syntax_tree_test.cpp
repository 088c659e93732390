// The forms of Verilator's dump that the installed version may not write.
#include "tb/dut/syntax_tree.hpp"

#include "tb/support/files.hpp"
#include "tb/tests/catch.hpp"

namespace bitexact {
namespace {

TEST_CASE("a loop has one form, whichever version wrote it") {
  const std::string test = R"(<lts dtype_id="1"/>)";
  const std::string body = R"(<assigndly dtype_id="2"><const/><varref/></assigndly>)";
  const std::string step = R"(<assign dtype_id="3"><add/><varref/></assign>)";
  const std::string form =
      GENERATE("<while><begin/><begin>{}</begin><begin>{}</begin><begin>{}</begin></while>",  // 5.006
               "<while><begin>{}</begin><begin>{}</begin><begin>{}</begin></while>",          // 5.040
               "<loop><begin><looptest>{}</looptest>{}</begin><begin>{}</begin></loop>");     // 5.042
  const ScratchFolder scratch;
  write_file(scratch.path() / "dump", "<verilator_xml><netlist>" + fmt::format(fmt::runtime(form), test, body, step) +
                                          "</netlist></verilator_xml>");
  std::vector<std::string> kinds;
  read_xml_tree(scratch.path() / "dump").root.for_each([&](const SyntaxNode& node) { kinds.push_back(node.kind); });
  CHECK(join(kinds, " ") == "netlist loop looptest lts assigndly const varref assign add varref");
}

TEST_CASE("a dump that has signed arithmetic and no signed type is refused") {
  const ScratchFolder scratch;
  write_file(scratch.path() / "meta", R"({"files": {}})");
  const auto read_with = [&](const std::string& sign) {
    write_file(scratch.path() / "dump",
               R"({"type": "NETLIST", "modulesp": [{"type": "MULS", "dtypep": "A"}],
                   "miscsp": [{"type": "BASICDTYPE", "addr": "A", "range": "7:0")" +
                   sign + "}]}");
    return read_json_tree(scratch.path() / "dump", scratch.path() / "meta");
  };
  const SyntaxTree tree = read_with(R"(, "signed": true)");
  CHECK(tree.type_of(tree.root.children.at(0)).is_signed);
  CHECK_THROWS_AS(read_with(""), InputError);
}

TEST_CASE("the items of an array's value run from its lowest index up, or are not taken for items") {
  const ScratchFolder scratch;
  write_file(scratch.path() / "meta", R"({"files": {}})");
  const auto items_with = [&](const std::string& list) {
    write_file(scratch.path() / "dump", R"({"type": "INITARRAY", "initList": ")" + list + R"(", "initsp": [
      {"type": "INITITEM", "addr": "A"}, {"type": "INITITEM", "addr": "B"}, {"type": "INITITEM", "addr": "C"}]})");
    const SyntaxTree tree = read_json_tree(scratch.path() / "dump", scratch.path() / "meta");
    std::string ids;
    for (const SyntaxNode& item : tree.root.children) ids += item.is("inititem") ? item.id : "";
    return ids;
  };
  CHECK(items_with(" [0]=A [1]=B [2]=C") == "ABC");
  CHECK(items_with(" [0]=C [1]=B ...") == "CBA");
  CHECK(items_with(" [0]=B [1]=A ...").empty());
}

}  // namespace
}  // namespace bitexact
