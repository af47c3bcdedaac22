# From the user's files to the scaled matrix.


rule read:
    """Read the table, keep the `subset` if there is one, and measure each row's quality."""
    input:
        files=users("inputs"),
        sample_sheet=users("reading_sample_sheet"),
        parent_table=parents("table"),
        parent_prepared=parents("prepared"),
        parent_selected=parents("selected"),
    output:
        table=record("table"),
        quality=record("quality"),
        quality_csv=table("quality"),
        shape=out("work/shape.json"),
    log:
        log("read"),
    conda:
        ENVIRONMENT
    threads: threads_for("read")
    resources:
        **resources_for("read"),
    params:
        inputs=setting("inputs"),
        purpose=setting("purpose"),
        selection=setting("selection"),
        sample_sheet=setting("reading_sample_sheet"),
    script:
        "../../scripts/read.py"


rule scale:
    """Fill what is missing, transform, and bring the variables to one scale."""
    input:
        table=work("table"),
        sample_sheet=users("removing_sample_sheet"),
    output:
        prepared=record("prepared"),
    log:
        log("scale"),
    group:
        "matrix"
    conda:
        ENVIRONMENT
    threads: threads_for("scale")
    resources:
        **resources_for("scale"),
    params:
        preparing=setting("preparing"),
        sample_sheet=setting("removing_sample_sheet"),
    script:
        "../../scripts/scale.py"


rule matrix:
    """Write the scaled matrix, if it is asked for."""
    input:
        prepared=work("prepared"),
    output:
        matrix=table("matrix"),
    log:
        log("matrix"),
    conda:
        ENVIRONMENT
    threads: threads_for("matrix")
    resources:
        **resources_for("matrix"),
    script:
        "../../scripts/matrix.py"


rule annotations:
    """Gather the table's annotations, and join the sample sheet's."""
    input:
        table=work("table"),
        prepared=work("prepared"),
        sample_sheet=users("sample_sheet"),
    output:
        annotations=record("annotations"),
    log:
        log("annotations"),
    priority: 5
    group:
        "matrix"
    conda:
        ENVIRONMENT
    threads: threads_for("annotations")
    resources:
        **resources_for("annotations"),
    params:
        sample_sheet=setting("sample_sheet"),
        used_labels=setting("used_labels"),
        outcomes=setting("outcomes"),
        survival=setting("survival"),
    script:
        "../../scripts/annotations.py"


rule provenance:
    """Record the settings, the inputs and the versions."""
    input:
        table=work("table"),
        prepared=work("prepared"),
        files=users("sources"),
    output:
        provenance=record("provenance"),
        json=out("provenance.json"),
    log:
        log("provenance"),
    priority: 3
    group:
        "matrix"
    conda:
        ENVIRONMENT
    threads: threads_for("provenance")
    resources:
        **resources_for("provenance"),
    params:
        sources=setting("sources"),
        settings=setting("as_given"),
        seed=setting("seed"),
    script:
        "../../scripts/provenance.py"
