"""The report: one page that needs no other file."""

from pathlib import Path
from typing import Any

from clustory.errors import listed
from clustory.figures.view import View
from clustory.records.provenance import Relatives
from clustory.report import distance_sentences, findings, listings, own_labels
from clustory.report.borders import MEANINGS
from clustory.report.clusters import describe_clusters
from clustory.report.explorer import explorer_data
from clustory.report.members import listed_members
from clustory.report.methods import write_methods
from clustory.report.methods.on_the_data import variables_analysed, variables_of
from clustory.report.notes import HEADINGS, all_notes
from clustory.report.pictures import load_pictures
from clustory.report.templating import render
from clustory.settings.loader import paths_in


def report_page(content: dict[str, Any], figures: list[Path]) -> str:
    """The text of report.html, from `page_content` and the PNG files to embed."""
    return render("report.html", **content, pictures=load_pictures(figures, content["results"]))


def page_content(name: str, results: View, relatives: Relatives) -> dict[str, Any]:
    """All that the page shows but its figures, so that it can be made while they are drawn."""
    clusters, notes, provenance = describe_clusters(results), all_notes(results), results.provenance
    return {
        "name": name,
        "relatives": relatives,
        "results": results,
        "provenance": provenance,
        "file": listed(paths_in(provenance.settings["tables"] or provenance.settings["path"])),
        "settings": listings.settings(provenance.settings),
        "checksums": provenance.inputs.items(),
        "findings": findings.findings(results, clusters),
        "about_components": findings.components(results),
        "about_shares": distance_sentences.shares(results),
        "clusters": clusters,
        "analysed": variables_analysed(results.prepared),
        "variables_of": variables_of,
        "members": listed_members(results),
        "notes": {kind: [note for note in notes if note.kind == kind] for kind in HEADINGS},
        "border_meanings": MEANINGS,
        "note_headings": HEADINGS,
        "listings": listings,
        "labels": own_labels,
        "titles": {partition.name: partition.title for partition in results.clusterings.partitions},
        "methods": write_methods(results),
        "explorer": explorer_data(results),
    }
