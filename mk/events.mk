# SPDX-License-Identifier: BSD-3-Clause
# The files that are generated from event lists, and the program by which tests ask for encodings.

.PHONY: intel-events reference
intel-events: ## Write native_tables/intel_events.c from the lists of perf 6.12
	$(Q)mkdir -p $(BUILD)
	$(Q)scripts/write-intel-events "$$(tests/lab/fetch-kernel)/pmu-events/x86" >$(BUILD)/intel_events.c
	$(Q)mv $(BUILD)/intel_events.c native_tables/

reference: all ## Write docs/reference from the tables
	$(Q)scripts/write-reference docs/reference

$(eval $(call program,$(BUILD)/tests/encodings,plain,tests/events/encodings.c, \
    $(call core_archive,plain)))
TEST_DEPS += $(BUILD)/tests/encodings

# An x86 libpfm4 has no Arm PMUs, so the one that PAPI comes with is built for them.
ifeq ($(site_papi),)
arm_libpfm := $(BUILD)/libpfm-arm64/lib/libpfm.a
$(arm_libpfm): $(PAPI_TREE)/configured
	$(call say,MAKE,$@)
	$(Q)rm -rf $(BUILD)/libpfm-arm64 && cp -R $(PAPI_TREE)/src/libpfm4 $(BUILD)/libpfm-arm64
	$(Q)cd $(@D) && MAKEFLAGS= make -s CC='$(CC)' ARCH=arm64 OPTIM=-O0 DBG=-w libpfm.a >/dev/null

$(eval $(call program,$(BUILD)/tests/unit/libpfm_encodings_arm,asan,tests/unit/libpfm_encodings.c, \
    $(call core_archive,asan) $(arm_libpfm)))
EXTRA_TESTS += $(BUILD)/tests/unit/libpfm_encodings_arm
endif
