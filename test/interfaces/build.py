"""Generates the message packages that have no wheels into the running virtual environment.

Jazzy's are installed in it. The other versions of nav2_msgs go under `PREFIXES`.
"""

import os
import shutil
import subprocess
import sys
import sysconfig
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

HERE, VENV = Path(__file__).parent, Path(sys.prefix)
PREFIXES = {"jazzy": VENV, "humble": VENV / "humble", "lyrical": VENV / "lyrical"}
MANIFEST = """<package format="3">
  <name>{}</name> <version>0.0.0</version> <description>For tests.</description>
  <maintainer email="maintainers@tmpi-control.example">The tmpi_control maintainers</maintainer>
  <license>Apache-2.0</license>
  <buildtool_depend>ament_cmake</buildtool_depend>
  <member_of_group>rosidl_interface_packages</member_of_group>
</package>"""


def environment_of(distro):
    """Return the variables with which a process gets this distribution's nav2_msgs."""
    prefix = PREFIXES[distro]
    ahead = {
        "PYTHONPATH": prefix / Path(sysconfig.get_path("purelib")).relative_to(VENV),
        "LD_LIBRARY_PATH": prefix / "lib",
    }
    return {
        name: os.pathsep.join(filter(None, [str(folder), os.getenv(name)]))
        for name, folder in ahead.items()
    }


def build(package, distro):
    with TemporaryDirectory() as source:
        for definitions in (HERE / package / "msg", *(HERE / package).glob(f"{distro}/*")):
            shutil.copytree(definitions, Path(source, definitions.name), dirs_exist_ok=True)
        shutil.copy(HERE / "CMakeLists.txt", source)
        Path(source, "package.xml").write_text(MANIFEST.format(package))
        options = {
            "PACKAGE": package,
            "BUILD_TESTING": "OFF",
            "CMAKE_PREFIX_PATH": VENV,
            "CMAKE_INSTALL_PREFIX": PREFIXES[distro],
            "Python3_EXECUTABLE": sys.executable,
        }
        configure = ["-B", "build", *(f"-D{name}={value}" for name, value in options.items())]
        for arguments in (configure, ["--build", "build", "--target", "install"]):
            done = subprocess.run(
                [VENV / "bin/cmake", *arguments],
                cwd=source,
                env={**os.environ, "AMENT_PREFIX_PATH": str(VENV)},
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                text=True,
            )
            if done.returncode:
                sys.exit(f"{done.stdout}\ncannot generate {package}, which needs g++ and Python.h")


if __name__ == "__main__":
    wanted = [("tf2_msgs", "jazzy"), ("ackermann_msgs", "jazzy")]
    wanted += [("nav2_msgs", distro) for distro in PREFIXES]
    with ThreadPoolExecutor() as pool:
        list(pool.map(build, *zip(*wanted, strict=True)))
