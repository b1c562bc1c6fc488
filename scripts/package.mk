# install, uninstall, deb and dist. docs/install.md describes them.
PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
LIBDIR ?= $(PREFIX)/lib
MANDIR ?= $(PREFIX)/share/man

.PHONY: install uninstall deb deb-library deb-checker dist dist-settings sysroot

# Through the environment, so that no path needs quoting.
install uninstall: export DESTDIR := $(DESTDIR)
install uninstall: export PREFIX := $(PREFIX)
install uninstall: export BINDIR := $(BINDIR)
install uninstall: export LIBDIR := $(LIBDIR)
install uninstall: export MANDIR := $(MANDIR)

# CHECKER=yes or no says whether to include the kernel checker, which needs LLVM. By default deb
# does, and install does if it has been built or is about to be.
$(if $(filter-out yes no,$(CHECKER)),$(error CHECKER=$(CHECKER): expected yes or no))
CHECKER_FILE := $(BUILD)/clautoflush-lint
CHECKER_yes := $(CHECKER_FILE)
CHECKER_ := $(sort $(filter $(CHECKER_FILE),$(MAKECMDGOALS) $(wildcard $(BUILD)/*)))

install: $(LIBRARY) $(LAUNCHER) $(PROBE) $(CHECKER_$(CHECKER))
	scripts/install.sh $^

uninstall:
	scripts/install.sh --remove

# The library's package comes first, so that a machine with no LLVM still gets it.
deb: deb-library $(if $(filter no,$(CHECKER)),,deb-checker)

deb-library: $(LIBRARY) $(LAUNCHER) $(PROBE) | after-deps
	scripts/deb.sh clautoflush $(BUILD) $(VERSION)

deb-checker: $(CHECKER_FILE) | after-deps
	scripts/deb.sh clautoflush-lint $(BUILD) $(VERSION) $(LINT_CLANG)

# The tarball is built apart, against a libc that is not this machine's. MACHINE may name another
# processor, and then chooses Debian's cross compiler for it.
LIBC ?= glibc
CC_MACHINE = $(firstword $(subst -, ,$(shell $(CC) -dumpmachine)))
MACHINE = $(CC_MACHINE)
TRIPLET_x86_64 := x86_64-linux-gnu
TRIPLET_aarch64 := aarch64-linux-gnu
TRIPLET_arm := arm-linux-gnueabihf
CROSS = $(filter-out $(CC_MACHINE),$(MACHINE))
CC_glibc = $(if $(CROSS),$(TRIPLET_$(MACHINE))-gcc,$(CC))
CC_musl = musl-gcc
DIST = clautoflush-$(VERSION)-$(MACHINE)-$(LIBC)
SYSROOT_PATH = $(abspath $(or $(SYSROOT),$(BUILD)/sysroot-$(MACHINE)))
SYSROOT_LIBDIRS = $(addprefix $(SYSROOT_PATH)/usr/,lib64 $(TRIPLET_$(MACHINE):%=lib/%))

# The newest glibc that the tarball may need. scripts/sysroot.sh says why 32-bit Arm differs.
GLIBC_NEEDED = $(if $(filter arm,$(MACHINE)),2.28,2.17)

# Make's arguments for each. The OpenCL and uthash headers still come from this machine. Debian's
# gcc looks among its own libraries before the sysroot's, and a cross gcc among its own headers too.
FOREIGN_CPPFLAGS = $(CPPFLAGS) -idirafter /usr/include
SYSROOT_CPPFLAGS = --sysroot=$(SYSROOT_PATH) -nostdinc \
	$(addprefix -isystem ,$(wildcard $(shell $(CC_glibc) -print-file-name=include)*)) \
	$(addprefix -isystem $(SYSROOT_PATH)/usr/,$(TRIPLET_$(MACHINE):%=include/%) include)
TOOLS_musl = CC='$(CC_musl)' CPPFLAGS='$(FOREIGN_CPPFLAGS)'
TOOLS_glibc = CC='$(CC_glibc)' CPPFLAGS='$(FOREIGN_CPPFLAGS) $(SYSROOT_CPPFLAGS)' \
	LDFLAGS='$(LDFLAGS) --sysroot=$(SYSROOT_PATH) $(foreach d,$(SYSROOT_LIBDIRS),-B$d -L$d)'

dist-settings: | after-deps
	$(if $(CC_$(LIBC)),,$(error LIBC=$(LIBC): expected glibc or musl))
	$(if $(CROSS),$(if $(TRIPLET_$(MACHINE)),,$(error \
		MACHINE=$(MACHINE): expected x86_64, aarch64 or arm)))
	$(if $(CROSS),$(if $(filter musl,$(LIBC)),$(error LIBC=musl cannot be cross-built)))
	@command -v $(firstword $(CC_$(LIBC))) >/dev/null || { echo \
		'dist: $(CC_$(LIBC)) is not installed; try the same with "make deps dist"' >&2; exit 1; }

sysroot: dist-settings
	scripts/sysroot.sh $(if $(SYSROOT),--given,$(MACHINE)) $(SYSROOT_PATH)

dist: dist-settings $(if $(filter glibc,$(LIBC)),sysroot)
	$(MAKE) BUILD=$(BUILD)/$(MACHINE)-$(LIBC) $(TOOLS_$(LIBC)) all
	STRIP="$$($(CC_$(LIBC)) -print-prog-name=strip)" \
		scripts/dist.sh $(BUILD)/$(MACHINE)-$(LIBC) $(BUILD)/$(DIST).tar.gz $(GLIBC_NEEDED)
