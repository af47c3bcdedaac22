"""The findings in a few lines, for a terminal or a notebook."""

from clustory.figures.view import View
from clustory.report.clusters import describe_clusters
from clustory.report.findings import Findings, findings
from clustory.report.templating import render
from clustory.wording import counted, printable

CLUSTERS_LISTED = 6


def as_text(results: View) -> str:
    """A sentence or two on each line."""
    found, listed = _parts(results)
    lines = [f"{found.headline}.", found.verdict]
    for topic, text in found.topics.items():
        lines += [text, *(f"  {each}" for each in listed if topic == "Clusters")]
    lines += [f"Warning: {each}" for each in found.warnings]
    return "".join(printable(line) + "\n" for line in lines)


def as_html(results: View) -> str:
    """The same, as a fragment of a page."""
    found, listed = _parts(results)
    return render("summary.html", findings=found, clusters=listed)


def _parts(results: View) -> tuple[Findings, list[str]]:
    clusters = describe_clusters(results)
    listed = [
        f"{each.heading}: {counted(each.size, 'observation')}"
        + (f", {each.markers}" if each.markers else "")
        + (f" ({each.mostly})" if each.mostly else "")
        for each in clusters[:CLUSTERS_LISTED]
    ]
    if len(clusters) > CLUSTERS_LISTED:
        listed.append(f"and {counted(len(clusters) - CLUSTERS_LISTED, 'more cluster')}")
    return findings(results, clusters), listed
