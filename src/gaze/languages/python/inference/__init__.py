"""Which effects the tests check, found by running them over abstract values."""
