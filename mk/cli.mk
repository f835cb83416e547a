# SPDX-License-Identifier: BSD-3-Clause
# The tests that link parts of papi_memctl.

cli_unit_sources := $(addprefix tests/unit/,check_verdict.c stat_intervals.c stat_plot.c)
OWN_RULES += $(cli_unit_sources)
$(foreach source,$(cli_unit_sources),$(eval CFLAGS_$(source) += -Iutils/papi_memctl))

cli_unit = $(eval $(call program,$(BUILD)/tests/unit/$1,asan,tests/unit/$1.c $2, \
    $(call core_archive,asan) -ljansson -lm))$(BUILD)/tests/unit/$1

cli_unit_tests := $(call cli_unit,check_verdict,utils/papi_memctl/check/verdict.c) \
    $(call cli_unit,stat_intervals,$(addprefix utils/papi_memctl/, \
        $(patsubst %,recorder/%.c,intervals schedule table) \
        $(patsubst %,measure/%.c,counting locations metric selection) \
        $(patsubst %,common/%.c,files json json_file message peak_file text))) \
    $(call cli_unit,stat_plot,$(addprefix utils/papi_memctl/,common/series.c \
        common/files.c common/gnuplot.c common/message.c common/text.c))
EXTRA_TESTS += $(cli_unit_tests)
