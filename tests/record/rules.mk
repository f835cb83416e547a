# SPDX-License-Identifier: BSD-3-Clause
# The unit test that links the part of papi_memctl that names functions.

CFLAGS_tests/record/function_names_test.c += -Iutils/papi_memctl
SOURCES_tests/record/function_names_test.c += \
    $(addprefix utils/papi_memctl/,record/mappings.c record/symbols.c common/message.c common/text.c)
LDLIBS_$(BUILD)/tests/record/function_names_test += $(symbol_libs) -ljansson
