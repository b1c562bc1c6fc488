# `make` builds the library, the launcher and the probe. `make help` lists the other goals.
VERSION := 0.2.0
BUILD ?= build
CFLAGS ?= -O2 -g
PYTHON ?= /usr/bin/python3

# `make check` adds -Werror. Users' builds do not, since a newer compiler may warn of more.
WARNINGS ?= -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wformat=2 -Wno-psabi

# The library's folders, from the lowest up. Each calls only those before it, so the cure is whole
# without its observers.
CURE := log os loader model drivers flush calls entry
LAYERS := $(CURE) sites kernels hangs findings observers
objects_of = $(patsubst %,$(BUILD)/%.o,$(basename $(wildcard $(1:%=shim/%/*.[cS]))))
OBJECTS := $(call objects_of,$(LAYERS))
CURE_ALONE := $(BUILD)/libcure.so
LIBRARY := $(BUILD)/libclautoflush.so
LAUNCHER := $(BUILD)/clautoflush

# What the library needs whatever the user's flags are. It is never unloaded, since the loader's
# tables and its own threads point into it; and its entries mean its own functions, not those of
# an earlier preload. It is bound at once, because lazy binding can take the dynamic linker's lock.
SHIM_CPPFLAGS := -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -Iinclude -DVERSION='"$(VERSION)"'
SHIM_CFLAGS := -std=c11 -fPIC -fno-plt -fvisibility=hidden -pthread
SHIM_LDFLAGS := -shared -pthread -Wl,-soname,libclautoflush.so,-z,nodelete,-z,now,-Bsymbolic-functions

# Thread-local data must not need static TLS, which a layer may find used up. On x86-64, descriptors
# make that as quick. glibc before 2.40 can change vector registers while it resolves one.
TLS_CFLAGS := -mtls-dialect=gnu2 -mgeneral-regs-only
TLS_CFLAGS := $(if $(findstring __x86_64__,$(shell \
	$(CC) $(CFLAGS) $(TLS_CFLAGS) -dM -E -x c /dev/null 2>/dev/null)),$(TLS_CFLAGS))

.PHONY: all clean deps help
.DELETE_ON_ERROR:

all: $(LIBRARY) $(LAUNCHER)

$(LIBRARY): $(OBJECTS)
$(CURE_ALONE): $(call objects_of,$(CURE))
$(LIBRARY) $(CURE_ALONE):
	$(CC) $(CFLAGS) $(LDFLAGS) $(SHIM_LDFLAGS) -o $@ $^ -ldl

$(BUILD)/shim/%.o: shim/%.c | after-deps
	@mkdir -p $(@D)
	$(CC) $(SHIM_CPPFLAGS) $(CPPFLAGS) $(WARNINGS) $(CFLAGS) $(SHIM_CFLAGS) $(TLS_CFLAGS) -MMD -MP -c -o $@ $<

$(BUILD)/shim/calls/queue.o: Makefile

$(BUILD)/shim/%.o: shim/%.S include/entry/lookup.h include/os/dlsym.h | after-deps
	@mkdir -p $(@D)
	$(CC) $(SHIM_CPPFLAGS) $(CPPFLAGS) $(CFLAGS) -c -o $@ $<

# Installs what the other goals on the command line need. Even under -j, it comes before them.
deps:
	scripts/deps.sh $(filter-out deps,$(MAKECMDGOALS))

.PHONY: after-deps
after-deps: $(filter deps,$(MAKECMDGOALS))

define HELP
make                 the library, the launcher and the probe, in $(BUILD)/
make deps GOAL...    first install the Debian packages that those goals need
make $(BUILD)/clautoflush-lint
                     the kernel checker, which needs LLVM
make demo            a program that hangs on Rusticl, bare and under the library
make install         install under PREFIX (/usr/local); uninstall undoes it;
                     CHECKER=yes adds the kernel checker
make deb             Debian packages of the library and, unless CHECKER=no, of the checker
make dist            a tarball for glibc 2.17 and later, or with LIBC=musl for musl;
                     MACHINE=aarch64 or MACHINE=arm (glibc 2.28) cross-builds it
make test            the tests; TESTS='tests/process -k fork' narrows them
make check           the linters, strict warnings, the order of the layers, and the cure alone
make debian-13       the demo and the tests in a root of that release; also 12 and sid
make soak            the long tests
make mutants         the tests against libraries that each lack one rule
make bench           the benchmarks; BENCH='time memory' narrows them
make clean           remove $(BUILD)/
endef

help:
	@:$(info $(HELP))

clean:
	rm -rf $(BUILD)

-include $(OBJECTS:.o=.d)
include shim/lint/lint.mk $(wildcard shim/*/build.mk)
include scripts/package.mk
include tests/tests.mk

# Ubuntu 20.04's OpenCL headers have no cl_icd.h. Say so once, before anything is compiled.
$(OBJECTS) $(LAUNCHER_OWN) $(PROBE_OBJECTS): | $(BUILD)/headers-found
$(BUILD)/headers-found: | after-deps
	@scripts/headers.sh $(CC) $(CPPFLAGS) $(CFLAGS)
	@mkdir -p $(@D) && touch $@
