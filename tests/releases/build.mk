# `make debian-13` runs the README's two commands in a root of that release, which it keeps for the
# next run. GOALS names others.
GOALS ?= demo test

debian-%: | after-deps
	scripts/in-debian.sh $* $(BUILD)/roots/$* make deps $(GOALS) $(if $(TESTS),TESTS='$(TESTS)')

.PHONY: soak
soak: debian-13
