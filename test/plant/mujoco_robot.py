"""Two driven wheels and a ball caster on a floor, about the size of a TurtleBot3."""

import math

import mujoco

from plant.base import Robot, yaw_of

WHEEL_RADIUS = 0.033
TRACK = 0.16
TICK = 0.0025

WHEEL = """
<body pos="0 {y} 0">
  <joint name="{name}" axis="0 1 0" armature="0.0002" damping="0.0002" frictionloss="0.001"/>
  <geom name="{name}" type="sphere" size="{radius}" mass="0.04" friction="1.2"/>
</body>"""
MODEL = f"""
<mujoco>
  <option timestep="{TICK}" integrator="implicitfast" cone="elliptic" impratio="10"/>
  <worldbody>
    <geom type="plane" size="0 0 1"/>
    <body name="chassis" pos="0 0 {WHEEL_RADIUS}">
      <freejoint/>
      <geom type="box" pos="-0.02 0 0.02" size="0.06 0.06 0.02" mass="1" contype="0"
            conaffinity="0"/>
      <geom type="sphere" pos="-0.08 0 -0.023" size="0.01" mass="0.01" priority="1"
            friction="0.05"/>
      {WHEEL.format(name="left", y=TRACK / 2, radius=WHEEL_RADIUS)}
      {WHEEL.format(name="right", y=-TRACK / 2, radius=WHEEL_RADIUS)}
    </body>
  </worldbody>
  <actuator>
    <velocity joint="left" kv="0.05" forcerange="-0.15 0.15"/>
    <velocity joint="right" kv="0.05" forcerange="-0.15 0.15"/>
  </actuator>
</mujoco>"""


class MujocoRobot(Robot):
    """The motors lag, and the left wheel turns slower than told."""

    tick = TICK

    def __init__(
        self, delay=0.2, lag=0.15, weak=0.9, noise=(0.0, 0.0), seed=0, deadband=0.0, top=math.inf
    ):
        """Each wheel stands below `deadband` and saturates at `top`, both in m/s."""
        super().__init__(delay, noise, seed)
        self.model = mujoco.MjModel.from_xml_string(MODEL)
        self.data = mujoco.MjData(self.model)
        self.lag, self.weak, self.deadband, self.top = lag, weak, deadband, top

    def wheel_rate(self, speed):
        return (abs(speed) >= self.deadband) * max(-self.top, min(speed, self.top)) / WHEEL_RADIUS

    def advance(self, ticks, command):
        speed, turn_rate = command
        left, right = (self.wheel_rate(speed + side * turn_rate * TRACK / 2) for side in (-1, 1))
        blend = 1 - math.exp(-TICK / self.lag)
        control = self.data.ctrl
        for _ in range(ticks):
            for wheel, target in enumerate((left * self.weak, right)):
                control[wheel] += blend * (target - control[wheel])
            mujoco.mj_step(self.model, self.data)

    def load(self, kilograms):
        """Put a payload of the chassis's shape on it."""
        chassis = self.model.body("chassis")
        chassis.inertia *= 1 + kilograms / chassis.mass
        chassis.mass += kilograms
        mujoco.mj_setConst(self.model, mujoco.MjData(self.model))

    def deflate(self, share):
        """Take this share off the radius of the right tyre."""
        self.model.geom("right").size[0] *= 1 - share

    def push(self, newtons, newton_metres):
        """Keep pushing along y and twisting about z, until told zero."""
        self.data.body("chassis").xfrc_applied[:] = (0, newtons, 0, 0, 0, newton_metres)

    def true_pose(self):
        x, y, _, *quaternion = self.data.qpos[:7].tolist()
        return x, y, yaw_of(*quaternion)

    def is_moving(self):
        velocity = self.data.qvel
        return math.hypot(velocity[0], velocity[1]) > 0.003 or abs(velocity[5]) > 0.02
