"""The paper's problem: the grid, and the rules of an episode."""
