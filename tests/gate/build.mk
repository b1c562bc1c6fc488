# Programs that owe a flush in awkward circumstances. The tests expect their debug information.
GATE := $(BUILD)/tests/gate
TEST_PROGRAMS += $(addprefix $(GATE)/,owing-O0 owing-O2 blocked libplugin.so libextension.so)

$(GATE)/owing-%: $(addprefix tests/gate/,callers.c endings.c redirections.c owing.h) $(STAGE)
	$(TEST_CC) -g -$* -Wl,--export-dynamic-symbol=plugin_event -o $@ $(filter %.c,$^) -lOpenCL -ldl

$(GATE)/libplugin.so: tests/gate/plugin.c tests/gate/owing.h
	$(TEST_CC) -shared -fPIC -o $@ $<

$(GATE)/libextension.so: tests/gate/extension.cpp
	@mkdir -p $(@D)
	$(CXX) -g -O1 -pthread -Wall -Wextra $(TEST_CPPFLAGS) -shared -fPIC -o $@ $< -lOpenCL

$(GATE)/blocked: tests/gate/blocked.cpp
	@mkdir -p $(@D)
	$(CXX) -g -O0 -pthread -Wall -Wextra $(TEST_CPPFLAGS) -o $@ $< -lOpenCL
