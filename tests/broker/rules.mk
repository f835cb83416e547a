# SPDX-License-Identifier: BSD-3-Clause
# The tests that link parts of papi_memctld, or speak its protocol without PAPI.

requests := $(BUILD)/tests/broker/broker_requests
OWN_RULES += tests/broker/broker_requests.c
TEST_DEPS += $(requests)
$(eval $(call program,$(requests),plain,tests/broker/broker_requests.c,$(call core_archive,plain)))

CFLAGS_tests/broker/broker_quota_test.c += -Iutils/papi_memctld
SOURCES_tests/broker/broker_quota_test.c += utils/papi_memctld/quota.c
