"""From a diagnosis to what its reader is told: what is wrong, how we know, and what to set."""
