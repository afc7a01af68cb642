"""Says which effects the Go tests check, from syntax alone."""
