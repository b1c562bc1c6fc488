SCENARIO := $(BUILD)/tests/scenarios/scenario
STAGE := tests/scenarios/stage.c tests/scenarios/stage.h tests/sim/sim.h tests/sim/kernels.h
TEST_PROGRAMS += $(SCENARIO)

# OPENCL_LIBS lets a machine with no loader link to the simulated driver instead.
OPENCL_LIBS ?= -lOpenCL

$(SCENARIO): $(wildcard tests/scenarios/*.c) $(STAGE)
	$(TEST_CC) -o $@ $(filter %.c,$^) $(OPENCL_LIBS)

.PHONY: demo
demo: all $(SCENARIO)
	@scripts/demo.sh $(LAUNCHER) $(SCENARIO)
