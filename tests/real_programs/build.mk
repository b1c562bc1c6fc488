# Other people's programs under the library.
TEST_PROGRAMS += $(BUILD)/tests/real_programs/boost_then

$(BUILD)/tests/real_programs/boost_then: tests/real_programs/boost_then.cpp
	@mkdir -p $(@D)
	$(CXX) -g -pthread -Wall -Wextra $(TEST_CPPFLAGS) -o $@ $< -lOpenCL

.PHONY: soak soak-real
soak: soak-real

soak-real: all $(BUILD)/tests/real_programs/boost_then
	REAL_RUNS=10 BUILD=$(abspath $(BUILD)) $(PYTHON) -m pytest -q -n $(JOBS) \
		tests/real_programs/test_real_programs.py tests/real_programs/soak_piglit.py
