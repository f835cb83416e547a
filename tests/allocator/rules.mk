# SPDX-License-Identifier: BSD-3-Clause
# The allocator's long comparison with brute force, and the survey of multiplexing.

.PHONY: check-allocator
check-allocator: $(BUILD)/tests/allocator/allocator_model_test ## Compare with brute force on 100,000 sets
	$(Q)MBOX_SETS=100000 $<

.PHONY: bench-multiplex
bench-multiplex: $(BUILD)/tests/allocator/multiplex lab ## Multiplexing's error by region, in the lab
	$(Q)for machine in snbep nhmex; do tests/lab/run $$machine "$< $$machine survey" || exit; done
