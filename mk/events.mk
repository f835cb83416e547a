# SPDX-License-Identifier: BSD-3-Clause
# The files that are generated from event lists.

.PHONY: intel-events reference
intel-events: ## Write native_tables/intel_events.c from the lists of perf 6.12
	$(Q)mkdir -p $(BUILD)
	$(Q)scripts/write-intel-events "$$(tests/lab/fetch-kernel)/pmu-events/x86" >$(BUILD)/intel_events.c
	$(Q)mv $(BUILD)/intel_events.c native_tables/

reference: all ## Write docs/reference from the tables
	$(Q)scripts/write-reference docs/reference
