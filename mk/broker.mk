# SPDX-License-Identifier: BSD-3-Clause
# What papi_memctld needs beyond the common rules: its group, its preset, and tests of its parts.

broker_dir := utils/papi_memctld

INSTALL_DATA += $(broker_dir)/papi-memctl.sysusers:lib/sysusers.d/papi-memctl.conf \
    $(broker_dir)/papi-memctl.preset:lib/systemd/system-preset/90-papi-memctl.preset

CFLAGS_tests/fuzz/broker_request.c += -I$(broker_dir)
FUZZ_SOURCES_broker_request += $(broker_dir)/request.c

requests := $(BUILD)/tests/programs/broker_requests
OWN_RULES += tests/programs/broker_requests.c
TEST_DEPS += $(requests)
$(eval $(call program,$(requests),plain,tests/programs/broker_requests.c,$(call core_archive,plain)))

OWN_RULES += tests/unit/broker_quota.c
EXTRA_TESTS += $(BUILD)/tests/unit/broker_quota
CFLAGS_tests/unit/broker_quota.c += -I$(broker_dir)
$(eval $(call program,$(BUILD)/tests/unit/broker_quota,asan, \
    tests/unit/broker_quota.c $(broker_dir)/quota.c,))
