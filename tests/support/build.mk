# The stage, on which a test program's scenarios run, and the simulated driver.
STAGE := shim/probe/scenarios/stage.c shim/probe/scenarios/stage.h tests/support/main.c \
	tests/support/stage.h tests/support/sim/sim.h

# OPENCL_LIBS lets a machine with no loader link to the simulated driver instead.
OPENCL_LIBS ?= -lOpenCL

include tests/support/sim/build.mk
