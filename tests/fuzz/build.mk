FUZZ := $(BUILD)/tests/fuzz/fuzz
COMPARE := $(BUILD)/tests/fuzz/compare
WRONG_LIBRARIES := $(patsubst %,$(BUILD)/tests/fuzz/%.so, \
	does_nothing always_finds flushes_at_query finishes_with_marker)
TEST_PROGRAMS += $(FUZZ) $(COMPARE) $(WRONG_LIBRARIES)

$(FUZZ): $(wildcard tests/fuzz/*.[ch]) tests/sim/sim.h tests/sim/kernels.h
	$(TEST_CC) -o $@ $(filter %.c,$^) $(OPENCL_LIBS)

$(COMPARE): $(filter-out %/main.c %/model.c,$(wildcard tests/fuzz/*.[ch])) \
		$(wildcard tests/fuzz/compare/*.[ch]) tests/sim/sim.h tests/sim/kernels.h
	$(TEST_CC) -o $@ $(filter %.c,$^) $(OPENCL_LIBS)

$(WRONG_LIBRARIES): $(BUILD)/tests/fuzz/%.so: tests/fuzz/wrong/wrong.c
	$(TEST_CC) -shared -fPIC -DMISTAKE='"$*"' -o $@ $< -ldl

# The long runs. Other folders add theirs as prerequisites.
.PHONY: soak soak-fuzz
soak: soak-fuzz

soak-fuzz: test-programs
	SOAK=1 BUILD=$(abspath $(BUILD)) $(PYTHON) -m pytest -q -rP -n $(JOBS) tests/fuzz tests/races
