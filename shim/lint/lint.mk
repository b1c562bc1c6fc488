# The kernel checker. Only the recipes below run llvm-config, so no other goal needs LLVM.
BUILD ?= build
CFLAGS ?= -O2 -g
LLVM_CONFIG ?= llvm-config
# The checker reads this compiler's bitcode, so it must be no newer than the LLVM that is linked.
LINT_CLANG ?= $(shell $(LLVM_CONFIG) --bindir)/clang

LINT_SOURCES := $(wildcard shim/lint/*.c shim/lint/*/*.c)
LINT_OBJECTS := $(LINT_SOURCES:shim/lint/%.c=$(BUILD)/lint/%.o)
LINT_CPPFLAGS = -D_GNU_SOURCE -Ishim/lint -isystem $(shell $(LLVM_CONFIG) --includedir) \
	-DLINT_CLANG='"$(LINT_CLANG)"' -DVERSION='"$(VERSION)"'
LINT_LDLIBS = $(shell $(LLVM_CONFIG) --ldflags --libs --system-libs core bitreader passes) \
	-lz3 -ljansson

$(BUILD)/clautoflush-lint: $(LINT_OBJECTS)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LINT_LDLIBS)

$(BUILD)/lint/%.o: shim/lint/%.c shim/lint/lint.mk | after-deps
	$(if $(shell command -v $(LLVM_CONFIG)),,$(error $(LLVM_CONFIG) was not found: \
		install clang, llvm-dev, libz3-dev and libjansson-dev, or set LLVM_CONFIG))
	@mkdir -p $(@D)
	$(CC) -std=c11 $(LINT_CPPFLAGS) $(CPPFLAGS) $(WARNINGS) $(CFLAGS) -MMD -MP -c -o $@ $<

-include $(LINT_OBJECTS:.o=.d)
