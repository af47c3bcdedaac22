# What is handed on: the figures, the report, the workbook, and the index of several datasets.


from clustory.figures.catalogue import figures_for


report: "captions/workflow.rst"


def datasets_by_figures():
    """A rule's outputs are fixed, so datasets share one only if they get the same files."""
    found = {}
    for formats, datasets in datasets_by_formats().items():
        for name in datasets:
            entries = tuple(figures_for(PROJECT.plans[name].dataset))
            found.setdefault((entries, formats), []).append(name)
    return found


for number, ((entries, formats), datasets) in enumerate(datasets_by_figures().items()):
    rule_name = f"figures_{number + 1}" if number else "figures"

    rule:
        name:
            rule_name
        input:
            inputs_of(rule_name),
        output:
            figures(entries, formats),
        log:
            log("figures"),
        wildcard_constraints:
            dataset=one_of(datasets),
        priority: 2
        group:
            "report"
        conda:
            ENVIRONMENT
        resources:
            **resources_for("heatmaps"),
        params:
            orders,
        script:
            "../../scripts/write.py"


rule report_page:
    """Put everything about a dataset in one file that works offline."""
    input:
        inputs_of("report_page"),
    output:
        in_snakemakes_report("report.html", "captions/report.rst", "Findings", "The report"),
        out("findings.txt"),
    log:
        log("report"),
    group:
        "report"
    conda:
        ENVIRONMENT
    threads: threads_for("report")
    resources:
        **resources_for("report"),
    params:
        orders,
    script:
        "../../scripts/write.py"


rule workbook:
    """Gather what is known of each observation, and the tables that people read."""
    input:
        inputs_of("workbook"),
    output:
        in_snakemakes_report("results.xlsx", "captions/workbook.rst", "Findings", "The workbook"),
        tables("observations"),
    log:
        log("workbook"),
    priority: 3
    group:
        "report"
    conda:
        ENVIRONMENT
    threads: threads_for("workbook")
    resources:
        **resources_for("workbook"),
    params:
        orders,
    script:
        "../../scripts/write.py"


rule labelled_cells:
    """Write single-cell input with its clusters and maps, if it is asked for."""
    input:
        inputs_of("labelled_cells"),
    output:
        out("labelled.h5ad"),
    log:
        log("labelled_cells"),
    conda:
        ENVIRONMENT
    threads: threads_for("labelled_cells")
    resources:
        **resources_for("labelled_cells"),
    params:
        orders,
    script:
        "../../scripts/write.py"


rule index:
    """List each dataset with its verdict, and a link to its report."""
    input:
        inputs_of_index,
    output:
        f"{RESULTS}/index.html",
    log:
        f"{RESULTS}/index.log",
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        mem_mb=500,
    params:
        list(PROJECT.plans),
    script:
        "../../scripts/write.py"
