"""Keeps files in an OCI registry, as an artifact with one gzipped tar for a layer."""
