# From the user's files to the prepared matrix and its components.


rule read:
    """Read the table, and measure each observation's quality."""
    input:
        inputs_of("read"),
    output:
        records("table", "quality"),
        tables("quality"),
        out("work/shape.json"),
    log:
        log("read"),
    conda:
        ENVIRONMENT
    threads: threads_for("read")
    resources:
        **resources_for("read"),
    params:
        orders,
    script:
        "../../scripts/read.py"


rule prepare:
    """Fill, transform and scale it, and find its principal components."""
    input:
        inputs_of("prepare"),
    output:
        records("prepared", "pca"),
    log:
        log("prepare"),
    group:
        "matrix"
    conda:
        ENVIRONMENT
    threads: threads_for("prepare")
    resources:
        **resources_for("prepare"),
    params:
        orders,
    script:
        "../../scripts/prepare.py"


rule components:
    """Write the components' tables. No other job waits for that, which is slow with many rows."""
    input:
        inputs_of("components"),
    output:
        tables("pca_variance", "pca_scores", "pca_loadings"),
    log:
        log("components"),
    group:
        "matrix"
    conda:
        ENVIRONMENT
    threads: threads_for("components")
    resources:
        **resources_for("components"),
    params:
        orders,
    script:
        "../../scripts/write.py"


rule matrix:
    """Write the prepared matrix, if it is asked for."""
    input:
        inputs_of("matrix"),
    output:
        tables("matrix"),
    log:
        log("matrix"),
    conda:
        ENVIRONMENT
    threads: threads_for("matrix")
    resources:
        **resources_for("matrix"),
    params:
        orders,
    script:
        "../../scripts/write.py"


rule annotate:
    """Gather the table's annotations, and join the sample sheet's."""
    input:
        inputs_of("annotate"),
    output:
        records("annotations"),
    log:
        log("annotate"),
    priority: 9
    group:
        "matrix"
    conda:
        ENVIRONMENT
    threads: threads_for("annotate")
    resources:
        **resources_for("annotate"),
    params:
        orders,
    script:
        "../../scripts/annotate.py"


rule provenance:
    """Record the settings, the inputs and the versions."""
    input:
        inputs_of("provenance"),
    output:
        records("checksums", "provenance"),
        out("provenance.json"),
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
        orders,
    script:
        "../../scripts/provenance.py"
