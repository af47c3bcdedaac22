# How far to trust the clusters, and what shaped them.


rule borders:
    """Say what lies between each two neighbouring clusters: a gap, an overlap, or nothing."""
    input:
        prepared=work("prepared"),
        pca=work("pca"),
        verdict=work("verdict"),
        selected=work("selected"),
    output:
        level_borders=record("level_borders"),
        borders=record("borders"),
        borders_csv=table("borders"),
    log:
        log("borders"),
    priority: 3
    group:
        "report"
    conda:
        ENVIRONMENT
    threads: threads_for("borders")
    resources:
        **resources_for("borders"),
    params:
        seed=setting("seed"),
    script:
        "../../scripts/borders.py"


rule resamples:
    """Look for the clusters in one shard's resamples."""
    input:
        prepared=work("prepared"),
        pca=work("pca"),
        selected=work("selected"),
    output:
        resamples=record("resamples_{shard}"),
    log:
        log("resamples_{shard}"),
    conda:
        ENVIRONMENT
    threads: threads_for("stability")
    resources:
        **resources_for("stability"),
    params:
        shard=variant("shard_jobs", "shard"),
        resampling=setting("resampling"),
    script:
        "../../scripts/resamples.py"


rule stability:
    """Measure how reliably each cluster comes back in resamples."""
    input:
        prepared=work("prepared"),
        pca=work("pca"),
        selected=work("selected"),
        shards=work_for_each("resamples_{}", "shard_jobs"),
    output:
        stability=record("stability"),
        stability_csv=table("stability"),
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
        resampling=setting("resampling"),
    script:
        "../../scripts/stability.py"


rule judgement:
    """Find which of the labels under `use` merge, and the rows that look mislabelled."""
    input:
        prepared=work("prepared"),
        pca=work("pca"),
        neighbours=work("neighbours"),
        named=work("named"),
    output:
        judgement=record("judgement"),
        label_summary=table("label_summary"),
        mislabelled=table("mislabelled"),
    log:
        log("judgement"),
    wildcard_constraints:
        dataset=datasets_with("judges_labels"),
    group:
        "report"
    conda:
        ENVIRONMENT
    threads: threads_for("judgement")
    resources:
        **resources_for("judgement"),
    params:
        space=setting("space"),
    script:
        "../../scripts/judgement.py"


rule contributions:
    """Measure each table's share of the variance, and how well it alone agrees with the clusters."""
    input:
        prepared=work("prepared"),
        selected=work("selected"),
    output:
        contributions=record("contributions"),
        contributions_csv=table("contributions"),
    log:
        log("contributions"),
    wildcard_constraints:
        dataset=datasets_with("tables"),
    group:
        "report"
    conda:
        ENVIRONMENT
    threads: threads_for("contributions")
    resources:
        **resources_for("contributions"),
    params:
        seed=setting("seed"),
    script:
        "../../scripts/contributions.py"


rule removal:
    """Find the components as they were before `remove`, and what it is confounded with."""
    input:
        table=work("table"),
        prepared=work("prepared"),
        neighbours=work("neighbours"),
        annotations=work("annotations"),
    output:
        removal=record("removal"),
    log:
        log("removal"),
    wildcard_constraints:
        dataset=datasets_with("remove"),
    group:
        "report"
    conda:
        ENVIRONMENT
    threads: threads_for("removal")
    resources:
        **resources_for("removal"),
    params:
        preparing=setting("preparing"),
    script:
        "../../scripts/removal.py"
