SCENARIO := $(BUILD)/tests/scenarios/scenario
STAGE := shim/probe/scenarios/stage.c shim/probe/scenarios/stage.h tests/scenarios/main.c \
	tests/scenarios/stage.h tests/sim/sim.h
TEST_PROGRAMS += $(SCENARIO)

# OPENCL_LIBS lets a machine with no loader link to the simulated driver instead.
OPENCL_LIBS ?= -lOpenCL

$(SCENARIO): $(wildcard shim/probe/scenarios/*.c tests/scenarios/*.c) $(STAGE)
	$(TEST_CC) -o $@ $(filter %.c,$^) $(OPENCL_LIBS)

.PHONY: demo
demo: all $(SCENARIO)
	@scripts/demo.sh $(LAUNCHER) $(SCENARIO)
