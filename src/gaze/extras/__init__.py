"""What only some commands need: a cluster, a registry and model providers."""
