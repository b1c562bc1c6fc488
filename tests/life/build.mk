# A program that exits, forks and takes signals, and a preload that makes the library's calls fail.
TEST_PROGRAMS += $(BUILD)/tests/life/life $(BUILD)/tests/life/libstarve.so

$(BUILD)/tests/life/life: $(addprefix tests/life/,main.c work.c tour.c exits.c forks.c process.c) \
		tests/life/work.h tests/sim/sim.h tests/sim/kernels.h
	$(TEST_CC) -o $@ $(filter %.c,$^) -lOpenCL

$(BUILD)/tests/life/libstarve.so: tests/life/starve.c
	$(TEST_CC) -shared -fPIC -o $@ $< -ldl
