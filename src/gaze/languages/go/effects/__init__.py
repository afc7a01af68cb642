"""Each family of effects, with its detection, probes and hint."""
