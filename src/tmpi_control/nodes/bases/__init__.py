"""The classes that our nodes derive from."""
