"""How well each observation was measured, and whether that shapes the results."""

from clustory.records.answers import Clusterings
from clustory.records.data import Table
from clustory.records.prepared import Prepared
from clustory.records.quality import Quality, QualityLinks
from clustory.records.structure import Pca


def quality(table: Table) -> Quality:
    """Measure each observation's quality."""
    from clustory.analysis.prepare.quality_metrics import measure_quality

    return measure_quality(table)


def quality_links(
    table: Table,
    quality: Quality,
    prepared: Prepared,
    pca: Pca,
    clusterings: Clusterings,
    seed: int,
) -> QualityLinks:
    """Test the results against the observations' quality."""
    from clustory.analysis.assessment.quality_links import link_quality

    return link_quality(
        table, quality, prepared.rows, clusterings.selected, pca.scores, seed, pca.axis
    )
