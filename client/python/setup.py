"""Builds libcairn-client from this checkout, and puts a copy inside the package."""
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

ROOT = Path(__file__).resolve().parents[2]
LIBRARY = "libcairn-client.so"


def cmake(*arguments: object) -> None:
    if not shutil.which("cmake") or subprocess.run(["cmake", *map(str, arguments)]).returncode:
        sys.exit("cairn: cannot build libcairn-client, which needs CMake, a C compiler and some "
                 f"libraries. `{ROOT}/run setup server` installs them.")


def is_built_here(tree: Path) -> bool:
    """A tree that was copied with its checkout still points to the old sources."""
    cache = tree / "CMakeCache.txt"
    if not ((tree / "lib" / LIBRARY).exists() and os.access(cache, os.W_OK)):
        return False
    sources = re.findall(r"^CMAKE_HOME_DIRECTORY:INTERNAL=(.*)$", cache.read_text(), re.MULTILINE)
    return [Path(folder).resolve() for folder in sources] == [ROOT]


def build_library(scratch: Path) -> Path:
    """A tree that `./run build` left is brought up to date, so the library is never stale."""
    tree = ROOT / "build"
    if not is_built_here(tree):
        tree = scratch
        cmake("-S", ROOT, "-B", tree, "-DCAIRN_BUILD_VIEWER=OFF", "-DCAIRN_BUILD_TESTS=OFF")
    cmake("--build", tree, "--target", "cairn_client_shared", "--parallel", os.cpu_count() or 1)
    return tree / "lib" / LIBRARY


class BuildLibrary(build_ext):
    """As an extension, the library marks a wheel as one for this platform."""

    def get_ext_filename(self, name: str) -> str:
        return os.path.join(*name.split(".")[:-1], LIBRARY)

    def build_extension(self, extension: Extension) -> None:
        target = Path(self.get_ext_fullpath(extension.name))
        target.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory() as scratch:
            shutil.copy(os.environ.get("CAIRN_LIBRARY") or build_library(Path(scratch)), target)


def version() -> str:
    project = ROOT / "CMakeLists.txt"
    if not project.exists():
        sys.exit("cairn: install this folder from within a whole checkout, with pip 21.3 or later")
    return str(re.findall(r"project\(cairn VERSION (\S+)", project.read_text())[0])


setup(version=version(), ext_modules=[Extension("cairn.library", sources=[])],
      cmdclass={"build_ext": BuildLibrary})
