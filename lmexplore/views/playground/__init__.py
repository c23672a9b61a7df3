"""Pages in one file that work with no kernel and no network: the playground, and the player of a replay."""
