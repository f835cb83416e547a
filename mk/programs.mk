# SPDX-License-Identifier: BSD-3-Clause
# The utilities and the examples.

drop_unused := -Wl,--gc-sections,--as-needed

cli := $(BUILD_PREFIX)/bin/papi_memctl
cli_sources := $(call find_files,utils/papi_memctl,*.c)
# The demangler is libstdc++'s. Naming its file spares a C++ compiler.
symbol_libs := -ldw -lelf -l:libstdc++.so.6
cli_libs := $(call core_archive,plain) $(drop_unused) -ljansson -lm -ldl -lrt $(symbol_libs)
ifneq ($(cli_sources),)
# It links no libpapi; doctor uses the run path to find the one that programs would load.
cli_run_path := -Wl,--enable-new-dtags,-rpath,$(papi_libdir)
$(eval $(call program,$(cli),plain,$(cli_sources),$(cli_run_path) $(cli_libs)))
$(call needs_papi_headers,plain,$(cli_sources))
all: $(cli)
endif

broker := $(BUILD_PREFIX)/sbin/papi_memctld
broker_sources := $(call find_files,utils/papi_memctld,*.c)
broker_libs := $(call core_archive,plain) $(drop_unused)
ifneq ($(broker_sources),)
$(eval $(call program,$(broker),plain,$(broker_sources),$(broker_libs)))
# Configuring PAPI empties the prefix.
$(broker): $(PAPI_TREE)/configured
all: $(broker)
endif

$(cli): $(PAPI_TREE)/configured
$(call objects,plain,$(cli_sources) $(broker_sources)): VERSION

# $(call one_program_each,SOURCES,FLAVOUR,LIBRARIES): defines them, and returns them.
one_program_each = $(foreach source,$1, \
    $(foreach output,$(BUILD)/$(basename $(source:docs/%=%)), \
        $(eval $(call program,$(output),$2,$(source) $(SOURCES_$(source)),$3))$(output)))

example_sources := $(filter-out docs/examples/mpi_%,$(wildcard docs/examples/*.c))
EXAMPLES := $(call one_program_each,$(example_sources),plain,$(PAPI_LIBS) -lm)

.PHONY: examples
examples: $(EXAMPLES) ## Build docs/examples into build/examples
