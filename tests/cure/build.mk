# The scenarios, which the probe shares, and forced races.
SCENARIO := $(BUILD)/tests/cure/scenario
TEST_PROGRAMS += $(SCENARIO)

$(SCENARIO): $(wildcard shim/probe/scenarios/*.c) tests/cure/errors.c $(STAGE)
	$(TEST_CC) -o $@ $(filter %.c,$^) $(OPENCL_LIBS)

TEST_PROGRAMS += $(BUILD)/tests/cure/timing

$(BUILD)/tests/cure/timing: tests/cure/timing.c $(STAGE)
	$(TEST_CC) -o $@ $(filter %.c,$^) $(OPENCL_LIBS)

.PHONY: demo
demo: all $(SCENARIO)
	@scripts/demo.sh $(LAUNCHER) $(SCENARIO)

RACES := $(BUILD)/tests/cure/races
SANITIZED := sanitized-thread sanitized-address
TEST_PROGRAMS += $(RACES) $(SANITIZED)

$(RACES): tests/cure/races.c $(STAGE)
	$(TEST_CC) -o $@ $(filter %.c,$^) $(OPENCL_LIBS)

# The library, the driver and the programs, all instrumented. The programs link to the library,
# since a sanitizer's runtime must come before any preload.
.PHONY: $(SANITIZED) linked-in
sanitized-address: SANITIZE = address,undefined -fno-sanitize-recover=all
$(SANITIZED): sanitized-%:
	$(MAKE) BUILD=$(BUILD)/$@ CFLAGS='-O1 -g -fsanitize=$(or $(SANITIZE),$*)' linked-in

linked-in: $(LIBRARY) $(SIM_STANDALONE)
	$(MAKE) $(RACES) $(FUZZ) OPENCL_LIBS='-Wl,--no-as-needed $^ \
		$(addprefix -Wl$(COMMA)-rpath=,$(abspath $(dir $^)))'

COMMA := ,
