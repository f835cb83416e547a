# SPDX-License-Identifier: BSD-3-Clause
# The register back end's scenarios, and the tests that also run as big-endian PowerPC 970 code.

scenario_sources := $(addprefix tests/cpc925/,scenarios.c counting.c sharing.c refusals.c model.c)
core_scenario_sources := $(scenario_sources) tests/cpc925/front_core.c
OWN_RULES += $(core_scenario_sources) $(addprefix tests/cpc925/,front_papi.c unload.c ppc64_support.c)

$(eval $(call program,$(BUILD)/tests/cpc925/core,asan,$(core_scenario_sources), \
    $(call core_archive,asan)))
$(eval $(call program,$(BUILD)/tests/cpc925/papi,plain, \
    $(scenario_sources) tests/cpc925/front_papi.c,$(PAPI_LIBS)))
$(eval $(call program,$(BUILD)/tests/cpc925/unload,plain,tests/cpc925/unload.c,-ldl))
$(call needs_papi_headers,plain,tests/cpc925/unload.c)
EXTRA_TESTS += $(BUILD)/tests/cpc925/core
TEST_DEPS += $(BUILD)/tests/cpc925/papi $(BUILD)/tests/cpc925/unload

# There is no libpfm4 for this target, so only tests that do without it are listed.
ppc64_cc := powerpc64-linux-gnu-gcc
ppc64_units := $(addprefix cpc925/,cpc925_table cpc925_detection register_map mmio_groups) \
    events/names events/name_properties topology/sysfs_parsers \
    $(addprefix allocator/,allocator_cases allocator_model mbox_tables)
ppc64_tests := $(addprefix $(BUILD)/tests/ppc64/,cpc925 $(notdir $(ppc64_units)))
ppc64_core := $(CORE_SOURCES) tests/cpc925/ppc64_support.c
ppc64_test_lib := tests/lib/mbox_model.c tests/lib/mbox_random.c
ppc64_flags := -O1 -mcpu=970 -static -DUNDER_QEMU_USER
$(eval $(call flavour,ppc64,$(ppc64_cc),$$(ppc64_flags)))

$(eval $(call program,$(BUILD)/tests/ppc64/cpc925.elf,ppc64,$(core_scenario_sources) $(ppc64_core),))
$(foreach unit,$(ppc64_units),$(eval $(call program,$(BUILD)/tests/ppc64/$(notdir $(unit)).elf,ppc64, \
    tests/$(unit)_test.c $(ppc64_core) $(ppc64_test_lib),-lm)))

# prove runs a script for each: the emulator, or a skip where a tool is missing.
ppc64_run := exec qemu-ppc64 -cpu 970fx "$$0.elf"
# Without the semicolons, GNU make 4.2 looks for a program named "command".
has_ppc64 := $(and $(shell command -v $(ppc64_cc);),$(shell command -v qemu-ppc64;))
$(ppc64_tests): %: $(if $(has_ppc64),%.elf) $(call recorded,has_ppc64) tests/cpc925/rules.mk
	@mkdir -p $(@D)
	$(Q)printf '#!/bin/sh\n%s\n' $(if $(has_ppc64),'$(ppc64_run)', \
	    'echo "1..0 # SKIP needs $(ppc64_cc) and qemu-ppc64"') >$@ && chmod +x $@
EXTRA_TESTS += $(ppc64_tests)
