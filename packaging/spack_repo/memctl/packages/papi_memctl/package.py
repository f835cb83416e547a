# SPDX-License-Identifier: BSD-3-Clause
import pathlib
import shutil

from spack_repo.builtin.build_systems.generic import Package

from spack.package import *

# The source is the tree that holds this recipe.
SOURCE = pathlib.Path(__file__).resolve().parents[5]
VERSION = (SOURCE / "VERSION").read_text().strip()


class PapiMemctl(Package):
    """The utility, the broker and the Python module for a PAPI with the memctl component."""

    has_code = False
    license("BSD-3-Clause")

    version(VERSION)

    depends_on("c", type="build")
    depends_on("cxx", type="build")  # for libstdc++'s demangler
    depends_on("gmake@4.2:", type="build")
    depends_on("perl", type="build")
    depends_on("elfutils@0.170:")
    depends_on("jansson")
    depends_on(f"papi@7: +memctl +shared memctl_version={VERSION}", type=("build", "link", "run"))

    requires("platform=linux")

    def install(self, spec, prefix):
        copy = join_path(self.stage.source_path, "memctl")
        shutil.copytree(SOURCE, copy, symlinks=True, ignore=shutil.ignore_patterns("build", ".git"))
        make("-C", copy, "install", f"SITE_PAPI={spec['papi'].prefix}", f"PREFIX={prefix}")

    def setup_run_environment(self, env: EnvironmentModifications) -> None:
        env.prepend_path("PYTHONPATH", self.prefix.lib.python)
