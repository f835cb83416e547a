# SPDX-License-Identifier: BSD-3-Clause
"""Compares the DRAM traffic of two ways to write a triad with numpy."""

import numpy

import papi_memctl

a, b, c = (numpy.ones(1 << 20) for _ in range(3))

with papi_memctl.region("whole arrays") as whole:
    a[:] = b + 3 * c

with papi_memctl.region("in blocks") as blocks:
    for start in range(0, len(a), 4096):
        part = slice(start, start + 4096)
        a[part] = b[part] + 3 * c[part]

for result in whole, blocks:
    print(f"{result.name}: read {result.read_bytes} bytes, wrote {result.write_bytes}")
