# SPDX-License-Identifier: BSD-3-Clause
"""Runs the scenario that its argument names in the lab, and prints what the module gave as JSON."""

import ctypes
import json
import multiprocessing
import os
import signal
import sys
import threading
import time
from typing import Any, Callable, Dict, List

import papi_memctl
from papi_memctl import region

ODD_NAME = 'a "b" \\t <é>'


def control(command: str) -> None:
    with open("/proc/mcsim/ctl", "w", encoding="ascii") as file:
        file.write(command)


def error_of(action: Callable[[], object]) -> str:
    try:
        action()
    except papi_memctl.Error as error:
        return str(error)
    return ""


def work(name: str, n_reads: int) -> int:
    with region(name) as result:
        control(f"traffic {n_reads} 0")
    return result.read_bytes


def nested() -> Dict[str, Any]:
    start = time.monotonic()
    with region("outer") as outer:
        control("traffic 100 30")
        early = error_of(lambda: outer.read_bytes)
        inner = [work("inner", 1000), work("inner", 2000)]
    try:
        with region(ODD_NAME) as raised:
            control("traffic 7 0")
            raise KeyError
    except KeyError:
        pass
    return {
        "outer": [outer.read_bytes, outer.write_bytes, outer.total_bytes],
        "inner": inner,
        "raised": raised.read_bytes,
        "early": early,
        "is_timed": 0 < outer.seconds < time.monotonic() - start,
        "is_estimated": outer.is_estimated,
    }


def threads() -> List[int]:
    """Two threads are in one region while 10 reads happen, and one of them during 5 more."""
    counts = []
    with region("both") as first:
        thread = threading.Thread(target=lambda: counts.append(work("both", 10)))
        thread.start()
        thread.join()
        control("traffic 5 0")
    return counts + [first.read_bytes]


def workers() -> List[int]:
    """The pool's worker is forked inside a region, and is ended without its exit handlers."""
    with region("parent") as parent, multiprocessing.get_context("fork").Pool(1) as pool:
        counts = pool.starmap(work, [("worker", 20), ("worker", 40)])
    return counts + [parent.read_bytes]


def extension() -> int:
    """An extension in C marks a region with PAPI's high-level API, inside one of Python."""
    with region("python") as result:
        papi = ctypes.CDLL("build/prefix/lib/libpapi.so")
        papi.PAPI_hl_region_begin(b"extension")
        control("traffic 3 0")
        papi.PAPI_hl_region_end(b"extension")
    return result.read_bytes


def killed() -> None:
    work("before the kill", 9)
    os.kill(os.getpid(), signal.SIGKILL)


def fault() -> Dict[str, Any]:
    def lose_socket() -> None:
        with region("outer"):
            errors["inner"] = error_of(take_cpus_offline)

    def take_cpus_offline() -> None:
        with region("inner"):
            for state in "01":
                for cpu in 2, 3:
                    with open(f"/sys/devices/system/cpu/cpu{cpu}/online", "wb") as file:
                        file.write(state.encode())

    errors: Dict[str, Any] = {}
    errors["outer"] = error_of(lose_socket)
    return {**errors, "after": work("inner", 1)}


def refused() -> List[str]:
    return [error_of(lambda: work("refused", 1)), error_of(lambda: papi_memctl.load("absent"))]


def everything() -> Dict[str, Any]:
    return {run.__name__: run() for run in (nested, threads, workers)}


if __name__ == "__main__":
    print(json.dumps({**globals(), "load": papi_memctl.load}[sys.argv[1]]()))
