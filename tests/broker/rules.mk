# SPDX-License-Identifier: BSD-3-Clause
# The tests that link parts of papi_memctld, or speak its protocol without PAPI.

by_hand := tests/broker/broker_requests.c tests/broker/broker_leases.c
OWN_RULES += $(by_hand)
TEST_DEPS += $(call one_program_each,$(by_hand),plain,$(call core_archive,plain))

CFLAGS_tests/broker/broker_quota_test.c += -Iutils/papi_memctld
SOURCES_tests/broker/broker_quota_test.c += utils/papi_memctld/quota.c
