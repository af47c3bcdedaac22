"""From the table as read to the one matrix that is analysed, and the same steps for new rows."""

from clustory.analysis.prepare.applying import apply_preparation, original_values
from clustory.analysis.prepare.fitting import prepare
from clustory.analysis.prepare.top_variables import dense_bytes

__all__ = ["apply_preparation", "dense_bytes", "original_values", "prepare"]
