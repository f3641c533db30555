"""How a robot answers its commands: one model, fitted at once and as the robot drives."""
