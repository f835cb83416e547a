# SPDX-License-Identifier: BSD-3-Clause
"""Hands regions to `papi_memctl record`, in the layout of the files of PAPI's high-level API.

That API itself would return no values, and would write nothing in a process that is killed or that
ends without its exit handlers, as the workers of multiprocessing do.
"""

import json
import os
import pathlib
import threading
import weakref
from typing import Dict, Iterable

from ._papi import Error

# The first member tells `papi_memctl report` that it can read the file call by call.
HEAD = '{"papi_memctl":"python","event_definitions":%s,"threads":{"0":{"regions":{'
ENDING = b"\n}}}}\n"


class CallFile:
    """One thread's calls. Each is written over the file's ending, so it is always whole JSON."""

    def __init__(self, rank_folder: str, events: Iterable[str]) -> None:
        folder = pathlib.Path(rank_folder, "papi_hl_output-python")
        definitions = {
            f"memctl:::{event}": {"type": "instant" if ":" in event else "delta"}
            for event in events
        }
        self.pid = os.getpid()
        self._n_calls = 0
        self._size = 0
        folder.mkdir(parents=True, exist_ok=True)
        path = folder / f"rank_{int.from_bytes(os.urandom(7), 'big')}.json"
        self._fd = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o666)
        weakref.finalize(self, os.close, self._fd).atexit = False
        self._append(HEAD % json.dumps(definitions))

    def _append(self, text: str) -> None:
        data = text.encode() + ENDING
        done = 0
        while done < len(data):
            done += os.pwrite(self._fd, data[done:], self._size + done)
        self._size += len(data) - len(ENDING)

    def add(self, name: str, counts: Dict[str, int]) -> None:
        """Appends a call. Its stamps show how it nests, so it names no parent."""
        call = {
            "name": name.replace("\0", " ").encode(errors="replace").decode(),
            "real_time_nsec": str(max(0, counts["ELAPSED_NS"])),
            **{f"memctl:::{event}": str(count) for event, count in counts.items()},
        }
        comma = "," if self._n_calls else ""
        self._append(f'{comma}\n"{self._n_calls}":{json.dumps(call)}')
        self._n_calls += 1


_thread = threading.local()


def add_call(name: str, counts: Dict[str, int]) -> None:
    """Adds a call to the recording, if there is one. A call that was not counted has -1 for all."""
    rank_folder = os.environ.get("PAPI_MEMCTL_RECORDING")
    if not rank_folder:
        return
    try:
        if not hasattr(_thread, "calls") or _thread.calls.pid != os.getpid():
            _thread.calls = CallFile(rank_folder, counts)
        _thread.calls.add(name, counts)
    except OSError as error:
        raise Error(f"cannot add region {name!r} to the recording: {error}") from error
