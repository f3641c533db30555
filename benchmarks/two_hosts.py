"""Robot and learner in two network namespaces: 10% packet loss, then cut links.

Needs root, iproute2 and nftables. The namespaces are joined only to each other.
"""

import subprocess
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from benchmarks.common import scratch_folder
from support.processes import Plant, episode_rows, unique_name
from tmpi_control import load_policy

LOSS = "numgen random mod 100 < 10 counter drop"


def run(command: str, **options: str) -> None:
    """Run a set-up command."""
    subprocess.run(command.split(), check=True, text=True, **options)


@contextmanager
def two_hosts() -> Iterator[tuple[str, str]]:
    """Yield the names of two namespaces with a cable between them."""
    hosts = unique_name(), unique_name()
    with ExitStack() as stack:
        for host in hosts:
            run(f"ip netns add {host}")
            stack.callback(run, f"ip netns delete {host}")
        run("ip link add wire netns {} type veth peer name wire netns {}".format(*hosts))
        for number, host in enumerate(hosts, 1):
            run(f"ip -n {host} address add 198.18.0.{number}/30 dev wire")
            run(f"ip -n {host} link set lo up")
            run(f"ip -n {host} link set wire up")
            run(f"ip -n {host} route add 224.0.0.0/4 dev wire")
        yield hosts


def on(host: str) -> list[str]:
    """Return the prefix that runs a command as if on that host: with shared memory of its own."""
    return [
        *("ip", "netns", "exec", host, "unshare", "--mount", "sh", "-c"),
        'mount -t tmpfs none /dev/shm && exec "$@"',
        *("sh", "env", "-u", "ROS_LOCALHOST_ONLY", "ROS_AUTOMATIC_DISCOVERY_RANGE=SUBNET"),
    ]


def filter_packets(hosts: tuple[str, str], rule: str) -> None:
    """Apply a rule to all that arrives over the cable."""
    chain = f'chain faults {{ type filter hook input priority 0; iifname "wire" {rule}; }}'
    for host in hosts:
        run(
            f"ip netns exec {host} nft -f -", input=f"flush ruleset\ntable inet t {{\n{chain}\n}}\n"
        )


def main() -> None:
    """Learn with loss, then cut the link briefly and for long."""
    with scratch_folder(), two_hosts() as hosts:
        filter_packets(hosts, LOSS)
        with (
            Plant(on(hosts[0])) as robot,
            robot.tmpi("robot", "lossy", on(hosts[1]), autostart=True) as tmpi,
        ):
            assert tmpi.wait(300) == 0, tmpi.output
            print("10% loss each way:", *(row["outcome"] for row in episode_rows("lossy")))
            print(
                f"  furthest {robot.furthest():.2f} m, "
                f"learned delay {load_policy('lossy').model.turn.delay:.2f} s of 0.35 s"
            )
        for seconds in (1, 15):
            filter_packets(hosts, "accept")
            out = f"cut{seconds}"
            with (
                Plant(on(hosts[0])) as robot,
                robot.tmpi("robot", out, on(hosts[1]), autostart=True) as tmpi,
            ):
                tmpi.until(robot.is_driving)
                filter_packets(hosts, "drop")
                time.sleep(seconds)
                drove_on = robot.is_driving()
                restored = time.monotonic()
                filter_packets(hosts, "accept")
                tmpi.until(robot.is_stopped)
                stopped = (
                    min(
                        s["wall"]
                        for s in robot.states
                        if s["wall"] > restored and s["command"] == [0, 0]
                    )
                    - restored
                )
                ended = robot.stays_stopped(5) and tmpi.wait()
                then = f"exit status {ended}" if ended else "learning went on"
                print(
                    f"cut for {seconds} s: the robot drove on: {drove_on}; "
                    f"zero came {stopped:.1f} s after the link; then {then}"
                )


if __name__ == "__main__":
    main()
