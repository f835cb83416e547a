# SPDX-License-Identifier: BSD-3-Clause
"""One PAPI eventset for each process, which runs from its first region on."""

import concurrent.futures
import ctypes
import os
import pathlib
import threading
from typing import Dict, List, NamedTuple

PREFIX = pathlib.Path(__file__).resolve().parents[3]
PAPI_NULL = -1


class Error(Exception):
    """Something could not be counted or reported. The message gives the cause."""


class Reading(NamedTuple):
    """The events' values, and how many faults came before them."""

    values: Dict[str, int]
    n_faults: int


class Counters:
    """Calls through PyDLL keep the interpreter's lock, so no two threads are in PAPI at once."""

    def __init__(self) -> None:
        path = next(PREFIX.glob("lib/libpapi-memctl.so.*"), None)
        if path is None:
            raise Error(f"{PREFIX}/lib has no libpapi-memctl; use the module where it is installed")
        major, minor = map(int, path.name.split(".")[-2:])
        version = major << 24 | minor << 16  # PAPI_VER_CURRENT

        self._pid = os.getpid()
        self._papi = ctypes.PyDLL(str(path))
        self._papi.papi_memctl_last_error.restype = ctypes.c_char_p
        self._papi.PAPI_strerror.restype = ctypes.c_char_p
        self._set = ctypes.c_int(PAPI_NULL)
        self._events: List[str] = []
        self._n_faults = 0
        if self._papi.PAPI_library_init(version) != version:
            raise Error(f"{path} does not initialise")
        self._check(self._papi.PAPI_thread_init(ctypes.CDLL(None).pthread_self))

        # PAPI lets a thread run one set of a component, and an extension may want the caller's.
        with concurrent.futures.ThreadPoolExecutor(1) as starter:
            starter.submit(self._start).result()

    def _check(self, code: int) -> None:
        if code != 0:
            cause = self._papi.papi_memctl_last_error() or self._papi.PAPI_strerror(code)
            raise Error(cause.decode(errors="replace"))

    def _add(self, event: str) -> None:
        self._check(self._papi.PAPI_add_named_event(self._set, f"memctl:::{event}".encode()))
        self._events.append(event)

    def _add_bytes(self) -> None:
        try:
            self._add("READ_BYTES")
        except Error:
            self._add("TOTAL_BYTES")
        else:
            self._add("WRITE_BYTES")

    def _start(self) -> None:
        """Counts the events that docs/recording.md asks of a region."""
        self._check(self._papi.PAPI_create_eventset(ctypes.byref(self._set)))
        try:
            self._add_bytes()
            self._add("ELAPSED_NS")
            for event in [f"{rise}:absolute" for rise in self._events]:
                self._add(event)
            self._add(f"{self._events[0]}:origin")
            self._check(self._papi.PAPI_start(self._set))
        except Error:
            self._papi.PAPI_cleanup_eventset(self._set)
            self._papi.PAPI_destroy_eventset(ctypes.byref(self._set))
            raise

    def is_own(self) -> bool:
        """Returns False in the child of a fork, where the open regions are the parent's."""
        return self._pid == os.getpid()

    def read(self) -> Reading:
        """Reads the set. After a fault it counts afresh, for the regions that begin later."""
        values = (ctypes.c_longlong * len(self._events))()
        n_faults = self._n_faults
        try:
            self._check(self._papi.PAPI_read(self._set, values))
        except Error:
            self._papi.PAPI_reset(self._set)
            self._n_faults += 1
            raise
        return Reading(dict(zip(self._events, values)), n_faults)

    def since(self, start: Reading) -> Dict[str, int]:
        """Returns each event's rise since a reading; for one with a qualifier, its value now."""
        end = self.read()
        if self._n_faults != start.n_faults:
            raise Error("the counters failed during this region")
        return {
            event: value if ":" in event else value - start.values[event]
            for event, value in end.values.items()
        }


# By process id, since a forked child can use neither its parent's set nor its lock.
_counters: Dict[int, Counters] = {}
_locks: Dict[int, threading.RLock] = {}


def counters() -> Counters:
    """Returns this process's counters, which it starts if need be."""
    pid = os.getpid()
    with _locks.setdefault(pid, threading.RLock()):
        if pid not in _counters:
            _counters[pid] = Counters()
        return _counters[pid]
