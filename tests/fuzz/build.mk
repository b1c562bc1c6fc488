FUZZ := $(BUILD)/tests/fuzz/fuzz
TEST_PROGRAMS += $(FUZZ)

$(FUZZ): $(wildcard tests/fuzz/*.[ch]) tests/sim/sim.h tests/sim/kernels.h
	$(TEST_CC) -o $@ $(filter %.c,$^) $(OPENCL_LIBS)

# The long runs. Other folders add theirs as prerequisites.
.PHONY: soak soak-fuzz
soak: soak-fuzz

soak-fuzz: test-programs
	SOAK=1 BUILD=$(abspath $(BUILD)) $(PYTHON) -m pytest -q -rP -n $(JOBS) tests/fuzz tests/races
