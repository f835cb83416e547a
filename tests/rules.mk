# SPDX-License-Identifier: BSD-3-Clause
# Builds the tests, and runs them all in one run of prove. In a subject's folder:
#
#   NAME.t        is a test in Perl
#   NAME_test.c   is a unit test of the core, without PAPI and under the sanitizers
#   NAME.c        is a PAPI program that a .t runs, as build/tests/SUBJECT/NAME
#   rules.mk      has the exceptions. Besides what the Makefile lists, it may append to:
#
#   OWN_RULES     sources that are neither of those two kinds
#   TEST_DEPS     targets to build before any .t test runs
#   EXTRA_TESTS   further TAP programs for prove (built first, if they have a rule)
#   PROVE_ARGS    further arguments for prove

include tests/lib/instrumented.mk $(sort $(wildcard tests/*/rules.mk))

test_sources := $(filter-out $(OWN_RULES) tests/bench/% tests/fuzz/% tests/lib/%, \
    $(sort $(wildcard tests/*/*.c)))
unit_tests := $(call one_program_each,$(filter %_test.c,$(test_sources)),asan, \
    $(call test_archive,asan) $(call core_archive,asan) -lpfm -lm)
test_programs := $(call one_program_each,$(filter-out %_test.c,$(test_sources)),plain, \
    $(call test_archive,plain) $(PAPI_LIBS) -lm)

only_in_test_all := $(if $(TEST_ALL),,tests/record/launchers.t)

# Those that boot a guest are the slow ones. They come first, so that both jobs end together.
perl_tests := $(filter-out $(only_in_test_all),$(sort $(wildcard tests/*/*.t)))
guest_tests := $(shell grep -lE '^use Lab .*\b(boot|require_lab)\b' $(perl_tests))
all_tests := $(guest_tests) $(filter-out $(guest_tests),$(perl_tests)) $(EXTRA_TESTS) $(unit_tests)
selected_tests := $(patsubst tests/%.c,$(BUILD)/tests/%,$(or $(TESTS),$(all_tests)))

.PHONY: setup test test-all test-build lab
setup: ## Install the Debian packages that the tests and the linters need
	$(Q)scripts/install-packages scripts/packages/*.txt

# A second make builds, since fragments may look for what the set-up has only now installed.
# The details of failures come last, where a reader of a long log looks first.
test: setup ## Install what is missing, build, and run the tests (TESTS=some of them)
	$(Q)$(MAKE) $(JOBS) test-build
	$(Q)MAKEFLAGS= PERL5LIB=tests/lib$${PERL5LIB:+:$$PERL5LIB} \
	    prove -j2 --timer -Itests/lib --harness Harness $(PROVE_ARGS) $(selected_tests) \
	    2>$(BUILD)/tests/failures.txt; status=$$?; cat $(BUILD)/tests/failures.txt >&2; exit $$status

test-all: ## The same with the long lists: every machine of the lab, on four kernels
	$(Q)TEST_ALL=1 $(MAKE) test

test-build: $(selected_tests)
ifneq ($(filter %.t,$(selected_tests)),)
test-build: all $(EXAMPLES) $(MPI_EXAMPLES) $(test_programs) $(TEST_DEPS)
endif
ifneq ($(filter $(guest_tests),$(selected_tests)),)
test-build: lab
endif
