# Programs that owe a flush. The tests expect their debug information, whatever CFLAGS says.
FINDINGS := $(BUILD)/tests/findings
TEST_PROGRAMS += $(FINDINGS)/faulty $(FINDINGS)/wrapped-O0 $(FINDINGS)/wrapped-O2

$(FINDINGS)/faulty: tests/findings/owed.c $(STAGE)
	$(TEST_CC) -g -O1 -o $@ $(filter %.c,$^) $(OPENCL_LIBS)

$(FINDINGS)/wrapped-%: tests/findings/wrapped.cpp
	@mkdir -p $(@D)
	$(CXX) -g -$* -pthread -Wall -Wextra $(TEST_CPPFLAGS) -o $@ $< -lOpenCL

# Programs that check mode must judge.
TEST_PROGRAMS += $(FINDINGS)/checked

$(FINDINGS)/checked: $(addprefix tests/findings/,callbacks.c chains.c dependencies.c \
		leftovers.c statuses.c timeouts.c) $(STAGE)
	$(TEST_CC) -g -O0 -o $@ $(filter %.c,$^) $(OPENCL_LIBS)

# Programs that owe a flush in awkward circumstances.
TEST_PROGRAMS += $(addprefix $(FINDINGS)/,owing-O0 owing-O2 blocked libplugin.so libextension.so)

$(FINDINGS)/owing-%: $(addprefix tests/findings/,callers.c endings.c redirections.c owing.h) $(STAGE)
	$(TEST_CC) -g -$* -Wl,--export-dynamic-symbol=plugin_event -o $@ $(filter %.c,$^) -lOpenCL -ldl

$(FINDINGS)/libplugin.so: tests/findings/plugin.c tests/findings/owing.h
	$(TEST_CC) -shared -fPIC -o $@ $<

$(FINDINGS)/libextension.so: tests/findings/extension.cpp
	@mkdir -p $(@D)
	$(CXX) -g -O1 -pthread -Wall -Wextra $(TEST_CPPFLAGS) -shared -fPIC -o $@ $< -lOpenCL

$(FINDINGS)/blocked: tests/findings/blocked.cpp
	@mkdir -p $(@D)
	$(CXX) -g -O0 -pthread -Wall -Wextra $(TEST_CPPFLAGS) -o $@ $< -lOpenCL

# The program that the samples of earlier versions were made with.
TEST_PROGRAMS += $(FINDINGS)/saved-O0 $(FINDINGS)/saved-O2

$(FINDINGS)/saved-%: tests/findings/saved/program.cpp
	@mkdir -p $(@D)
	$(CXX) -g -$* -Wall -Wextra $(TEST_CPPFLAGS) -o $@ $< -Wl,--no-as-needed -lOpenCL
