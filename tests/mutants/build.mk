.PHONY: mutants
mutants: | after-deps
	$(MAKE) -j$(JOBS) test-programs
	$(MAKE) -j$(JOBS) BUILD=$(BUILD)/unmutated CFLAGS='-O0 -w' $(BUILD)/unmutated/libclautoflush.so
	MUTATE=1 BUILD=$(abspath $(BUILD)) $(PYTHON) -m pytest -q -n $(JOBS) $(or $(TESTS),tests/mutants)
