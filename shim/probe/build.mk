# The probe. It opens OpenCL at run time, so it builds and starts on a machine that has none.
PROBE := $(BUILD)/clautoflush-probe
PROBE_OBJECTS := $(patsubst %.c,$(BUILD)/%.o,$(wildcard shim/probe/*.c shim/probe/scenarios/*.c))
PROBE_CPPFLAGS := $(SHIM_CPPFLAGS) -DCL_TARGET_OPENCL_VERSION=120 \
	-DCL_USE_DEPRECATED_OPENCL_1_1_APIS -include shim/probe/opencl.h

all: $(PROBE)

$(PROBE): $(PROBE_OBJECTS) $(addprefix $(BUILD)/shim/log/,message.o options.o variables.o)
	$(CC) $(CFLAGS) $(LDFLAGS) -pthread -o $@ $^ -ldl

$(PROBE_OBJECTS): SHIM_CPPFLAGS := $(PROBE_CPPFLAGS)
tidy/shim/probe/%: TIDY_FLAGS = -std=c11 $(PROBE_CPPFLAGS)

-include $(PROBE_OBJECTS:.o=.d)
