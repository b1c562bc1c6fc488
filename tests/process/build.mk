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

# Programs that leave the library little room, and one that only lists the platforms.
TEST_PROGRAMS += $(addprefix $(BUILD)/tests/process/,awkward big_tls-200 big_tls-1000 \
	big_tls-16384 listing)

$(BUILD)/tests/process/awkward: \
		$(addprefix tests/process/,fibres.c leaks.c limits.c quitting.c) $(STAGE)
	$(TEST_CC) -o $@ $(filter %.c,$^) $(OPENCL_LIBS)

$(BUILD)/tests/process/big_tls-%: tests/process/big_tls.c $(STAGE)
	$(TEST_CC) -DTLS_KB=$* -o $@ $(filter %.c,$^) $(OPENCL_LIBS)

$(BUILD)/tests/process/listing: $(addprefix tests/process/,listing.c work.c work.h) \
		tests/support/measure.h
	$(TEST_CC) -o $@ $(filter %.c,$^) -lOpenCL

# Healthy programs, bare and preloaded, at ten times the size.
.PHONY: soak soak-footprint
soak: soak-footprint

soak-footprint: test-programs
	SOAK=1 BUILD=$(abspath $(BUILD)) $(PYTHON) -m pytest -q -n $(JOBS) \
		tests/process/test_footprint.py tests/process/test_resources.py \
		tests/real_programs/test_real_footprint.py
