"""What the lasers have seen, and where."""
