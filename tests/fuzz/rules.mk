# SPDX-License-Identifier: BSD-3-Clause
# libFuzzer targets for every parser.

FUZZ_SECONDS ?= 600
fuzz_names := $(basename $(notdir $(wildcard tests/fuzz/*.c)))
fuzz_flags := -O1 -g $(SANITIZE) -fsanitize=fuzzer-no-link \
    -fsanitize-coverage-ignorelist=tests/fuzz/unguided.txt
fuzz_libs = $(call core_archive,fuzz) -fsanitize=fuzzer
$(eval $(call flavour,fuzz,clang,$$(fuzz_flags)))

CFLAGS_tests/fuzz/broker_request.c += -Iutils/papi_memctld
SOURCES_tests/fuzz/broker_request.c += utils/papi_memctld/request.c

$(foreach name,$(fuzz_names),$(eval $(call program,$(BUILD)/tests/fuzz/$(name),fuzz, \
    tests/fuzz/$(name).c $(SOURCES_tests/fuzz/$(name).c),$(fuzz_libs))))

.PHONY: fuzz check-fuzzers $(fuzz_names:%=fuzz-%) $(fuzz_names:%=check-fuzzer-%)
fuzz: setup ## Fuzz each parser for FUZZ_SECONDS (600); fuzz-NAME does one
	$(Q)$(MAKE) $(JOBS) $(fuzz_names:%=fuzz-%)

# What a run learns is kept under build/, and so is any input that fails.
$(fuzz_names:%=fuzz-%): fuzz-%: $(BUILD)/tests/fuzz/%
	@mkdir -p $<.corpus
	$(Q)$< -max_total_time=$(FUZZ_SECONDS) -timeout=20 -verbosity=0 -print_final_stats=1 \
	    -artifact_prefix=$<. $<.corpus tests/fuzz/seeds/$*

check-fuzzers: setup ## Build each fuzzer, and run it once on each of its seeds
	$(Q)$(MAKE) $(JOBS) $(fuzz_names:%=check-fuzzer-%)

# Given files instead of a folder, libFuzzer runs each and makes up no input.
$(fuzz_names:%=check-fuzzer-%): check-fuzzer-%: $(BUILD)/tests/fuzz/%
	$(call say,SEEDS,$*)
	$(Q)$< -timeout=20 tests/fuzz/seeds/$*/* >$<.log 2>&1 || { cat $<.log; exit 1; }
