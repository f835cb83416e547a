# SPDX-License-Identifier: BSD-3-Clause
# The MPI example. Only `make mpi-examples` and the tests need MPI.

MPICC ?= mpicc.mpich
MPI_EXAMPLES := $(patsubst docs/%.c,$(BUILD)/%,$(wildcard docs/examples/mpi_*.c))

# For the linters, which do not go through the wrapper.
mpi_includes = $(patsubst -I%,-isystem %,$(filter -I%,$(shell $(MPICC) -show)))
$(foreach source,$(MPI_EXAMPLES:$(BUILD)/%=docs/%.c),$(eval CFLAGS_$(source) += $$(mpi_includes)))

$(MPI_EXAMPLES): $(BUILD)/%: docs/%.c $(PAPI_HEADERS) | $(PAPI)
	$(call say,MPICC,$@)
	@mkdir -p $(@D)
	$(Q)$(MPICC) $(BASE_CFLAGS) $(CFLAGS) -isystem $(BUILD_PREFIX)/include -o $@ $< $(PAPI_LIBS)

.PHONY: mpi-examples
mpi-examples: $(MPI_EXAMPLES) ## Build docs/examples/mpi_*.c into build/examples (MPICC=mpicc.mpich)
