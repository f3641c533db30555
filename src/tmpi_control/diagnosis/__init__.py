"""What is wrong with a recorded robot. Only `findings` and `describe` write sentences."""
