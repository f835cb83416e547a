# SPDX-License-Identifier: BSD-3-Clause
"""The DRAM traffic of regions of Python code, and the reports of recorded runs.

    with papi_memctl.region("solve") as r:
        solve()
    print(r.read_bytes, r.write_bytes, r.seconds)

The bytes are those of the whole node. Under `papi_memctl record`, regions appear in the report too.
"""

import contextlib
import json
import os
import subprocess
from typing import Any, Dict, Iterator, Optional, Union

from . import _papi, _recording
from ._papi import Error

__all__ = ["Error", "Region", "load", "region"]


class Region:
    """What one `with` block measured. A figure raises Error until it has been counted."""

    def __init__(self, name: str) -> None:
        self.name = name
        self._counts: Optional[Dict[str, int]] = None

    def _count(self, event: str) -> int:
        if self._counts is None:
            raise Error(f"region {self.name!r} has not ended, or was not counted")
        if event not in self._counts:
            raise Error("this machine's controllers count only total_bytes")
        return self._counts[event]

    def _is_split(self) -> bool:
        return "TOTAL_BYTES" not in (self._counts or {})

    @property
    def read_bytes(self) -> int:
        """The bytes read from DRAM."""
        return self._count("READ_BYTES")

    @property
    def write_bytes(self) -> int:
        """The bytes written to DRAM."""
        return self._count("WRITE_BYTES")

    @property
    def total_bytes(self) -> int:
        """The bytes read and written."""
        if self._is_split():
            return self.read_bytes + self.write_bytes
        return self._count("TOTAL_BYTES")

    @property
    def seconds(self) -> float:
        """The time between the two readings of the counters."""
        return self._count("ELAPSED_NS") / 1e9

    @property
    def is_estimated(self) -> bool:
        """Whether the bytes were scaled up from a part of the time or of the channels."""
        return self._count("READ_BYTES:origin" if self._is_split() else "TOTAL_BYTES:origin") == 0

    def __repr__(self) -> str:
        if self._counts is None:
            return f"<region {self.name!r}, not counted>"
        about = "about " if self.is_estimated else ""
        return f"<region {self.name!r}, {about}{self.total_bytes} bytes in {self.seconds:.6f} s>"


@contextlib.contextmanager
def region(name: str) -> Iterator[Region]:
    """Measures a `with` block, or each call of a function that it decorates.

    Regions may nest, and overlap in threads. One that cannot be counted raises Error.
    """
    if not isinstance(name, str):
        raise TypeError(f"a region's name must be a str, not {type(name).__name__}")
    result = Region(name)
    counters = _papi.counters()
    start = counters.read()
    try:
        yield result
    finally:
        if counters.is_own():
            try:
                result._counts = counters.since(start)
            finally:
                _recording.add_call(name, result._counts or dict.fromkeys(start.values, -1))


def load(path: Union[str, "os.PathLike[str]", None] = None) -> Dict[str, Any]:
    """Returns what `papi_memctl report --json PATH` prints; by default, for the newest run."""
    command = [str(_papi.PREFIX / "bin" / "papi_memctl"), "report", "--json"]
    if path is not None:
        command += ["--", os.fspath(path)]
    result = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, check=False)
    if result.returncode != 0:
        cause = result.stderr.decode(errors="replace").strip()
        raise Error(cause or f"papi_memctl report ended with status {result.returncode}")
    report: Dict[str, Any] = json.loads(result.stdout)
    return report
