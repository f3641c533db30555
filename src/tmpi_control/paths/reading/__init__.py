"""The forms in which people and their tools save a path."""
