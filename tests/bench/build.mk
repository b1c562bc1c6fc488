BENCH_PROGRAMS := $(BUILD)/tests/bench/libnull.so $(BUILD)/tests/bench/load
TEST_PROGRAMS += $(BENCH_PROGRAMS)

$(BUILD)/tests/bench/libnull.so: tests/bench/null.c tests/bench/null.h
	$(TEST_CC) -shared -fPIC -Wl,-Bsymbolic -o $@ $<

$(BUILD)/tests/bench/load: tests/bench/load.c tests/bench/null.h
	$(TEST_CC) -o $@ $< -lOpenCL

# PEER is another preload to compare with. BENCH narrows the run: make bench BENCH='time memory'.
.PHONY: bench
bench: all $(BENCH_PROGRAMS)
	BUILD=$(abspath $(BUILD)) $(PYTHON) tests/bench/bench.py $(if $(PEER),--peer '$(PEER)') $(BENCH)
