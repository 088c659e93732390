# The tools and libraries from conda-forge, for machines without apt or without root. scripts/setup.sh installs them.
name: bitexact
channels:
  - conda-forge
  - nodefaults
dependencies:
  - cxx-compiler
  - binutils
  - cmake>=3.25
  - ninja
  - make
  - pkg-config
  - verilator
  - lz4-c # Verilator's FST writer
  - zlib
  - cli11
  - fmt
  - tomlplusplus
  - nlohmann_json
  - gmp
  - pugixml
  - libzip
  - xxhash
  - cadical
  - catch2
  - yosys
  - iverilog
  - gtkwave
  - python=3.12 # The last that the all-integer LiteRT is built for
