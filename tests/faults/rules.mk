# SPDX-License-Identifier: BSD-3-Clause
# The program in which each allocation and system call of memctl fails in turn, and the soak.

# The component as one object, whose calls of these functions go to tests/faults/hooks.c.
hooked_functions := malloc calloc realloc strndup open opendir read ioctl fcntl syscall close
hooked_component := $(BUILD)/obj/asan/libhooked.a
$(hooked_component): $(call objects,asan,$(component_sources)) $(call recorded,component_sources)
	$(Q)$(LD) -r -o $(@:.a=.o) $(filter %.o,$^)
	$(Q)objcopy $(foreach name,$(hooked_functions),--redefine-sym $(name)=hooked_$(name)) $(@:.a=.o)
	$(Q)rm -f $@ && $(AR) qcs $@ $(@:.a=.o)

shortage_sources := tests/faults/hooks.c tests/faults/shortage.c
OWN_RULES += $(shortage_sources)
$(eval $(call instrumented,$(BUILD)/tests/faults/shortage,asan,$(shortage_sources),$(hooked_component)))

.PHONY: soak
soak: ## Look for false alarms for five minutes and for leaks over 10,000 cycles; run 256 ranks
	$(Q)SOAK=1 $(MAKE) test TESTS='tests/faults/endurance.t tests/sharing/sharing.t tests/cli/cli_cluster.t'
