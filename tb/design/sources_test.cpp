// File lists as Verilator takes them, paths through links, and the files that sources name.
#include "tb/design/named_files.hpp"
#include "tb/tests/support.hpp"

namespace bitexact::test {
namespace {

// A project whose design file is at its root, and whose one list is sim/files.f.
class Project {
 public:
  Project() {
    for (const char* name : {"rtl/a.sv", "rtl/b.v", "rtl/with blank.sv", "inc/h.vh"}) work.write(name, "");
  }

  [[nodiscard]] Sources read(std::string_view list) const {
    work.write("sim/files.f", list);
    return read_sources(parse_toml("top = 'dut'\nsources = 'sim/files.f'", "design.toml"), work.path());
  }
  [[nodiscard]] std::string names(const std::vector<fs::path>& paths) const {
    Words words;
    for (const fs::path& path : paths) words.push_back(path.lexically_relative(work.path()));
    return join(words);
  }

  Workspace work;
};

TEST_CASE("a list is split into words as Verilator splits it") {
  const Project project;
  const Sources sources = project.read(
      "# a comment\r\n+define+A=\\\"a.hex\\\"+B -DC=\"1 + 2\" -DD='\"x y\"' -DE=8'hff -DGONE -UGONE\r\n"
      "../rtl/a.sv/* b.sv */ \"../rtl/with blank.sv\" // c.sv\r\n../rtl/*.v -GW=3 -pvalue+V=4");
  CHECK(sources.defines == Words{"A=\"a.hex\"", "B", "C=1 + 2", "D=\"x y\"", "E=8'hff"});
  CHECK(project.names(sources.files) == "rtl/a.sv, rtl/with blank.sv, rtl/b.v");
  CHECK(sources.parameters.size() == 2);
  for (const char* wrong : {"../rtl/a.sv /* open", "../rtl/a.sv \"open", "../rtl/a.sv --top-module", "../rtl/none.sv"})
    CHECK_THROWS_AS(project.read(wrong), InputError);
}

TEST_CASE("a list's paths start from the list or from the design file, and sources may be in include folders") {
  const Project project;
  const Sources from_root = project.read("+incdir+inc -y . rtl/a.sv");
  CHECK(project.names(from_root.files) == "rtl/a.sv");
  CHECK(fs::equivalent(from_root.include_dirs.at(1), project.work.path()));
  CHECK(project.names(project.read("b ../rtl/a.sv -y ../rtl").files) == "rtl/b.v, rtl/a.sv");
  project.work.write("sim/more.vc", "rtl/b.v");
  CHECK(project.names(project.read("-f sim/more.vc").files) == "rtl/b.v");
  project.work.write("sim/rtl/a.sv", "");
  CHECK(project.names(project.read("rtl/a.sv").files) == "sim/rtl/a.sv");
}

TEST_CASE("options for the user's own build are dropped with their values, and the others are kept") {
  const Project project;
  project.work.write("main.cpp", "#include \"Vtb.h\"\nint main(int argc, char** argv) {}\n");
  project.work.write("dpi.cc", "#include \"Vdut__Dpi.h\"\nint twice(int v) { return 2 * v; }\n");
  const Sources sources = project.read(
      "--cc --exe --build -j 4 -j --threads 2 --trace-depth 3 --no-trace-params -o sim.exe --Mdir obj.d -O3 "
      "--x-assign fast --top-module tb --timescale 1ns/1ps --unroll-count 99 -Wno-WIDTH --default-language 1364-2005 "
      "-CFLAGS \"-DFAST -I../inc\" -LDFLAGS -lm rtl/a.sv main.cpp dpi.cc");
  CHECK(sources.verilator_args == split("--timescale 1ns/1ps --unroll-count 99 -Wno-WIDTH +1364-2005ext+v"));
  CHECK(sources.c_flags == Words{"-DFAST", "-I" + (project.work.path() / "inc").string()});
  CHECK(sources.link_flags == Words{"-lm"});
  CHECK(project.names(sources.c_files) == "dpi.cc");
  CHECK(sources.defines.empty());
}

TEST_CASE("a path that leaves a linked folder names the file that the system opens") {
  const Project project;
  project.work.write("elsewhere/deep/files.f", "../a.sv");
  project.work.write("elsewhere/a.sv", "");
  project.work.write("sim/a.sv", "");
  fs::create_directory_symlink(project.work.path() / "elsewhere/deep", project.work.path() / "sim/link");
  for (const char* list : {"link/../a.sv", "-F link/files.f"})
    CHECK(fs::equivalent(project.read(list).files.at(0), project.work.path() / "elsewhere/a.sv"));
}

TEST_CASE("included files, library modules and memory images are found in the text") {
  const Project project;
  project.work.write("rtl/a.sv", R"(`include "h.vh"
    module dut; b u (); /* unused u (); "unused.hex" */
      initial $readmemh("rom.hex", m);
      initial $readmemh($sformatf("data/w%0d.hex", 1), m);
      initial $readmemh({"more", "/last.hex"}, m);
    endmodule)");
  for (const char* name : {"rtl/unused.v", "unused.hex", "rom.hex", "data/w0.hex", "data/w1.hex", "more/last.hex"})
    project.work.write(name, "");
  const NamedFiles named = named_files(project.read("+incdir+inc -y rtl rtl/a.sv"));
  CHECK(project.names(named.included) == "inc/h.vh");
  CHECK(project.names(named.modules) == "rtl/b.v");
  Words data;
  for (const DataFile& file : named.data) data.push_back(file.name);
  std::ranges::sort(data);
  CHECK(join(data) == "data/w0.hex, data/w1.hex, more/last.hex, rom.hex");
}

}  // namespace
}  // namespace bitexact::test
