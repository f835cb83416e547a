# SPDX-License-Identifier: BSD-3-Clause
# The libraries with which papi_memctl record names functions, and the tests of that.

# The demangler is libstdc++'s. Naming its file spares a C++ compiler.
symbol_libs := -ldw -lelf -l:libstdc++.so.6
LDLIBS_$(BUILD_PREFIX)/bin/papi_memctl += $(symbol_libs)

OWN_RULES += tests/unit/function_names.c
EXTRA_TESTS += $(BUILD)/tests/unit/function_names
CFLAGS_tests/unit/function_names.c += -Iutils/papi_memctl
$(eval $(call program,$(BUILD)/tests/unit/function_names,asan,tests/unit/function_names.c \
    $(addprefix utils/papi_memctl/,record/mappings.c record/symbols.c common/message.c common/text.c), \
    $(call core_archive,asan) $(symbol_libs) -ljansson -lm))

BENCHMARKS += bench-record
.PHONY: bench-record
bench-record: all $(BUILD)/tests/programs/phases ## Show by how much record slows a program, in the lab
	$(Q)MAKEFLAGS= tests/bench/run-record
