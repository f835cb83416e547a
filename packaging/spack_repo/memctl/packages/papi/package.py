# SPDX-License-Identifier: BSD-3-Clause
import pathlib
import shutil

from spack_repo.builtin.packages.papi.package import Papi as BuiltinPapi

from spack.package import *

# The component comes from the source tree that holds this recipe.
SOURCE = pathlib.Path(__file__).resolve().parents[5]
COMPONENT = SOURCE / "components" / "memctl"
VERSION = (SOURCE / "VERSION").read_text().strip()


class Papi(BuiltinPapi):
    """Spack's own PAPI, with a variant for memctl, which counts memory-controller events."""

    variant("memctl", default=True, when="@7:", description="Enable the memctl component")
    # Without it, Spack would reuse a PAPI that has an earlier release's component.
    variant(
        "memctl_version",
        default=VERSION,
        values=(VERSION,),
        when="+memctl",
        description="The release of the memctl component",
    )

    @run_before("configure", when="+memctl")
    def add_memctl(self):
        shutil.copytree(COMPONENT, join_path(self.stage.source_path, "src/components/memctl"))

    def configure_args(self):
        args = super().configure_args()
        if self.spec.satisfies("+memctl"):
            # Only the last such option counts, so it repeats the other components.
            option = "--with-components="
            others = [arg[len(option) :] for arg in args if arg.startswith(option)]
            args.append(option + " ".join(others + ["memctl"]))
        return args
