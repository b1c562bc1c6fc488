# The kernel checker. Only the recipe below runs llvm-config, so no other goal needs LLVM.
BUILD ?= build
CFLAGS ?= -O2 -g
LLVM_CONFIG ?= llvm-config
# The checker reads this compiler's bitcode, so it must be no newer than the LLVM that is linked.
LINT_CLANG ?= $(shell $(LLVM_CONFIG) --bindir)/clang

LINT_SOURCES := $(wildcard shim/lint/*.c)
LINT_HEADERS := $(wildcard shim/lint/*.h)
LINT_CPPFLAGS = -D_GNU_SOURCE -isystem $(shell $(LLVM_CONFIG) --includedir) \
	-DLINT_CLANG='"$(LINT_CLANG)"'
LINT_LDLIBS = $(shell $(LLVM_CONFIG) --ldflags --libs --system-libs core bitreader passes)

$(BUILD)/clautoflush-lint: $(LINT_SOURCES) $(LINT_HEADERS) shim/lint/lint.mk
	$(if $(shell command -v $(LLVM_CONFIG)),,$(error $(LLVM_CONFIG) was not found: \
		install clang and llvm-dev, or set LLVM_CONFIG))
	@mkdir -p $(@D)
	$(CC) -std=c11 $(LINT_CPPFLAGS) $(CPPFLAGS) $(WARNINGS) $(CFLAGS) $(LDFLAGS) -o $@ \
		$(LINT_SOURCES) $(LINT_LDLIBS)
