# One forgetful program, built for each way of finding OpenCL, and the neighbours that it may have.
WAYS := $(BUILD)/tests/binding
WAYS_HEADERS := $(wildcard tests/binding/*.h tests/support/sim/*.h)
WAYS_FILES := $(addprefix $(WAYS)/,linked opening host early mock_loader lookups extensions \
	reentry linked-asan opening-asan lookups-asan liblinked.so liblookups.so libneighbour.so \
	liboverlay.so libforwarder.so libparent.so O0/libclautoflush.so odd/libclautoflush.so \
	opener reopen libplugin.so libpointers.so libcrowd.so)
TEST_PROGRAMS += $(WAYS_FILES)

$(addprefix $(WAYS)/,linked linked-asan extensions liblinked.so libearly.so libplugin.so): \
	WAYS_FLAGS = -lOpenCL
$(WAYS)/liboverlay.so: WAYS_FLAGS = -O2

$(WAYS)/%: tests/binding/%.c $(WAYS_HEADERS)
	$(TEST_CC) -o $@ $< -ldl $(WAYS_FLAGS)

$(WAYS)/%-asan: tests/binding/%.c $(WAYS_HEADERS)
	$(TEST_CC) -fsanitize=address -o $@ $< -ldl $(WAYS_FLAGS)

$(WAYS)/lib%.so: tests/binding/%.c $(WAYS_HEADERS)
	$(TEST_CC) -shared -fPIC -o $@ $< -ldl $(WAYS_FLAGS)

WAYS_NEEDS = -L$(WAYS) -Wl,--no-as-needed,-rpath,'$$ORIGIN'

$(WAYS)/early: tests/binding/host.c $(WAYS)/libearly.so
	$(TEST_CC) -o $@ $< -ldl $(WAYS_NEEDS) -learly

# It puts the loader in the scope of a library that does not link to it.
$(WAYS)/libparent.so: $(WAYS)/liblookups.so
	$(TEST_CC) -shared -o $@ $(WAYS_NEEDS) -llookups -lOpenCL

# The dlsym hook must not depend on what the compiler makes of a tail call or a prologue.
$(WAYS)/O0/libclautoflush.so: WAYS_FLAGS = CFLAGS=-O0
$(WAYS)/odd/libclautoflush.so: WAYS_FLAGS = LDFLAGS=-Wl,-z,now,--gc-sections,--as-needed \
	CFLAGS='-O1 -flto -fno-plt -ffunction-sections -fstack-protector-all -finstrument-functions \
	-fno-omit-frame-pointer -fno-optimize-sibling-calls -D_FORTIFY_SOURCE=2'

$(WAYS)/%/libclautoflush.so: $(LIBRARY)
	$(MAKE) BUILD=$(@D) $(WAYS_FLAGS) $@

# Loaders that have no layers, from conda-forge.
$(WAYS)/ocl-icd-2.2:
	micromamba create -y -q -p $(abspath $@) -c conda-forge --no-deps ocl-icd=2.2.13

$(WAYS)/cuda:
	micromamba create -y -q -p $(abspath $@) -c conda-forge --no-deps cuda-opencl

.PHONY: soak soak-binding
soak: soak-binding

soak-binding: all $(WAYS_FILES) $(SIM) $(SIM_STANDALONE) $(WAYS)/ocl-icd-2.2 $(WAYS)/cuda
	OTHER_LOADERS=$(abspath $(WAYS))/ocl-icd-2.2/lib:$$(echo $(abspath $(WAYS))/cuda/targets/*/lib) \
		BUILD=$(abspath $(BUILD)) $(PYTHON) -m pytest -q -n $(JOBS) \
		tests/binding/test_ways_in.py tests/binding/soak_hashcat.py
