# Programs to be explained. The tests expect their debug information, whatever CFLAGS says.
EXPLAIN := $(BUILD)/tests/explain
TEST_PROGRAMS += $(EXPLAIN)/faulty $(EXPLAIN)/wrapped-O0 $(EXPLAIN)/wrapped-O2

$(EXPLAIN)/faulty: $(wildcard tests/explain/*.c) $(STAGE)
	$(TEST_CC) -g -O1 -o $@ $(filter %.c,$^) $(OPENCL_LIBS)

$(EXPLAIN)/wrapped-%: tests/explain/wrapped.cpp
	@mkdir -p $(@D)
	$(CXX) -g -$* -pthread -Wall -Wextra $(TEST_CPPFLAGS) -o $@ $< -lOpenCL
