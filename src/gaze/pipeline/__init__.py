"""The steps that `gaze.api` joins: analyse, prove, score, gate."""
