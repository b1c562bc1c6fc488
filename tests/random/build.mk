FUZZ := $(BUILD)/tests/random/fuzz
COMPARE := $(BUILD)/tests/random/compare
WRONG_LIBRARIES := $(patsubst %,$(BUILD)/tests/random/%.so, \
	does_nothing always_finds flushes_at_query finishes_with_marker)
TEST_PROGRAMS += $(FUZZ) $(COMPARE) $(WRONG_LIBRARIES) debug-library

# The library with its assertions, which check the model at every unlock.
.PHONY: debug-library
debug-library:
	$(MAKE) BUILD=$(BUILD)/debug CPPFLAGS='$(CPPFLAGS) -DCLAUTOFLUSH_DEBUG' CFLAGS='-O0 -g' \
		$(BUILD)/debug/libclautoflush.so

$(FUZZ): $(wildcard tests/random/*.[ch]) tests/support/sim/sim.h tests/support/sim/kernels.h
	$(TEST_CC) -o $@ $(filter %.c,$^) $(OPENCL_LIBS)

$(COMPARE): $(filter-out %/main.c %/model.c,$(wildcard tests/random/*.[ch])) \
		$(wildcard tests/random/compare/*.[ch]) tests/support/sim/sim.h tests/support/sim/kernels.h
	$(TEST_CC) -o $@ $(filter %.c,$^) $(OPENCL_LIBS)

$(WRONG_LIBRARIES): $(BUILD)/tests/random/%.so: tests/random/wrong/wrong.c
	$(TEST_CC) -shared -fPIC -DMISTAKE='"$*"' -o $@ $< -ldl

# The long runs. Other folders add theirs as prerequisites.
.PHONY: soak soak-fuzz
soak: soak-fuzz

soak-fuzz: test-programs
	SOAK=1 BUILD=$(abspath $(BUILD)) $(PYTHON) -m pytest -q -rP -n $(JOBS) tests/random \
		tests/cure/test_races.py
