# What is handed on: the figures, the report, the workbook, and the index of several datasets.


report: "captions/workflow.rst"


# What a figure or a sentence may draw on, under the names of records/dataset.py.
RECORDS = dict(
    table=work("table"),
    quality=work("quality"),
    prepared=work("prepared"),
    annotations=work("annotations"),
    pca=work("pca"),
    modules=work("modules"),
    variable_tree=work("variable_tree"),
    trees=work_for_each("tree_{}", "linkages"),
    maps=maps,
    own_maps=work("own_maps"),
    verdict=work("verdict"),
    k_search=work("k_search"),
    kmeans=work("kmeans"),
    clusterings=work("named"),
    associations=work("associations"),
    permanova=work_if("permanova", "has_permanova"),
    quality_links=work("quality_links"),
    agreement=work("agreement"),
    level_borders=work("level_borders"),
    borders=work("borders"),
    stability=work("stability"),
    description=work("description"),
    rules=work("rules"),
    contrasts=work_if("contrasts", "contrasts"),
    outcomes=work_if("outcomes", "outcomes"),
    survival=work_if("survival", "survival"),
    judgement=work_if("judgement", "judges_labels"),
    contributions=work_if("contributions", "tables"),
    removal=work_if("removal", "remove"),
    assigned=work_if("assigned", "assign"),
)
INDEX_IS_STALE = rerun_if(not index_file.lists_as_finished(PROJECT.results, PLANS))


# A rule's outputs are fixed, so datasets with other figures or formats get a copy of this one.
for rule_name, files, log_name, constraints in figure_rules():

    rule figures:
        """Draw the dataset's figures, in each format."""
        name:
            rule_name
        input:
            **RECORDS,
        output:
            files,
        log:
            log(log_name),
        wildcard_constraints:
            **constraints,
        priority: 2
        group:
            "report"
        conda:
            ENVIRONMENT
        threads: threads_for("figures")
        resources:
            **resources_for("figures"),
        params:
            figures=setting("figures"),
        script:
            "../../scripts/figures.py"


rule report:
    """Put everything about a dataset in one page that works offline."""
    input:
        **RECORDS,
        provenance=work("provenance"),
        pictures=pictures,
        model=out("model.clustory"),  # so a finished report always has its model
    output:
        page=in_snakemakes_report("report.html", "captions/report.rst", "Findings", "The report"),
        findings=out("findings.txt"),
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
        figures=setting("figures"),
        relatives=setting("relatives"),
    script:
        "../../scripts/report.py"


rule workbook:
    """Gather what is known of each observation, and the tables that people read."""
    input:
        **RECORDS,
        provenance=work("provenance"),
        file=users("source"),
        sample_sheet=users("sample_sheet"),
    output:
        workbook=out("results.xlsx"),  # not in Snakemake's report, as it holds private columns
        named=out("tables/{dataset}_results.xlsx"),
        observations=table("observations"),
    log:
        log("workbook"),
    priority: 1
    group:
        "report"
    conda:
        ENVIRONMENT
    threads: threads_for("workbook")
    resources:
        **resources_for("workbook"),
    params:
        figures=setting("figures"),
        reading=setting("reading"),
        source=setting("source"),
        sample_sheet=setting("sample_sheet"),
    script:
        "../../scripts/workbook.py"


rule labelled:
    """Hand the user's own rows back with their clusters."""
    input:
        table=work("table"),
        prepared=work("prepared"),
        clusterings=work("named"),
        file=users("source"),
        sample_sheet=users("sample_sheet"),
    output:
        labelled=table("labelled"),
    log:
        log("labelled"),
    priority: 4
    group:
        "clusters"
    conda:
        ENVIRONMENT
    threads: threads_for("labelled")
    resources:
        **resources_for("labelled"),
    params:
        reading=setting("reading"),
        source=setting("source"),
        sample_sheet=setting("sample_sheet"),
    script:
        "../../scripts/labelled.py"


rule labelled_cells:
    """Write single-cell input with its clusters and maps, if it is asked for."""
    input:
        table=work("table"),
        prepared=work("prepared"),
        pca=work("pca"),
        clusterings=work("named"),
        maps=maps,
        files=users("inputs"),
    output:
        cells=out("labelled.h5ad"),
    log:
        log("labelled_cells"),
    conda:
        ENVIRONMENT
    threads: threads_for("labelled_cells")
    resources:
        **resources_for("labelled_cells"),
    params:
        inputs=setting("inputs"),
    script:
        "../../scripts/labelled_cells.py"


rule comparison:
    """Compare the clusters of each two datasets that share their ids."""
    input:
        for_each_dataset("tables/clusters.csv", "provenance.json"),
        INDEX_IS_STALE,
    output:
        comparison=f"{RESULTS}/comparison.csv",
    log:
        f"{RESULTS}/comparison.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        datasets=list(PLANS),
    script:
        "../../scripts/comparison.py"


rule index:
    """List each dataset with its verdict and a link to its report, and show the comparison."""
    input:
        for_each_dataset("verdict.json", "figures/overview.png", "report.html", "results.xlsx"),
        for_each_dataset("tables/clusters.csv", "provenance.json"),
        INDEX_IS_STALE,
    output:
        index=f"{RESULTS}/index.html",
    log:
        f"{RESULTS}/index.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        datasets=list(PLANS),
    script:
        "../../scripts/index.py"
