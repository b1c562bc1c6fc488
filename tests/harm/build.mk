# Valid programs that a careless library would break, and stalls that a cautious one might miss.
TEST_PROGRAMS += $(BUILD)/tests/harm/harm

$(BUILD)/tests/harm/harm: $(wildcard tests/harm/*.[ch]) $(STAGE)
	$(TEST_CC) -o $@ $(filter %.c,$^) $(OPENCL_LIBS)
