# SPDX-License-Identifier: BSD-3-Clause
# Benchmarks. Other fragments append theirs to BENCHMARKS.

cost := $(BUILD)/tests/bench/cost
$(eval $(call program,$(cost),plain,$(wildcard tests/bench/cost/*.c), \
    $(call core_archive,plain) $(PAPI_LIBS)))
TEST_DEPS += $(cost)

ranks := $(BUILD)/tests/bench/ranks
$(eval $(call program,$(ranks),plain,tests/bench/ranks.c,$(call core_archive,plain) $(PAPI_LIBS)))

.PHONY: bench bench-cost bench-sharing bench-crowd
bench-crowd: all $(addprefix $(BUILD)/tests/programs/,crowd without_bpf)
	$(Q)MAKEFLAGS= tests/bench/run-crowd

bench-sharing: all $(cost) $(ranks) $(BUILD)/tests/programs/without_bpf
	$(Q)MAKEFLAGS= tests/bench/run-sharing

bench-cost: $(cost)
	$(Q)MAKEFLAGS= tests/bench/run-cost

# One at a time, so that none slows another.
bench: ## Run the benchmarks, on this machine's controllers or in the lab (LAB=1)
	$(Q)for benchmark in bench-cost bench-sharing bench-crowd $(BENCHMARKS); do $(MAKE) $$benchmark && echo || exit; done
