# What a port needs in order to run the scenarios with no loader. test_ports.py names the port.
# Run by hand, the ld.so of glibc 2.17 starts a position-independent program twice.
.PHONY: port soak soak-ports
port:
	$(MAKE) all $(SIM_STANDALONE)
	$(MAKE) $(SCENARIO) OPENCL_LIBS='$(SIM_STANDALONE) -no-pie'

port-%:
	$(MAKE) BUILD=$(BUILD)/$@ $(TOOLS_$*) port

$(foreach cpu,i686-linux-gnu aarch64-linux-gnu arm-linux-gnueabihf,$(eval \
	TOOLS_$(cpu) = CC=$(cpu)-gcc CPPFLAGS='$$(FOREIGN_CPPFLAGS)'))

port-glibc: sysroot

soak: soak-ports

soak-ports: all
	SOAK=1 BUILD=$(abspath $(BUILD)) $(PYTHON) -m pytest -q -n $(JOBS) tests/packaging/test_ports.py

# `make debian-13` runs the README's two commands in a root of that release, which it keeps for the
# next run. GOALS names others.
GOALS ?= demo test

debian-%: | after-deps
	scripts/in-debian.sh $* $(BUILD)/roots/$* make deps $(GOALS) $(if $(TESTS),TESTS='$(TESTS)')

soak: debian-13
