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
	SOAK=1 BUILD=$(abspath $(BUILD)) $(PYTHON) -m pytest -q -n $(JOBS) tests/ship/test_ports.py
