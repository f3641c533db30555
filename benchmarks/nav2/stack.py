"""Bringing up the sourced Nav2 with its stock parameters, and the settings that tuning tries."""

import copy
import os
from contextlib import ExitStack, contextmanager
from pathlib import Path

import yaml

from support.processes import Process

TO_SMOOTHER = ["-r", "cmd_vel:=cmd_vel_nav"]
SERVERS = {
    "controller_server": ("nav2_controller", TO_SMOOTHER),
    "planner_server": ("nav2_planner", []),
    "behavior_server": ("nav2_behaviors", TO_SMOOTHER),
    "velocity_smoother": ("nav2_velocity_smoother", TO_SMOOTHER),
    "collision_monitor": ("nav2_collision_monitor", []),
    "bt_navigator": ("nav2_bt_navigator", []),
}
STOCK_TREE = "share/nav2_bt_navigator/behavior_trees/{}_w_replanning_and_recovery.xml"
RPP = {"plugin": "nav2_regulated_pure_pursuit_controller::RegulatedPurePursuitController"}


def installed(name):
    """Return a file of the Nav2 install."""
    for prefix in os.environ.get("AMENT_PREFIX_PATH", "").split(os.pathsep):
        if Path(prefix, name).exists():
            return Path(prefix, name)
    raise SystemExit(f"there is no {name}: source a Nav2 install first")


def stock_parameters():
    """Return nav2_bringup's."""
    return yaml.safe_load(installed("share/nav2_bringup/params/nav2_params.yaml").read_text())


def candidates(speed):
    """Return the stock controllers, and the variants of each that tuning tries, by name."""
    mppi = stock_parameters()["controller_server"]["ros__parameters"]["FollowPath"]
    found = {"RPP": RPP, "MPPI": mppi}
    for centimetres in (16, 20, 25, 30, 36, 45):
        for radius in (0, 6):
            found[f"RPP_{centimetres}_{radius}"] = RPP | {
                "desired_linear_vel": speed,
                "lookahead_dist": centimetres / 100,
                "use_regulated_linear_velocity_scaling": radius > 0,
                "regulated_linear_scaling_min_radius": radius / 10,
                "max_angular_accel": 2.0,
            }
    for weight in (14, 40, 120):
        for steps in (20, 30, 56):
            tuned = found[f"MPPI_{weight}_{steps}"] = copy.deepcopy(mppi)
            tuned |= {"vx_max": speed, "ax_max": 1.0, "ax_min": -1.0, "az_max": 2.0}
            tuned |= {"time_steps": steps, "visualize": False}
            tuned["PathAlignCritic"] |= {
                "cost_weight": float(weight),
                "offset_from_furthest": 4,
                "trajectory_point_step": 2,
            }
            for critic in ("GoalCritic", "PathFollowCritic"):
                tuned[critic]["threshold_to_consider"] = steps * 0.05 * speed
    return found


def tree_for(controller, action="navigate_to_pose"):
    """Write the stock tree for a controller, for ours as docs/nav2.md does; return its path."""
    text = installed(STOCK_TREE.format(action)).read_text()
    if controller == "ours":
        text = text.replace(
            "<FollowPath ", '<FollowPath server_name="tmpi/follow_path" server_timeout="1000" '
        )
    else:
        text = text.replace('default_controller="FollowPath"', f'default_controller="{controller}"')
    file = Path(f"{controller}_{action}.xml").absolute()
    file.write_text(text)
    return str(file)


@contextmanager
def nav2(controllers, *, amcl=False):
    """Run the servers, with these controllers loaded."""
    parameters, servers = (
        stock_parameters(),
        ({"amcl": ("nav2_amcl", [])} if amcl else {}) | SERVERS,
    )
    parameters["amcl"]["ros__parameters"]["set_initial_pose"] = True
    parameters["controller_server"]["ros__parameters"] |= {
        "controller_plugins": list(controllers),
        **controllers,
    }
    # On two cores, the stock 20 ms are too few for Nav2's own servers too.
    parameters["bt_navigator"]["ros__parameters"]["default_server_timeout"] = 200
    yaml.SafeDumper.ignore_aliases = lambda *_: True  # ROS reads none.
    Path("nav2.yaml").write_text(yaml.safe_dump(parameters))
    common = ["--ros-args", "-p", "use_sim_time:=true"]
    with ExitStack() as stack:
        for name, (package, remaps) in servers.items():
            command = [
                installed(f"lib/{package}/{name}"),
                *common,
                "--params-file",
                "nav2.yaml",
                *remaps,
            ]
            stack.enter_context(Process(command))
        manager = [installed("lib/nav2_lifecycle_manager/lifecycle_manager"), *common]
        manager += ["-p", "autostart:=true", "-p", f"node_names:=[{','.join(servers)}]"]
        stack.enter_context(Process(manager)).says("Managed nodes are active")
        yield
