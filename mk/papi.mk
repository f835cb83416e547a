# SPDX-License-Identifier: BSD-3-Clause
# An unpatched PAPI with memctl, built in build/papi and installed in build/prefix; or, with
# SITE_PAPI, the site's own PAPI in its place.

# $(call user_path,PATH): an absolute path, with ~ expanded.
user_path = $(if $1,$(abspath $(or $(wildcard $1),$1)))

# Each choice lasts until it is given again. An empty PAPI_SRC means Debian's source package.
PAPI_SRC ?= $(call contents,$(call recorded,papi_source))
PAPI_COMPONENTS ?= $(call contents,$(call recorded,papi_components))
SITE_PAPI ?= $(call contents,$(call recorded,site_papi))
papi_source := $(call user_path,$(PAPI_SRC))
site_papi := $(call user_path,$(SITE_PAPI))

# PAPI fails to link if a component is named twice, and configure adds the first three by itself.
comma := ,
papi_components := sde memctl $(sort $(filter-out perf_event perf_event_uncore sysdetect sde memctl, \
    $(subst $(comma), ,$(PAPI_COMPONENTS))))

PAPI_TREE := $(BUILD)/papi
COMPONENT_FILES := $(filter-out $(COMPONENT)/tests/%, \
    $(filter %.c %.h %.def,$(call find_files,$(COMPONENT),*)))

$(BUILD)/tools-checked:
	$(Q)CC='$(CC) $(site_flags) $(CPPFLAGS) $(LDFLAGS)' scripts/check-build-tools
	@mkdir -p $(@D) && touch $@

ifeq ($(site_papi),)

papi_libdir := $(abspath $(BUILD_PREFIX))/lib
PAPI_HEADERS := $(PAPI_TREE)/configured \
    $(patsubst $(COMPONENT)/%,$(BUILD_PREFIX)/include/%,$(wildcard $(COMPONENT)/papi_memctl.*))

# What a file needs to include PAPI's internal headers. Valid in a recipe, after $(PAPI_HEADERS).
PAPI_INTERNAL_FLAGS = -isystem $(PAPI_TREE)/src $(call contents,$(PAPI_TREE)/src/definitions)

# Our own settings, such as PREFIX and CFLAGS, must not override PAPI's variables of the same name.
papi_make = MAKEFLAGS= DESTDIR= make $(if $(V),,-s) -j$(shell nproc) -C $(PAPI_TREE)/src \
    -f $(abspath scripts/papi-incremental.mk)

$(PAPI_TREE)/configured: scripts/configure-papi scripts/papi-incremental.mk \
        $(call recorded,papi_source) $(call recorded,papi_components) $(call recorded,site_papi) \
        $(call recorded,CURDIR) $(wildcard $(papi_source)) | $(BUILD)/tools-checked
	$(call say,CONFIG,$(PAPI_TREE))
	$(Q)rm -rf $(PAPI_TREE) $(BUILD_PREFIX)
	$(Q)CC='$(CC)' scripts/configure-papi '$(papi_source)' $(PAPI_TREE) \
	    $(abspath $(BUILD_PREFIX) $(COMPONENT)) '$(strip $(papi_components))'
	$(Q)$(papi_make) memctl-headers
	@touch $@

$(PAPI_TREE)/installed: $(PAPI_TREE)/configured $(COMPONENT)/Rules.memctl $(COMPONENT_FILES) \
        $(call recorded,COMPONENT_FILES)
	$(call say,MAKE,$(BUILD_PREFIX)/lib/libpapi.so)
	$(Q)$(papi_make) memctl-prefix
	@touch $@

$(BUILD_PREFIX)/include/papi_memctl.%: $(COMPONENT)/papi_memctl.% $(PAPI_TREE)/configured
	$(Q)install -m 644 $< $@

else

$(foreach choice,PAPI_SRC PAPI_COMPONENTS,$(if $(filter command,$(origin $(choice))), \
    $(error $(choice) has no effect on SITE_PAPI=$(site_papi); add SITE_PAPI= to build a PAPI)))

site_library := $(firstword $(wildcard $(addprefix $(site_papi)/, \
    lib64/libpapi.so lib/libpapi.so lib/*-linux-*/libpapi.so)))
papi_libdir := $(patsubst %/libpapi.so,%,$(site_library))
PAPI_HEADERS := $(PAPI_TREE)/configured

# PAPI installs the libpfm4 that it comes with. The utilities use it too, and so list the same events.
site_flags := -I$(site_papi)/include $(if $(papi_libdir),-L$(papi_libdir) -Wl$(comma)-rpath$(comma)$(papi_libdir))

$(PAPI_TREE)/configured: $(call recorded,site_papi) $(site_library) VERSION
	$(call say,CHECK,$(site_papi))
	$(Q)CC='$(CC)' scripts/check-site-papi '$(site_papi)' '$(site_library)' $(VERSION)
	$(Q)rm -rf $(PAPI_TREE) $(BUILD_PREFIX)
	@mkdir -p $(@D) && touch $@

$(BUILD)/tools-checked: | $(PAPI_TREE)/configured
$(PAPI_TREE)/installed: $(PAPI_TREE)/configured
	@touch $@

endif

PAPI := $(PAPI_TREE)/installed $(PAPI_HEADERS)
# An old-style run path comes before LD_LIBRARY_PATH, where a module may have put another PAPI.
PAPI_LIBS := -L$(papi_libdir) -Wl,--disable-new-dtags,-rpath,$(papi_libdir) -lpapi

pkg_config_file := $(BUILD_PREFIX)/lib/pkgconfig/papi-memctl.pc
all: $(PAPI) $(pkg_config_file)

$(pkg_config_file): packaging/papi-memctl.pc scripts/alias-libpapi VERSION $(PAPI_TREE)/installed
	$(Q)CC='$(CC)' scripts/alias-libpapi $(papi_libdir) $(abspath $(BUILD_PREFIX))/lib
	@mkdir -p $(@D)
	$(Q)sed -e 's|@PREFIX@|$(abspath $(BUILD_PREFIX))|; s|@VERSION@|$(VERSION)|' \
	    -e 's|@PAPI_PREFIX@|$(or $(site_papi),$${prefix})|' $< >$@
