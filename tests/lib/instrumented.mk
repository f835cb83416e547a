# SPDX-License-Identifier: BSD-3-Clause
# PAPI programs in which memctl, and memctl alone, is instrumented. PAPI's own objects are linked as
# they are, since it has races and unchecked allocations of its own.

component_sources := $(filter %.c,$(COMPONENT_FILES))
front_sources := $(filter $(COMPONENT)/papi/%,$(component_sources))
$(foreach source,$(front_sources),$(eval CFLAGS_$(source) += $$(PAPI_INTERNAL_FLAGS)))

$(eval $(call flavour,tsan,$(CC),-O1 -g -fsanitize=thread))
$(foreach name,asan tsan,$(call objects,$(name),$(front_sources))): | $(PAPI_HEADERS)

bare_papi := $(BUILD)/obj/bare/libpapi.a
$(bare_papi): $(PAPI)
	@mkdir -p $(@D) && rm -f $@
	$(Q)$(AR) qcs $@ $$(find $(PAPI_TREE)/src/pic -name memctl -prune -o -name '*.o' -print)

group_start := -Wl,--start-group
group_end := -Wl,--end-group

# $(call instrumented,OUTPUT,FLAVOUR,SOURCES,ARCHIVES)
define instrumented
$(call program,$1,$2,$3,$$(group_start) $4 $(bare_papi) $$(group_end) -lpfm -ldl -lm)
$(call objects,$2,$3): | $(PAPI_HEADERS)
TEST_DEPS += $1
endef
