# SPDX-License-Identifier: BSD-3-Clause
# The MPI program that tests papi_memctl report.

mpi_regions := $(BUILD)/tests/report/mpi_regions
OWN_RULES += tests/report/mpi_regions.c
CFLAGS_tests/report/mpi_regions.c += $(mpi_includes)
TEST_DEPS += $(mpi_regions)

$(mpi_regions): tests/report/mpi_regions.c tests/lib/lab.h $(PAPI_HEADERS) | $(PAPI)
	$(call say,MPICC,$@)
	@mkdir -p $(@D)
	$(Q)$(MPICC) $(BASE_CFLAGS) $(CFLAGS) $(call source_flags,$<) -o $@ $< $(PAPI_LIBS) -lsde
