# A thin front to CMake, the scripts and the bitexact program. `make help` lists the targets.
SHELL := bash
BUILD ?= build
JOBS ?= $(shell nproc)
CMAKE_FLAGS ?=
PREFIX ?= /usr/local
FUZZ_SECONDS ?= 300
SANITIZERS := -g1 -fsanitize=address,undefined -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS
# A stack for each of GMP's many allocations makes the tests 40 times slower. The DPI library is loaded by a plain program.
ASAN_OPTIONS ?= malloc_context_size=0:verify_asan_link_order=0

# Where scripts/setup.sh puts the conda-forge tools, if it has to.
CONDA_ENV := $(abspath $(BUILD))/env
export BUILD
unexport PREFIX  # The pkg-config of conda would take it for its own.
export PATH := $(CONDA_ENV)/bin:$(PATH)
export CMAKE_PREFIX_PATH := $(CONDA_ENV)$(if $(CMAKE_PREFIX_PATH),:$(CMAKE_PREFIX_PATH))

BITEXACT := $(BUILD)/bitexact
OUT := $(BUILD)/out
COMPILE = cmake --build $(BUILD) --parallel $(JOBS)

.DEFAULT_GOAL := help
.PHONY: help setup configure build sim test manual demo wave regress install package sanitize fuzz lint format clean
.NOTPARALLEL:
MAKEFLAGS += --no-print-directory

help: ## List these targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "  make %-10s %s\n", $$1, $$2 }' Makefile

sim: build ## Check the built-in engine against the golden reference, then run a small network through it
	$(BITEXACT) check --out $(OUT)/sim
	$(BITEXACT) model examples/network/shapes.npz --out $(OUT)/network

test: NEEDS += test
test: configure ## Build and run the tests
	@$(COMPILE)
	ctest --test-dir $(BUILD) --parallel $(JOBS) --output-on-failure --no-tests=error $(CTEST_FLAGS)

manual: NEEDS += test
manual: configure ## Run the manual's commands, and write what they print into its pages
	@$(COMPILE) --target rewrite_manual

demo: build ## Show two faults being found: a narrow accumulator and a wrong rounding
	@scripts/demo.sh $(BITEXACT) $(OUT)

wave: NEEDS += wave
wave: build ## Open the waveform of the last `make demo`, or else of a passing run, in GTKWave
	@if [[ -d $(OUT)/wrong_rounding ]]; then $(BITEXACT) wave $(OUT)/wrong_rounding; \
	else $(BITEXACT) check --wave --out $(OUT)/sim && $(BITEXACT) wave $(OUT)/sim; fi

.PHONY: prove bench synth
prove: NEEDS += formal
prove: build ## Prove the built-in conversion blocks for every input
	@scripts/prove.sh $(BITEXACT) $(OUT) $(JOBS)

bench: build ## Measure speed beside conventional testbenches; ARGS=--quick is shorter, ARGS=--help has more
	@scripts/bench.py --build $(BUILD) $(ARGS)

synth: NEEDS += synth
synth: build ## Synthesize the built-in blocks and check a gate-level engine; ARGS=--write updates the manual
	@scripts/synth.py --build $(BUILD) --jobs $(JOBS) $(ARGS)

build: configure ## Build the program, build/bitexact
	@$(COMPILE) --target bitexact

regress: build ## Run the project's own suite; ARGS="--filter engine" passes options
	$(BITEXACT) regress regress.toml --jobs $(JOBS) --out $(OUT)/regress $(ARGS)

install: build ## Install below PREFIX (default /usr/local)
	cmake --install $(BUILD) --prefix "$(PREFIX)"

package: NEEDS += package
package: build ## Build the Debian package, build/bitexact_*.deb
	cd $(BUILD) && cpack

sanitize: NEEDS += test
sanitize: setup ## Run the tests under AddressSanitizer and UndefinedBehaviorSanitizer
	@ASAN_OPTIONS=$(ASAN_OPTIONS) $(MAKE) test BUILD=$(BUILD)/sanitize CMAKE_FLAGS="-DCMAKE_CXX_FLAGS='$(SANITIZERS)'"

fuzz: NEEDS += fuzz
fuzz: setup ## Fuzz each parser under the sanitizers for FUZZ_SECONDS (default 300)
	@cmake -S . -B $(BUILD)/fuzz -G Ninja --log-level=WARNING -DBITEXACT_TESTS=OFF -DCMAKE_CXX_COMPILER=clang++ \
	  -DCMAKE_BUILD_TYPE=None -DCMAKE_CXX_FLAGS='$(SANITIZERS) -fsanitize=fuzzer-no-link'
	@cmake --build $(BUILD)/fuzz --parallel $(JOBS) --target fuzzers
	@scripts/fuzz.sh $(BUILD)/fuzz $(FUZZ_SECONDS)

lint: NEEDS += lint
lint: configure ## Run the format checks and linters; ONLY="format tidy rtl python shell" picks some
	@JOBS=$(JOBS) scripts/lint.sh $(ONLY)

format: NEEDS += lint
format: setup ## Lay out the C++ and Python sources as `make lint` wants them
	@scripts/lint.sh reformat

setup: ## Install what is missing
	@scripts/setup.sh $(NEEDS)

configure: setup
	@[[ -f $(BUILD)/build.ninja && $(words $(CMAKE_FLAGS)) == 0 ]] || cmake -S . -B $(BUILD) -G Ninja --log-level=WARNING $(CMAKE_FLAGS)

clean: ## Remove the build folder
	@[[ ! -e $(BUILD) || -f $(BUILD)/CMakeCache.txt ]] || { echo "$(BUILD) is not a build folder" >&2; exit 2; }
	rm -rf $(BUILD)
