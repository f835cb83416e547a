# SPDX-License-Identifier: BSD-3-Clause
# The Python module. It finds the library and papi_memctl from its own place in the prefix.

python_module := $(patsubst %,$(BUILD_PREFIX)/lib/%,$(wildcard python/papi_memctl/*.py python/*/py.typed))
all: $(python_module)

# Configuring PAPI empties the prefix.
$(python_module): $(BUILD_PREFIX)/lib/%: % $(PAPI_TREE)/configured
	$(Q)install -D -m 644 $< $@
