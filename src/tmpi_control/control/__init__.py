"""Controllers, the follower, and running either loop on a robot that does not wait."""
