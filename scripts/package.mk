# install, uninstall, deb and dist. docs/install.md describes them.
PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
LIBDIR ?= $(PREFIX)/lib
MANDIR ?= $(PREFIX)/share/man

.PHONY: install uninstall deb dist sysroot

# Through the environment, so that no path needs quoting.
install uninstall: export DESTDIR := $(DESTDIR)
install uninstall: export PREFIX := $(PREFIX)
install uninstall: export BINDIR := $(BINDIR)
install uninstall: export LIBDIR := $(LIBDIR)
install uninstall: export MANDIR := $(MANDIR)

# The checker is installed if it has been built, or is about to be.
CHECKER := $(filter $(BUILD)/clautoflush-lint,$(MAKECMDGOALS) $(wildcard $(BUILD)/*))

install: $(LIBRARY) $(LAUNCHER) $(PROBE) $(CHECKER)
	scripts/install.sh $(LIBRARY) $(LAUNCHER) $(PROBE) $(sort $(CHECKER))

uninstall:
	scripts/install.sh --remove

deb: $(LIBRARY) $(LAUNCHER) $(PROBE) | after-deps
	scripts/deb.sh $(BUILD) $(VERSION)

# The tarball's library is built apart, against a libc that is not this machine's.
LIBC ?= glibc
MACHINE = $(firstword $(subst -, ,$(shell $(CC) -dumpmachine)))
DIST = clautoflush-$(VERSION)-$(MACHINE)-$(LIBC)
SYSROOT_PATH = $(abspath $(or $(SYSROOT),$(BUILD)/sysroot-$(MACHINE)))

# Make's arguments for each. The OpenCL and uthash headers still come from this machine. Without
# -B and -L, Debian's gcc looks among its own libraries before the sysroot's.
FOREIGN_CPPFLAGS = $(CPPFLAGS) -idirafter /usr/include
TOOLS_musl = CC=musl-gcc CPPFLAGS='$(FOREIGN_CPPFLAGS)'
TOOLS_glibc = CPPFLAGS='$(FOREIGN_CPPFLAGS) --sysroot=$(SYSROOT_PATH)' \
	LDFLAGS='$(LDFLAGS) --sysroot=$(SYSROOT_PATH) -B$(SYSROOT_PATH)/usr/lib64 \
	-L$(SYSROOT_PATH)/usr/lib64'

sysroot: | after-deps
	scripts/sysroot.sh $(if $(SYSROOT),--given,$(MACHINE)) $(SYSROOT_PATH)

dist: $(if $(filter glibc,$(LIBC)),sysroot) | after-deps
	$(if $(TOOLS_$(LIBC)),,$(error LIBC=$(LIBC): expected glibc or musl))
	$(MAKE) BUILD=$(BUILD)/$(MACHINE)-$(LIBC) $(TOOLS_$(LIBC)) all
	scripts/dist.sh $(BUILD)/$(MACHINE)-$(LIBC) $(BUILD)/$(DIST).tar.gz
