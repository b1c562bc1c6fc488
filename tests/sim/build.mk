# The simulated driver: as an ICD, and as a libOpenCL for machines that have no loader.
SIM := $(BUILD)/tests/sim/libsim.so
SIM_STANDALONE := $(BUILD)/tests/sim/standalone/libOpenCL.so.1
SIM_OBJECTS := $(patsubst %.c,$(BUILD)/%.o,$(wildcard tests/sim/*.c)) \
	$(BUILD)/tests/sim/second_platform.o
TEST_PROGRAMS += $(SIM) $(SIM_STANDALONE)

# OpenCL fixes the parameters, and this driver has no use for many of them.
SIM_COMPILE = $(TEST_CC) -Wno-unused-parameter -fPIC -c -o $@ $<
SIM_LINK = $(TEST_CC) -shared -Wl,-Bsymbolic,-z,nodelete,-soname,$(@F),--version-script=$< \
	-o $@ $(SIM_OBJECTS)

$(SIM_OBJECTS): $(wildcard tests/sim/*.h) | after-deps

$(BUILD)/tests/sim/%.o: tests/sim/%.c
	$(SIM_COMPILE)

$(BUILD)/tests/sim/second_platform.o: tests/sim/extensions.c
	$(SIM_COMPILE) -DPLATFORM_INDEX=1

$(SIM): tests/sim/icd.map $(SIM_OBJECTS)
	$(SIM_LINK)

$(SIM_STANDALONE): tests/sim/standalone.map $(SIM_OBJECTS)
	$(SIM_LINK)
	ln -sf $(@F) $(@D)/libOpenCL.so

# Programs that show the driver's habits.
TEST_PROGRAMS += $(BUILD)/tests/sim/habits

$(BUILD)/tests/sim/habits: tests/sim/habits/habits.c $(STAGE) $(wildcard tests/sim/*.h)
	$(TEST_CC) -o $@ $(filter %.c,$^) $(OPENCL_LIBS)
