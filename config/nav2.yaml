# In the place of Nav2's controller, ahead of its velocity smoother. See docs/nav2.md.
/**:
  ros__parameters:
    cmd_topic: cmd_vel_nav
    identity_heading: true  # Nav2's goals always have a heading, and zero is a common one.
    keep_running: true
