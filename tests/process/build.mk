# A program that exits, forks and takes signals, and a preload that makes the library's calls fail.
TEST_PROGRAMS += $(BUILD)/tests/process/life $(BUILD)/tests/process/libstarve.so

$(BUILD)/tests/process/life: $(addprefix tests/process/,main.c work.c tour.c exits.c forks.c process.c) \
		tests/process/work.h tests/support/sim/sim.h tests/support/sim/kernels.h
	$(TEST_CC) -o $@ $(filter %.c,$^) -lOpenCL

$(BUILD)/tests/process/libstarve.so: tests/process/starve.c
	$(TEST_CC) -shared -fPIC -o $@ $< -ldl

# A program with fork handlers and exit handlers, which cancels threads and restricts itself.
TEST_PROGRAMS += $(BUILD)/tests/process/host

$(BUILD)/tests/process/host: \
		$(addprefix tests/process/,fork_handlers.c cancels.c during_exit.c seccomp.c) $(STAGE)
	$(TEST_CC) -o $@ $(filter %.c,$^) $(OPENCL_LIBS)
