TEST_PROGRAMS += $(BUILD)/tests/check/checked

$(BUILD)/tests/check/checked: $(wildcard tests/check/*.c) $(STAGE)
	$(TEST_CC) -g -O0 -o $@ $(filter %.c,$^) $(OPENCL_LIBS)
