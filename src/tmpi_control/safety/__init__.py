"""What keeps a robot from moving when it should not."""
