"""Judges edits on a Dask cluster."""
