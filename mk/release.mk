# SPDX-License-Identifier: BSD-3-Clause
# Installation, the tarballs and the packages.

PREFIX ?= /usr/local
docdir := share/doc/papi-memctl

# $(call into,DIR,FILES): the pairs that install each file in DIR under its own name.
into = $(foreach file,$(wildcard $2),$(file):$1/$(notdir $(file)))

INSTALL_DATA += \
    $(foreach page,$(wildcard docs/man/*.[0-9]), \
        $(call into,share/man/man$(subst .,,$(suffix $(page))),$(page))) \
    $(foreach script,$(wildcard utils/*/*.bash), \
        $(script):share/bash-completion/completions/$(basename $(notdir $(script)))) \
    $(call into,lib/systemd/system,utils/*/*.socket utils/*/*.service) \
    utils/papi_memctld/papi-memctl.sysusers:lib/sysusers.d/papi-memctl.conf \
    utils/papi_memctld/papi-memctl.preset:lib/systemd/system-preset/90-papi-memctl.preset \
    packaging/modulefile:share/modulefiles/papi-memctl/$(VERSION) \
    $(call into,$(docdir),LICENSE README.md README.components CHANGELOG.md) \
    $(foreach page,$(filter-out docs/man/%,$(call find_files,docs,*)),$(page):$(docdir)/$(page)) \
    $(if $(site_papi),,$(PAPI_TREE)/LICENSE.txt:$(docdir)/LICENSE.papi)

install_sources := $(foreach pair,$(INSTALL_DATA) $(INSTALL_PROGRAMS), \
    $(firstword $(subst :, ,$(pair))))
$(PAPI_TREE)/LICENSE.txt: $(PAPI_TREE)/configured ;

# papi_memctl is linked again, to find libpapi beside itself, or by its full path when it has been
# given a file capability and the loader therefore ignores $ORIGIN.
relink_cli = $(compiler_plain) $(LDFLAGS) -o "$$stage/bin/papi_memctl" $(objects_$(cli)) \
    '-Wl,--enable-new-dtags,-rpath,$$ORIGIN/../lib:$1/lib' $(cli_libs) $(LDLIBS_$(cli))

# $(call stage,PREFIX): shell commands that lay out an installation for PREFIX in "$stage", a
# temporary directory, so that `sudo make install` leaves nothing of root's in build/.
stage = umask 022 && stage=$$(mktemp -d) && trap 'rm -rf "$$stage"' EXIT && \
    scripts/stage $(BUILD_PREFIX) "$$stage" '$1' '$(if $(site_papi),$(papi_libdir),$1/lib)' $(VERSION) \
        $(addprefix 644:,$(INSTALL_DATA)) $(addprefix 755:,$(INSTALL_PROGRAMS)) \
    $(if $(cli_sources),&& $(relink_cli))

.PHONY: install uninstall dist deb rpm
install: all $(install_sources) ## Install PAPI with memctl (PREFIX=/usr/local, DESTDIR=)
	$(call say,INSTALL,$(DESTDIR)$(PREFIX))
	$(Q)$(call stage,$(PREFIX)) && scripts/install-tree "$$stage" '$(DESTDIR)$(PREFIX)'

uninstall: ## Remove what `make install` put there (PREFIX, DESTDIR)
	$(Q)scripts/install-tree --remove '$(DESTDIR)$(PREFIX)'

# The same sources give the same bytes, whoever packs them.
source_date = $(or $(SOURCE_DATE_EPOCH),$(shell git log -1 --format=%ct 2>/dev/null || date +%s))

pack = tar --exclude-backups --exclude=__pycache__ --sort=name --owner=0 --group=0 --numeric-owner \
    --mode=u+w,go=rX --mtime=@$(source_date) --hard-dereference -czf

source_tarball := $(BUILD)/memctl-$(VERSION).tar.gz
source_files := .ci .clang-format .clang-tidy .perlcriticrc CHANGELOG.md LICENSE Makefile README.md \
    README.components VERSION components docs mk native_tables packaging python scripts tests utils
component_tarball := $(BUILD)/papi-memctl-$(VERSION).tar.gz

dist: ## Pack the whole source, and components/memctl alone for any PAPI 7.x source tree
	@mkdir -p $(BUILD)
	$(call say,TAR,$(source_tarball))
	$(Q)$(pack) $(source_tarball) --transform='s|^|memctl-$(VERSION)/|S' $(source_files)
	$(call say,TAR,$(component_tarball))
	$(Q)$(pack) $(component_tarball) --dereference --transform='s|^LICENSE$$|$(COMPONENT)/&|' \
	    $(COMPONENT) LICENSE

package_prefix := /usr/lib/papi-memctl
deb: ## Build a Debian package that installs beside the distribution's PAPI
rpm: ## Build an RPM package that does the same
deb rpm: all $(install_sources)
	$(Q)$(call stage,$(package_prefix)) && SOURCE_DATE_EPOCH=$(source_date) \
	    packaging/build-$@ "$$stage" $(package_prefix) $(VERSION) $(BUILD)
