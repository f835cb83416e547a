# SPDX-License-Identifier: BSD-3-Clause
# The emulated machines that the tests boot (docs/lab.md).
# The script knows when it has nothing to do.

lab_guests := lab-6.12 lab-6.1 $(if $(TEST_ALL),lab-5.10 lab-newest)

.PHONY: lab $(lab_guests)
lab: $(lab_guests)
$(lab_guests): lab-%:
	@LINUX=$* GUEST=x86-64 tests/lab/build >/dev/null

# The arm64 guest sees build/arm64 as build, and the link keeps the programs' run path right there.
# A fragment may append to ARM64_PROGRAMS, with paths below build.
ARM64_PROGRAMS += examples/stream tests/controllers/count_traffic
arm64_build := $(BUILD)/arm64

# A cross build cannot run the programs by which PAPI's configure finds these out.
arm64_configure := --host=aarch64-linux-gnu --with-arch=aarch64 --with-CPU=arm --with-ffsll \
    --with-tls=__thread --with-walltimer=clock_realtime --with-virtualtimer=clock_thread_cputime_id \
    --with-perf-events --with-nativecc=cc

.PHONY: lab-arm64
lab-arm64: ## Build the lab's arm64 guest, and PAPI with memctl for it, in build/arm64
	@LINUX=6.12 GUEST=arm64 tests/lab/build >/dev/null
	$(Q)PAPI_CONFIGURE='$(arm64_configure)' $(MAKE) BUILD=$(arm64_build) PAPI_SRC='$(PAPI_SRC)' \
	    CC=$$(LINUX=6.12 GUEST=arm64 tests/lab/fetch-kernel)/cc AR=aarch64-linux-gnu-ar \
	    CFLAGS=-O1 all $(addprefix $(arm64_build)/,$(ARM64_PROGRAMS))
	@ln -sfn . $(arm64_build)/arm64

# Only the long lists use that guest.
TEST_DEPS += $(and $(TEST_ALL),$(filter tests/controllers/arm.t,$(or $(TESTS),tests/controllers/arm.t)),lab-arm64)
