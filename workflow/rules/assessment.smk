# How far to trust the clusters, what they mean, and where new rows fall.


rule resamples:
    """Cluster one shard's resamples."""
    input:
        inputs_of("resamples"),
    output:
        records("resamples_{shard}"),
    log:
        log("resamples_{shard}"),
    conda:
        ENVIRONMENT
    threads: threads_for("stability")
    resources:
        **resources_for("stability"),
    params:
        orders,
    script:
        "../../scripts/resamples.py"


rule stability:
    """Measure how reliably each cluster comes back."""
    input:
        inputs_of("stability"),
    output:
        records("stability"),
        tables("stability"),
    log:
        log("stability"),
    priority: 5
    group:
        "report"
    conda:
        ENVIRONMENT
    threads: threads_for("stability")
    resources:
        **resources_for("stability"),
    params:
        orders,
    script:
        "../../scripts/stability.py"


rule describe:
    """Find what sets each cluster apart, and save what places new rows in them."""
    input:
        inputs_of("describe"),
    output:
        records("description", "rules", "model"),
        tables("profiles", "rules", "cluster_summary"),
        out("model.clustory"),
    log:
        log("describe"),
    priority: 5
    group:
        "report"
    conda:
        ENVIRONMENT
    threads: threads_for("describe")
    resources:
        **resources_for("describe"),
    params:
        orders,
    script:
        "../../scripts/describe.py"


rule compare:
    """Compare the partitions with each other, the annotations and quality, and label the rows."""
    input:
        inputs_of("compare"),
    output:
        records("agreement", "associations", "permanova", "quality_links"),
        tables("labelled", "agreement", "associations", "permanova"),
    log:
        log("compare"),
    priority: 3
    group:
        "report"
    conda:
        ENVIRONMENT
    threads: threads_for("compare")
    resources:
        **resources_for("compare"),
    params:
        orders,
    script:
        "../../scripts/compare.py"


rule removal:
    """Find the components as they were before `remove`, and what it is confounded with."""
    input:
        inputs_of("removal"),
    output:
        records("removal"),
    log:
        log("removal"),
    group:
        "report"
    conda:
        ENVIRONMENT
    threads: threads_for("removal")
    resources:
        **resources_for("removal"),
    params:
        orders,
    script:
        "../../scripts/removal.py"


rule assign:
    """Place the new observations."""
    input:
        inputs_of("assign"),
    output:
        records("assigned"),
        tables("assigned"),
    log:
        log("assign"),
    group:
        "report"
    conda:
        ENVIRONMENT
    threads: threads_for("assign")
    resources:
        **resources_for("assign"),
    params:
        orders,
    script:
        "../../scripts/assign.py"
