# Libraries that give the probe something to find.
TEST_PROGRAMS += $(BUILD)/tests/probe/libcareless.so $(BUILD)/tests/probe/libbroken.so

$(BUILD)/tests/probe/lib%.so: tests/probe/%.c
	$(TEST_CC) -Wno-unused-parameter -shared -fPIC -o $@ $< -ldl
