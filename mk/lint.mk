# SPDX-License-Identifier: BSD-3-Clause
# Each linter's run on each file is a target, so that they run in parallel and all get to report.

lint_roots := $(or $(FILES),$(filter-out $(BUILD),$(wildcard *)) .ci)
lint_files = $(shell scripts/list-sources $1 $(lint_roots))

.PHONY: lint lint-files format
lint: setup ## Check layout, layers, warnings, clang-tidy, shellcheck, perlcritic, flake8 and mypy (FILES=some of them)
	$(Q)$(MAKE) $(JOBS) --keep-going --output-sync lint-files

format: ## Lay out the C files (FILES=some of them)
	$(Q)echo $(call lint_files,c) | xargs -r clang-format -i

ifneq ($(filter lint-files,$(MAKECMDGOALS)),)

STRICT_WARNINGS := -Wall -Wextra -Wconversion -Wmissing-prototypes -Wstrict-prototypes -Wshadow \
    -Werror

c_files := $(call lint_files,c)
kernel_sources := $(foreach file,$(filter %.c,$(c_files)), \
    $(if $(wildcard $(dir $(file))Kbuild),$(file)))
user_sources := $(filter-out $(kernel_sources),$(filter %.c,$(c_files)))
product_sources := $(filter-out tests/% $(COMPONENT)/tests/%,$(user_sources))

layout_checks := $(c_files:%=layout/%)
layer_checks := $(addprefix layers/,$(filter-out $(COMPONENT)/tests/%, \
    $(filter $(COMPONENT)/% native_tables/% utils/%,$(c_files))))
warning_checks := $(product_sources:%=warnings/%)
tidy_checks := $(user_sources:%=tidy/%)
kernel_checks := $(kernel_sources:%=cppcheck/%)
shell_checks := $(addprefix shellcheck/,$(call lint_files,shell))
perl_checks := $(addprefix perlcritic/,$(call lint_files,perl))
python_files := $(call lint_files,python)
python_checks := $(python_files:%=flake8/%)
# Spack's recipes import Spack, so their types cannot be checked.
typed_files := $(filter-out packaging/%,$(python_files))
checks := $(layout_checks) $(shell_checks) $(perl_checks) $(python_checks) $(if $(typed_files),mypy) \
    $(warning_checks) $(kernel_checks) $(layer_checks) $(tidy_checks)

lint_flags = $(BASE_CFLAGS) $(call source_flags,$1) $(LINT_FLAGS) \
    $(if $(filter $(COMPONENT)/papi/%,$1),$(PAPI_INTERNAL_FLAGS)) \
    $(if $(filter $(COMPONENT)/tests/%,$1),-isystem $(PAPI_TREE)/src -isystem $(PAPI_TREE)/src/testlib)

.PHONY: $(checks)
lint-files: $(checks)
	@$(if $(strip $(checks)),echo '$(words $(checks)) checks passed',$(error Nothing to lint in $(FILES)))

$(layout_checks): layout/%:
	$(Q)clang-format --dry-run --Werror $*

$(layer_checks): layers/%:
	$(Q)scripts/check-layers $*

# Compiled with optimisation, since many of gcc's warnings come from its data-flow passes.
$(warning_checks): warnings/%: $(PAPI_HEADERS) $(LINT_DEPS)
	$(Q)$(CC) $(call lint_flags,$*) $(STRICT_WARNINGS) -O2 -S -o /dev/null $*

# Its report is shown only on failure: it always counts the warnings that it hid in system headers.
$(tidy_checks): tidy/%: $(PAPI_HEADERS) $(LINT_DEPS)
	$(Q)report=$$(clang-tidy --quiet $* -- $(call lint_flags,$*) 2>&1) || { echo "$$report"; exit 1; }

# clang-tidy cannot parse the headers of a kernel that was configured for gcc; cppcheck needs none.
$(kernel_checks): cppcheck/%:
	$(Q)cppcheck --quiet --error-exitcode=1 --enable=warning,portability --inline-suppr \
	    -D__KERNEL__ $*

$(shell_checks): shellcheck/%:
	$(Q)shellcheck --external-sources --source-path=SCRIPTDIR $*

$(perl_checks): perlcritic/%:
	$(Q)perlcritic --quiet --profile .perlcriticrc $*

# Spack's recipes follow Spack's style, with its "import *".
$(python_checks): flake8/%:
	$(Q)flake8 --max-line-length=100 --per-file-ignores='packaging/*:E203,F403,F405' $*

mypy:
	$(Q)MYPYPATH=python mypy --strict --no-error-summary --cache-dir=$(BUILD)/mypy $(typed_files)

endif
