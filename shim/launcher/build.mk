# The launcher shares the library's option table, log and parser of suppression files.
LAUNCHER_OWN := $(patsubst %.c,$(BUILD)/%.o,$(wildcard shim/launcher/*.c))
LAUNCHER_SHARED := log/variables log/options log/log log/stderr log/message findings/suppress

$(BUILD)/shim/launcher/command.o: Makefile

# The caller's LD_PRELOAD is meant for the program. In the launcher it could print or fail, so the
# launcher is static, except where there is no static libc or CFLAGS asks for a sanitizer.
LINK_LAUNCHER = $(CC) $(CFLAGS) $(LDFLAGS) -pthread -o $@ $^
$(LAUNCHER): $(LAUNCHER_OWN) $(LAUNCHER_SHARED:%=$(BUILD)/shim/%.o)
	$(LINK_LAUNCHER) -static 2>/dev/null || $(LINK_LAUNCHER)

-include $(LAUNCHER_OWN:.o=.d)
