# What a port needs in order to run the scenarios with no loader. The tests name the port.
# Run by hand, the ld.so of glibc 2.17 starts a position-independent program twice.
.PHONY: port soak soak-ports soak-containers
port:
	$(MAKE) $(SIM) $(SIM_STANDALONE)
	$(MAKE) $(SCENARIO) OPENCL_LIBS='$(SIM_STANDALONE) -no-pie'

port-glibc port-musl: port-%:
	$(MAKE) BUILD=$(or $(PORT),$(BUILD)/$@) $(TOOLS_$*) port

port-glibc: sysroot

port-aarch64 port-arm: port-%:
	$(MAKE) MACHINE=$* PORT=$(BUILD)/$@ port-glibc

# There is no tarball for this one, so it has a library of its own.
port-i686:
	$(MAKE) BUILD=$(BUILD)/$@ CC=i686-linux-gnu-gcc CPPFLAGS='$(FOREIGN_CPPFLAGS)' all port

soak: soak-ports soak-containers

soak-ports: all
	SOAK=1 BUILD=$(abspath $(BUILD)) $(PYTHON) -m pytest -q -n $(JOBS) \
		tests/packaging/test_ports.py tests/packaging/soak_arm.py

soak-containers: all $(BUILD)/clautoflush-lint $(SIM) $(SCENARIO)
	BUILD=$(abspath $(BUILD)) $(PYTHON) -m pytest -q tests/packaging/soak_containers.py

# Only the soak fetches this program's headers.
tidy/tests/packaging/compute_library.cpp: ;

# `make debian-13` runs the README's two commands in a root of that release, which it keeps for the
# next run. GOALS names others.
GOALS ?= demo test

debian-%: | after-deps
	scripts/in-debian.sh $* $(BUILD)/roots/$* make deps $(GOALS) $(if $(TESTS),TESTS='$(TESTS)')

soak: debian-13
