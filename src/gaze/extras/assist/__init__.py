"""Model providers, and the files that teach a coding agent to use Gaze."""
