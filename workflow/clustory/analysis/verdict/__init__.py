"""Are there groups at all?"""

from clustory.analysis.verdict.grading import judge

__all__ = ["judge"]
