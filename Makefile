# SPDX-License-Identifier: BSD-3-Clause
# memctl. `make help` lists the targets; everything is written under build/.
#
# Sources, tests and package lists are found by wildcard, and every mk/*.mk is included.
# So is tests/rules.mk, which says how tests are built.
# A fragment may append to:
#
#   CFLAGS_<source>    flags to compile and lint one file: CFLAGS_docs/examples/x.c += -fopenmp
#   LDLIBS_<program>   flags to link one program: LDLIBS_build/examples/x += -fopenmp
#   SOURCES_<source>   further sources of the program whose main file this is
#   LINT_FLAGS         include paths and definitions that clang-tidy needs for every file
#   LINT_DEPS          targets to build before linting, such as generated headers
#   INSTALL_DATA       SOURCE:DEST pairs for `make install`, with DEST relative to PREFIX
#   INSTALL_PROGRAMS   the same, for executables
#
# It may call `flavour` and `program` (mk/core.mk), link with $(PAPI_LIBS) once $(PAPI) is built,
# and describe a target for `make help` with "target: ## what it does".

MAKEFLAGS += --no-builtin-rules --no-print-directory
.DELETE_ON_ERROR:
.DEFAULT_GOAL := all

ifneq ($(words $(CURDIR)),1)
$(error PAPI cannot be built under a path that contains spaces: $(CURDIR))
endif

# GNU make 4.3 sometimes keeps a file's last newline, which would end a recipe's line.
contents = $(strip $(file <$1))

VERSION := $(call contents,VERSION)
BUILD := build
BUILD_PREFIX := $(BUILD)/prefix
COMPONENT := components/memctl

# V=1 shows whole commands.
Q := $(if $(V),,@)
say = $(if $(V),,@printf '  %-7s %s\n' '$1' '$2')

# For a recursive make: use every core, unless the caller chose a number.
JOBS = $(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell nproc))

# $(call find_files,DIRS,PATTERN): the matching files at any depth, through symbolic links.
find_files = $(sort $(if $(wildcard $1),$(shell find -L $(wildcard $1) -type f -name '$2')))

# $(call recorded,VARIABLE): a prerequisite that is newer whenever the variable's value changes.
recorded = $(BUILD)/recorded/$1
$(BUILD)/recorded/%: export value = $($*)
$(BUILD)/recorded/%: FORCE
	@mkdir -p $(@D) && { [ -f $@ ] && [ "$$value" = "$$(cat $@)" ] || echo "$$value" >$@; }

.PHONY: all clean help FORCE
all: ## Build PAPI with memctl, and the utilities, in build/prefix (PAPI_SRC, PAPI_COMPONENTS, SITE_PAPI)

# The first define what fragments call; the last read what fragments append to.
first_fragments := mk/papi.mk mk/core.mk
last_fragments := mk/programs.mk tests/rules.mk mk/lint.mk mk/release.mk
include $(first_fragments)
include $(filter-out $(first_fragments) $(last_fragments),$(sort $(wildcard mk/*.mk)))
include $(last_fragments)

clean: ## Remove build/
	rm -rf $(BUILD)

help: ## List the targets
	@sed -n 's/^\([a-z-]*\):.*## /\1\t/p' $(filter-out %.d,$(MAKEFILE_LIST)) | \
	    awk -F'\t' '{ printf "make %-16s %s\n", $$1, $$2 }'
