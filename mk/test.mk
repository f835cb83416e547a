# SPDX-License-Identifier: BSD-3-Clause
# One run of prove over every test. The slow ones come first, so that both jobs end together.

all_tests := $(sort $(wildcard tests/guest/*.t)) $(sort $(wildcard tests/host/*.t)) \
    $(EXTRA_TESTS) $(UNIT_TESTS)
selected_tests := $(patsubst tests/unit/%.c,$(BUILD)/tests/unit/%,$(or $(TESTS),$(all_tests)))

.PHONY: setup test test-all test-build lab
setup: ## Install the Debian packages that the tests and the linters need
	$(Q)scripts/install-packages scripts/packages/*.txt

# A second make builds, since fragments may look for what the set-up has only now installed.
test: setup ## Install what is missing, build, and run the tests (TESTS=some of them)
	$(Q)$(MAKE) $(JOBS) test-build
	$(Q)MAKEFLAGS= PERL5LIB=tests/lib$${PERL5LIB:+:$$PERL5LIB} \
	    prove -j2 --timer -Itests/lib --harness Harness $(PROVE_ARGS) $(selected_tests)

test-all: ## The same with the long lists: every machine of the lab, on four kernels
	$(Q)TEST_ALL=1 $(MAKE) test

test-build: $(selected_tests)
ifneq ($(filter %.t,$(selected_tests)),)
test-build: all $(EXAMPLES) $(TEST_PROGRAMS) $(TEST_DEPS)
endif
ifneq ($(filter tests/guest/%,$(selected_tests)),)
test-build: lab
endif
