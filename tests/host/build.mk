# Host processes that fork, cancel threads, exit, load plug-ins and restrict themselves.
HOST := $(BUILD)/tests/host
TEST_PROGRAMS += $(addprefix $(HOST)/,host opener reopen libplugin.so libpointers.so libcrowd.so)

$(HOST)/host: $(addprefix tests/host/,forks.c cancels.c exits.c seccomp.c) $(STAGE)
	$(TEST_CC) -o $@ $(filter %.c,$^) $(OPENCL_LIBS)

$(HOST)/opener $(HOST)/reopen: $(HOST)/%: tests/host/%.c tests/ways/check.h
	$(TEST_CC) -o $@ $< -ldl

$(HOST)/libplugin.so: HOST_LIBS = -lOpenCL

$(HOST)/lib%.so: tests/host/%.c tests/ways/check.h
	$(TEST_CC) -shared -fPIC -o $@ $< -ldl $(HOST_LIBS)
