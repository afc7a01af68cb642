"""One folder per language: its functions, effects, assertions, mutants and runner."""
