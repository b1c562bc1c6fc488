.PHONY: mutants
mutants: | after-deps
	$(MAKE) -j$(JOBS) test-programs
	MUTATE=1 BUILD=$(abspath $(BUILD)) $(PYTHON) -m pytest -q -n $(JOBS) tests/mutants
