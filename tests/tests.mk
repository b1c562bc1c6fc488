# The tests and the linters. Each folder's build.mk adds its programs to TEST_PROGRAMS.
TEST_CPPFLAGS := -D_GNU_SOURCE -Itests -DCL_TARGET_OPENCL_VERSION=300 -DCL_ENABLE_BETA_EXTENSIONS \
	$(foreach v,1_0 1_1 1_2 2_0 2_2,-DCL_USE_DEPRECATED_OPENCL_$v_APIS)
TEST_CC = mkdir -p $(@D) && \
	$(CC) -std=c11 -pthread $(TEST_CPPFLAGS) $(CPPFLAGS) $(WARNINGS) $(CFLAGS) $(LDFLAGS)
TEST_PROGRAMS := $(BUILD)/clautoflush-lint
JOBS ?= $(shell nproc)

# The other folders use what these two define.
FIRST := tests/support/build.mk tests/cure/build.mk
include $(FIRST) $(filter-out $(FIRST),$(wildcard tests/*/build.mk))

.PHONY: test test-programs check check-format check-warnings check-scripts check-cure

$(TEST_PROGRAMS): | after-deps

test-programs: all $(TEST_PROGRAMS)

# TESTS narrows the run: make test TESTS='tests/cure -k rusticl'.
test: | after-deps
	$(MAKE) -j$(JOBS) test-programs
	BUILD=$(abspath $(BUILD)) $(PYTHON) -m pytest -q -n $$((2 * $(JOBS))) $(or $(TESTS),tests)

# The sample of a saved kernel folder is data, and must stay as the library wrote it.
C_FILES = $(filter-out tests/lint/saved/%, \
	$(shell find include shim tests -name '*.[ch]' -o -name '*.cpp'))
TIDY_GOALS = $(addprefix tidy/,$(filter-out %.h,$(C_FILES)))

check: | after-deps
	$(MAKE) -j$(JOBS) check-format check-scripts check-warnings $(TIDY_GOALS)
	$(MAKE) -j$(JOBS) check-cure

check-format:
	clang-format --dry-run -Werror $(C_FILES)

check-scripts:
	shellcheck .ci/run $(shell find scripts tests -name '*.sh')
	$(PYTHON) -m flake8 --max-line-length 100 tests

STRICT = BUILD=$(BUILD)/strict WARNINGS='$(WARNINGS) -Werror'

check-warnings:
	$(MAKE) $(STRICT) all $(BUILD)/strict/clautoflush-lint
	scripts/layers.sh $(BUILD)/strict/shim $(LAYERS)
	$(MAKE) BUILD=$(BUILD)/strict-clang WARNINGS='$(WARNINGS) -Werror' CC=clang all

# The cure links without its observers, and then still makes exactly the flushes that it should.
check-cure: $(SCENARIO) $(SIM)
	$(MAKE) $(STRICT) LDFLAGS=-Wl,--no-undefined $(BUILD)/strict/libcure.so
	MUTANT=$(abspath $(BUILD))/strict/libcure.so BUILD=$(abspath $(BUILD)) $(PYTHON) -m pytest -q \
		-n $$((2 * $(JOBS))) tests/cure/test_scenarios.py -k 'exactly_these or each_personality'

tidy/shim/%: TIDY_FLAGS = -std=c11 $(SHIM_CPPFLAGS)
tidy/shim/lint/%: TIDY_FLAGS = -std=c11 $(LINT_CPPFLAGS)
# The analyzer takes most of the time. In the tests it explores a third as far as in the product.
tidy/tests/%: TIDY_FLAGS = $(TEST_CPPFLAGS) -Xclang -analyzer-config -Xclang max-nodes=75000
tidy/%:
	@clang-tidy --quiet $* -- $(TIDY_FLAGS) -fno-caret-diagnostics
