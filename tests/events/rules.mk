# SPDX-License-Identifier: BSD-3-Clause
# The program by which tests ask for encodings, and the comparison with libpfm4 for Arm.

OWN_RULES += tests/events/encodings.c
$(eval $(call program,$(BUILD)/tests/events/encodings,plain,tests/events/encodings.c, \
    $(call core_archive,plain)))
TEST_DEPS += $(BUILD)/tests/events/encodings

# An x86 libpfm4 has no Arm PMUs, so the one that PAPI comes with is built for them.
ifeq ($(site_papi),)
arm_libpfm := $(BUILD)/libpfm-arm64/lib/libpfm.a
$(arm_libpfm): $(PAPI_TREE)/configured
	$(call say,MAKE,$@)
	$(Q)rm -rf $(BUILD)/libpfm-arm64 && cp -R $(PAPI_TREE)/src/libpfm4 $(BUILD)/libpfm-arm64
	$(Q)cd $(@D) && MAKEFLAGS= make -s CC='$(CC)' ARCH=arm64 OPTIM=-O0 DBG=-w libpfm.a >/dev/null

$(eval $(call program,$(BUILD)/tests/events/libpfm_arm_test,asan, \
    tests/events/libpfm_encodings_test.c,$(call core_archive,asan) $(arm_libpfm)))
EXTRA_TESTS += $(BUILD)/tests/events/libpfm_arm_test
endif
