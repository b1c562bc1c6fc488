# The stage, on which a test program's scenarios run, and the simulated driver.
STAGE := shim/probe/scenarios/stage.c shim/probe/scenarios/stage.h tests/support/main.c \
	tests/support/stage.h tests/support/measure.h tests/support/sim/sim.h

# OPENCL_LIBS lets a machine with no loader link to the simulated driver instead.
OPENCL_LIBS ?= -lOpenCL

# What footprint.py measures with.
TEST_PROGRAMS += $(BUILD)/tests/support/libcensus.so $(BUILD)/tests/support/libcalls.so

$(BUILD)/tests/support/lib%.so: tests/support/census/%.c tests/support/measure.h
	$(TEST_CC) -shared -fPIC -o $@ $< -ldl

include tests/support/sim/build.mk
