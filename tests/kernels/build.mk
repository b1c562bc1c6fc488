# A program whose sources and launches are to be saved.
TEST_PROGRAMS += $(BUILD)/tests/kernels/launching

$(BUILD)/tests/kernels/launching: $(wildcard tests/kernels/*.c) $(STAGE)
	$(TEST_CC) -g -O1 -o $@ $(filter %.c,$^) $(OPENCL_LIBS)
