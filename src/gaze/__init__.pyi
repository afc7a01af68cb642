from gaze.library import check, mutate
from gaze.model.errors import GazeError
from gaze.model.mutation_report import MutationReport
from gaze.model.report import CheckReport

__version__: str
__all__ = ["CheckReport", "GazeError", "MutationReport", "check", "mutate"]
