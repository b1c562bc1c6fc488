# Valid programs that a careless library would break, and stalls that a cautious one might miss.
TEST_PROGRAMS += $(BUILD)/tests/drivers/harm

$(BUILD)/tests/drivers/harm: $(wildcard tests/drivers/*.[ch]) $(STAGE)
	$(TEST_CC) -o $@ $(filter %.c,$^) $(OPENCL_LIBS)
