"""A bare, headless world around any Gazebo model that has a drive plugin."""

from xml.etree import ElementTree

WORLD = """
<sdf version="1.9">
  <world name="floor">
    <physics name="unpaced" type="ignored">
      <max_step_size>{tick}</max_step_size>
      <real_time_factor>0</real_time_factor>
    </physics>
    <plugin filename="gz-sim-physics-system" name="gz::sim::systems::Physics"/>
    <model name="floor">
      <static>true</static>
      <link name="floor">
        <collision name="floor">
          <geometry><plane><normal>0 0 1</normal><size>500 500</size></plane></geometry>
        </collision>
      </link>
    </model>
  </world>
</sdf>"""
DROP = 0.01  # As in the TurtleBots' launch files: without it their wheels start in the floor.
DRIVES = ("DiffDrive", "AckermannSteering")


def is_drive(element):
    return element.tag == "plugin" and element.get("name", "").endswith(DRIVES)


def is_idle(element):
    """Tell whether a part does nothing for driving on an empty floor, but needs files or a GPU."""
    if element.tag == "collision":
        return element.findtext("geometry/mesh/uri", "").startswith(("model:", "package:"))
    return element.tag in ("visual", "sensor", "plugin", "use_parent_model_frame") and not is_drive(
        element
    )


def set_child(parent, tag, value):
    for old in parent.findall(tag):
        parent.remove(old)
    ElementTree.SubElement(parent, tag).text = str(value)


def world_around(file, tick, rate):
    """Return a world with the file's first driven model at its origin."""
    models = ElementTree.parse(file).iter("model")
    model = next((model for model in models if any(map(is_drive, model))), None)
    if model is None:
        raise ValueError(f"{file} has no model with one of the plugins {DRIVES}")
    for parent in list(model.iter()):
        for child in list(parent):
            if is_idle(child):
                parent.remove(child)
    height = float(model.findtext("pose", "0 0 0").split()[2]) + DROP
    set_child(model, "pose", f"0 0 {height} 0 0 0")
    drive = next(filter(is_drive, model))
    wiring = {"topic": "/cmd_vel", "odom_topic": "/odom", "tf_topic": "/tf"}
    for tag, value in {**wiring, "odom_publish_frequency": rate}.items():
        set_child(drive, tag, value)
    model.set("name", "robot")
    sdf = ElementTree.fromstring(WORLD.format(tick=tick))
    sdf.find("world").append(model)
    return ElementTree.tostring(sdf, encoding="unicode")
