# SPDX-License-Identifier: BSD-3-Clause
# The benchmarks.

cost := $(BUILD)/tests/bench/cost
$(eval $(call program,$(cost),plain,$(wildcard tests/bench/cost/*.c), \
    $(call core_archive,plain) $(PAPI_LIBS)))
TEST_DEPS += $(cost)

ranks := $(BUILD)/tests/bench/ranks
$(eval $(call program,$(ranks),plain,tests/bench/ranks.c,$(call core_archive,plain) $(PAPI_LIBS)))

.PHONY: bench bench-cost bench-sharing bench-crowd
bench-crowd: all $(BUILD)/tests/sharing/crowd $(BUILD)/tests/broker/without_bpf
	$(Q)MAKEFLAGS= tests/bench/run-crowd

bench-sharing: all $(cost) $(ranks) $(BUILD)/tests/broker/without_bpf
	$(Q)MAKEFLAGS= tests/bench/run-sharing

bench-cost: $(cost)
	$(Q)MAKEFLAGS= tests/bench/run-cost

allocator_bench := $(BUILD)/tests/bench/allocator
$(eval $(call program,$(allocator_bench),plain,tests/bench/allocator.c, \
    $(PAPI_LIBS) $(call core_archive,plain)))
TEST_DEPS += $(allocator_bench)

.PHONY: bench-allocator
bench-allocator: $(allocator_bench) ## Time adds, and plans for up to 512 events
	$(Q)$<

.PHONY: bench-record
bench-record: all $(BUILD)/tests/record/phases ## Show by how much record slows a program, in the lab
	$(Q)MAKEFLAGS= tests/bench/run-record

# It takes the targets' names from the core.
listing := $(BUILD)/tests/bench/listing
listing_libs := $(PAPI_LIBS) $(call core_archive,plain)
$(eval $(call program,$(listing),plain,tests/bench/listing.c,$(listing_libs)))

.PHONY: bench-listing
bench-listing: $(listing) ## Time the listing of every event, on each target
	$(Q)$<

.PHONY: bench-report
bench-report: all ## Time report over 10,000 nodes, with more and more intervals
	$(Q)PERL5LIB=tests/lib tests/bench/report

# One at a time, so that none slows another.
bench: ## Run the benchmarks, on this machine's controllers or in the lab (LAB=1)
	$(Q)for benchmark in cost sharing crowd allocator record listing report; do \
	    $(MAKE) bench-$$benchmark && echo || exit; done
