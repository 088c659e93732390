// The build cache: a model is reused while nothing that matters has changed, and never after.
#include "tb/dut/elaborate.hpp"
#include "tb/dut/model.hpp"
#include "tb/tests/planted.hpp"

namespace bitexact::test {
namespace {

// Right while everything that it adds to its input is 0.
class Adder : public Workspace {
 public:
  Adder() {
    write("adder.sv", R"(`include "outer.svh"
module adder #(parameter int Extra = 0) (input byte d, output byte q);
  byte table_q[1], other;
  initial $readmemh("table.hex", table_q);
  found_by_name u_other (other);
  assign q = d + byte'(Extra) + `INNER + other + table_q[0];
endmodule
)");
    write("second/outer.svh", "`include \"inner.svh\"\n");
    write("second/inner.svh", "`define INNER 8'd0\n");
    write("second/found_by_name.sv", "module found_by_name (output byte q); assign q = 0; endmodule\n");
    write("first/README", "");
    write("table.hex", "00\n");
    write("design.toml", R"([rtl]
top = "adder"
sources = ["*.sv"]
include_dirs = ["first", "second"]
)" + std::string(byte_to_byte));
  }

  [[nodiscard]] fs::path design() const { return path() / "design.toml"; }
  [[nodiscard]] int status(const Words& options = {}) const { return check(design(), options).status; }
  [[nodiscard]] std::string digest() const { return load_design(design()).netlist.digest; }

  // Keeps the file's time, as a checkout or a copy may.
  void edit(const std::string& name, const Edit& edit) const {
    const auto time = fs::last_write_time(path() / name);
    fs::last_write_time(write(name, edited(read_file(path() / name), {edit})), time);
  }
};

}  // namespace

TEST_CASE("a model is rebuilt after an edit that matters, and only then") {
  const Adder adder;
  REQUIRE(adder.status() == exit_pass);
  adder.write("adder.sv", read_file(adder.path() / "adder.sv"));
  adder.edit("design.toml", {R"(out = "int8")", "out = \"int8\"\noverflow = \"wrap\""});
  CHECK(build_model(load_design(adder.design())).was_cached);

  CHECK(adder.status({"-P", "Extra=1"}) == exit_wrong_design);
  CHECK(adder.status() == exit_pass);

  adder.edit("second/inner.svh", {"8'd0", "8'd1"});
  CHECK(adder.status() == exit_wrong_design);
  adder.edit("second/inner.svh", {"8'd1", "8'd0"});
  CHECK(build_model(load_design(adder.design())).was_cached);

  adder.edit("table.hex", {"00", "01"});
  CHECK(adder.status() == exit_wrong_design);
}

TEST_CASE("everything that Verilator reads, or would now read, is in the key") {
  const Adder adder;
  std::string before = adder.digest();
  const auto changed = [&] { return std::exchange(before, adder.digest()) != before; };
  CHECK_FALSE(changed());

  adder.edit("adder.sv", {"d + ", "d - "});
  CHECK(changed());
  adder.edit("second/found_by_name.sv", {"q = 0", "q = 1"});
  CHECK(changed());
  adder.write("first/inner.svh", "`define INNER 8'd2\n");  // It hides the one in second/.
  CHECK(changed());
  adder.write("found_by_name.sv", read_file(adder.path() / "second/found_by_name.sv"));  // The glob gains a file.
  CHECK(changed());
  for (const char* key : {"defines = { A = 1 }", "parameters = { Extra = 2 }", R"(verilator_args = ["-DB"])"}) {
    adder.edit("design.toml", {"[contract]", std::string(key) + "\n[contract]"});
    CHECK(changed());
  }
}

TEST_CASE("another version of Verilator does not get the old results") {
  const Adder adder;
  const std::string path = adder.intercept_verilator(
      R"sh(if [ "$1" = --version ]; then echo "$("$REAL" --version) $BUILD_NAME"; exit; fi
case " $* " in *" -E "*) exec "$REAL" "$@";; esac
echo ran >> )sh" +
      shell_word((adder.path() / "runs").string()));
  const auto runs_after = [&](const std::string& name) {
    const Words environment{path, "BUILD_NAME=" + name, "BITEXACT_CACHE=" + (adder.path() / "cache").string()};
    CHECK(adder.run({"init", "adder.sv", "-I", "second"}, environment).status == exit_pass);
    return split(read_file(adder.path() / "runs")).size();
  };
  const std::size_t first = runs_after("old");
  CHECK(runs_after("old") == first);
  CHECK(runs_after("new") > first);
}

TEST_CASE("a file in the cache that was cut off is made again") {
  const Adder adder;
  const Design design = load_design(adder.design());
  const fs::path library = build_model(design).path;
  const auto size = fs::file_size(library);
  fs::resize_file(library, size / 2);
  CHECK_FALSE(build_model(design).was_cached);
  CHECK(fs::file_size(library) == size);

  const Words own_cache{"BITEXACT_CACHE=" + (adder.path() / "cache").string()};
  const auto draft = [&] { return adder.run({"init", "adder.sv", "-I", "second"}, own_cache).output; };
  const std::string whole = draft();
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(adder.path() / "cache/netlists")) {
    if (entry.is_regular_file()) fs::resize_file(entry.path(), entry.file_size() / 2);
  }
  CHECK(draft() == whole);
}

TEST_CASE("a design that no longer builds does not pass on its old model") {
  const Adder adder;
  std::ignore = adder.digest();
  fs::remove(adder.path() / "second/inner.svh");
  CHECK(adder.status() == exit_bad_input);
}

}  // namespace bitexact::test
