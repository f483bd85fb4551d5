"""pip installs the package offline, and it then needs neither the checkout nor the environment."""
import os
import shutil
import subprocess
import sys
import unittest

from servers import ROOT, ServerTest

BARE = {"PATH": os.environ["PATH"]}


class Install(ServerTest):
    def setUp(self):
        super().setUp()
        self.checkout = self.folder / "a checkout"
        shutil.copytree(ROOT / "client/python", self.checkout / "client/python",
                        ignore=shutil.ignore_patterns("build", "*.egg-info", "*.so"))
        shutil.copy(ROOT / "CMakeLists.txt", self.checkout)
        self.run_in(BARE, sys.executable, "-m", "venv", "--system-site-packages", "--without-pip",
                    "venv")
        self.python = self.folder / "venv/bin/python"

    def run_in(self, environment, *command, status=0):
        done = subprocess.run(command, cwd=self.folder, env=environment, text=True,
                              stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        self.assertEqual(done.returncode, status, done.stdout)
        return done.stdout

    def install(self, environment, status=0):
        return self.run_in(environment, self.python, "-m", "pip", "install", "--no-index",
                           "--no-build-isolation", "--no-cache-dir",
                           self.checkout / "client/python", status=status)

    def test_the_example_runs_on_an_installed_package(self):
        self.install({**BARE, "CAIRN_LIBRARY": os.environ["CAIRN_LIBRARY"]})
        shutil.rmtree(self.checkout)
        self.assertTrue(list(self.folder.glob("venv/lib/*/site-packages/cairn/py.typed")))
        lines = self.run_in(BARE, self.python, ROOT / "client/python/examples/cart_poles.py",
                            self.start("--paused"), "--steps", "300").splitlines()
        rate, _, size, lean = (float(line.split()[0]) for line in lines)
        self.assertGreater(rate, 0)
        self.assertLess(size, 30)
        self.assertTrue(0 < lean < 0.02, lean)

    def test_without_build_tools_it_says_how_to_get_them(self):
        self.assertIn("run setup server", self.install({"PATH": str(self.folder)}, status=1))


if __name__ == "__main__":
    unittest.main()
