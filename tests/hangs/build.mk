# Programs that hang. The tests expect their debug information, whatever CFLAGS says.
HANGS := $(BUILD)/tests/hangs
TEST_PROGRAMS += $(HANGS)/hanging $(HANGS)/stuck $(HANGS)/stuck_icd.so $(HANGS)/behind_hpp

$(HANGS)/hanging: $(filter-out %/stuck.c,$(wildcard tests/hangs/*.[ch])) $(STAGE)
	$(TEST_CC) -g -O0 -o $@ $(filter %.c,$^) $(OPENCL_LIBS)

$(HANGS)/stuck: tests/hangs/stuck.c tests/findings/owed.c $(STAGE)
	$(TEST_CC) -g -O1 -o $@ $(filter %.c,$^) $(OPENCL_LIBS)

$(HANGS)/stuck_icd.so: tests/hangs/icd/stuck_icd.c
	$(TEST_CC) -shared -fPIC -o $@ $<

$(HANGS)/behind_hpp: tests/hangs/behind_hpp.cpp
	@mkdir -p $(@D)
	$(CXX) -g -O0 -pthread -Wall -Wextra $(TEST_CPPFLAGS) -o $@ $< -lOpenCL
