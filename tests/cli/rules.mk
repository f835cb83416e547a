# SPDX-License-Identifier: BSD-3-Clause
# The unit tests that link parts of papi_memctl.

# $(call links_cli,TEST,PARTS)
define links_cli
CFLAGS_tests/cli/$1.c += -Iutils/papi_memctl
SOURCES_tests/cli/$1.c += $(2:%=utils/papi_memctl/%.c)
LDLIBS_$(BUILD)/tests/cli/$1 += -ljansson
endef

$(eval $(call links_cli,check_verdict_test,check/judgement))
$(eval $(call links_cli,stat_intervals_test,$(addprefix recorder/,intervals schedule grid) \
    $(addprefix measure/,counting locations metric selection) \
    $(addprefix common/,files json json_file message names peak_file text)))
$(eval $(call links_cli,stat_plot_test,$(addprefix common/,series files gnuplot message text)))
