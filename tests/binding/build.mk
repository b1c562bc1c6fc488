# One forgetful program, built for each way of finding OpenCL, and the neighbours that it may have.
WAYS := $(BUILD)/tests/binding
WAYS_HEADERS := $(wildcard tests/binding/*.h tests/support/sim/*.h)
WAYS_FILES := $(addprefix $(WAYS)/,linked opening host early mock_loader lookups extensions \
	reentry linked-asan opening-asan lookups-asan liblinked.so liblookups.so libneighbour.so \
	liboverlay.so libforwarder.so libparent.so O0/libclautoflush.so odd/libclautoflush.so \
	opener reopen libplugin.so libpointers.so libcrowd.so tour tour-linked tour-egl \
	tour-egl-linked libvisitor.so libpartial.so libwhole.so libvisitor-whole.so \
	rockchip/libMaliOpenCL.so.1 rockchip/no-loader/libOpenCL.so.1 libempty_loader.so)
TEST_PROGRAMS += $(WAYS_FILES)

$(addprefix $(WAYS)/,linked linked-asan extensions liblinked.so libearly.so libplugin.so \
	libvisitor.so): WAYS_FLAGS = -lOpenCL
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

# Drivers that export the whole API. The first lacks clIcdGetPlatformIDsKHR.
$(WAYS)/libwhole.so: tests/support/sim/standalone.map $(SIM_OBJECTS)
	$(SIM_LINK)

$(WAYS)/libvisitor-whole.so: tests/binding/visitor.c $(WAYS_HEADERS) $(WAYS)/libwhole.so
	$(TEST_CC) -shared -fPIC -o $@ $< -ldl $(WAYS_NEEDS) -lwhole

ROCKCHIP := $(WAYS)/rockchip
$(ROCKCHIP)/libmali.so.1: tests/binding/vendor.map tests/binding/vendor.c $(SIM_OBJECTS)
	$(SIM_LINK) -fPIC tests/binding/vendor.c

# The other libraries of Rockchip's packages are empty, and depend on that one.
$(addprefix $(ROCKCHIP)/,libEGL.so.1 libMaliOpenCL.so.1 no-loader/libOpenCL.so.1): \
	$(ROCKCHIP)/libmali.so.1
	$(TEST_CC) -shared -o $@ -Wl,--no-as-needed,-soname,$(@F),-rpath,'$$ORIGIN:$$ORIGIN/..' $<

LINK_EGL = -Wl,--no-as-needed,-rpath,'$$ORIGIN/rockchip' $(ROCKCHIP)/libEGL.so.1
$(WAYS)/tour-linked: TOUR_LINKS = tests/binding/visitor.c -lOpenCL
$(WAYS)/tour-egl: TOUR_LINKS = $(LINK_EGL)
$(WAYS)/tour-egl-linked: TOUR_LINKS = tests/binding/visitor.c $(LINK_EGL) -lOpenCL
$(WAYS)/tour-%: tests/binding/tour.c tests/binding/visitor.c $(WAYS_HEADERS) $(ROCKCHIP)/libEGL.so.1
	$(TEST_CC) -o $@ $< $(TOUR_LINKS) -ldl

TEST_PROGRAMS += $(addprefix $(WAYS)/,deinit exit_beside_constructor libwaits_for_exit.so)

$(WAYS)/deinit: tests/binding/deinit.c $(STAGE)
	$(TEST_CC) -o $@ $(filter %.c,$^) -lOpenCL -ldl

$(WAYS)/exit_beside_constructor: WAYS_FLAGS = -rdynamic

$(WAYS)/libwaits_for_exit.so: tests/binding/exit_beside_constructor.c tests/binding/check.h
	$(TEST_CC) -DPLUGIN -shared -fPIC -o $@ $<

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
