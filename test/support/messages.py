"""Messages that tests send."""

from tmpi_control.geometry import quaternion_of


def path_message(points, frame="odom"):
    """Take points of x and y, or of x, y and yaw."""
    from geometry_msgs.msg import PoseStamped
    from nav_msgs.msg import Path

    message = Path(poses=[PoseStamped() for _ in points])
    message.header.frame_id = frame
    for stamped, (x, y, *yaw) in zip(message.poses, points, strict=True):
        pose = stamped.pose
        pose.position.x, pose.position.y = float(x), float(y)
        if yaw:
            pose.orientation.z, pose.orientation.w = quaternion_of(*yaw)
    return message
