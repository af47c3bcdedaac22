"""k-means. Ours is several times faster than scikit-learn's, and has a local search."""

from clustory.analysis.kmeans.restarts import fit_kmeans, quick_kmeans, run_restarts

__all__ = ["fit_kmeans", "quick_kmeans", "run_restarts"]
