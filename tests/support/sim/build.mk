# The simulated driver: as an ICD, and as a libOpenCL for machines that have no loader.
SIM := $(BUILD)/tests/support/sim/libsim.so
SIM_STANDALONE := $(BUILD)/tests/support/sim/standalone/libOpenCL.so.1
SIM_OBJECTS := $(patsubst %.c,$(BUILD)/%.o,$(wildcard tests/support/sim/*.c)) \
	$(BUILD)/tests/support/sim/second_platform.o
TEST_PROGRAMS += $(SIM) $(SIM_STANDALONE)

# OpenCL fixes the parameters, and this driver has no use for many of them.
SIM_COMPILE = $(TEST_CC) -Wno-unused-parameter -fPIC -c -o $@ $<
SIM_LINK = $(TEST_CC) -shared -Wl,-Bsymbolic,-z,nodelete,-soname,$(@F),--version-script=$< \
	-o $@ $(SIM_OBJECTS)

$(SIM_OBJECTS): $(wildcard tests/support/sim/*.h) | after-deps

$(BUILD)/tests/support/sim/%.o: tests/support/sim/%.c
	$(SIM_COMPILE)

$(BUILD)/tests/support/sim/second_platform.o: tests/support/sim/extensions.c
	$(SIM_COMPILE) -DPLATFORM_INDEX=1

$(SIM): tests/support/sim/icd.map $(SIM_OBJECTS)
	$(SIM_LINK)

$(SIM_STANDALONE): tests/support/sim/standalone.map $(SIM_OBJECTS)
	$(SIM_LINK)
	ln -sf $(@F) $(@D)/libOpenCL.so

# Programs that show the driver's habits.
TEST_PROGRAMS += $(BUILD)/tests/support/sim/habits

$(BUILD)/tests/support/sim/habits: tests/support/sim/habits/habits.c $(STAGE) $(wildcard tests/support/sim/*.h)
	$(TEST_CC) -o $@ $(filter %.c,$^) $(OPENCL_LIBS)
