"""The time of each command on small and large inputs, and of a following step by path length."""

import shutil
from collections.abc import Iterator
from pathlib import Path

from benchmarks.common import measure, print_table, scratch_folder
from support.processes import TMPI

LAUNCH = Path(__file__).parents[1] / "launch"
HURRIED = "--sim --autostart --real-time-factor=10 --timeout=2"
COMMANDS = f"""--help
learn --episodes=1
learn --out=small
learn --no-ros
learn --no-ros --episodes=50000 --out=large
learn --no-ros --offset-cell=0.005 --heading-cells=240
learn --no-ros --episodes=5000 --record --out=recorded
evaluate small
evaluate small --episodes=50000
report small
report large
study --seed=1000 --out=study
report study
robot {HURRIED} --record --out=robot
follow {HURRIED} --policy=robot --path=10.csv
follow {HURRIED} --policy=robot --path=1000000.csv
robot {HURRIED} --vehicle=car --speed=0.6 --arena-radius=5 --out=car
path 10.csv
path 1000000.csv
bag analyze robot
bag analyze recorded
bag learn robot
bag learn recorded
bag replay robot --policy=robot
bag replay recorded --policy=small""".splitlines()
LAUNCHES = [
    "learn.launch.py",
    *(
        f"{job} sim:=true autostart:=true real_time_factor:=10 timeout:=2"
        for job in ("robot.launch.py", "follow.launch.py policy:=robot path:=10.csv")
    ),
]


def rows() -> Iterator[tuple[str, str, str]]:
    """Yield each command's time and memory."""
    for points in (10, 10**6):
        with open(f"{points}.csv", "w") as file:
            file.write("x,y\n")
            file.writelines(f"{2 * k / points},0\n" for k in range(points))
    commands = {f"tmpi {line}": [*TMPI, *line.split()] for line in COMMANDS}
    if shutil.which("ros2"):
        commands |= {
            f"ros2 launch {line}": ["ros2", "launch", LAUNCH / line.split()[0], *line.split()[1:]]
            for line in LAUNCHES
        }
    for name, command in commands.items():
        cost = measure(*command)
        yield f"`{name.replace(HURRIED, '...')}`", f"{cost.seconds:.2f}", f"{cost.megabytes:.0f}"


if __name__ == "__main__":
    with scratch_folder():
        print_table(["command", "seconds", "largest process, MB"], rows())
