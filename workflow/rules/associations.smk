# What the clusters go with: annotations, other groupings and outcomes.


rule associations:
    """Test the annotations, and the rows' quality, against the clusters and the components."""
    input:
        table=work("table"),
        quality=work("quality"),
        prepared=work("prepared"),
        pca=work("pca"),
        annotations=work("annotations"),
        named=work("named"),
    output:
        associations=record("associations"),
        quality_links=record("quality_links"),
        associations_csv=table("associations"),
    log:
        log("associations"),
    priority: 3
    group:
        "report"
    conda:
        ENVIRONMENT
    threads: threads_for("associations")
    resources:
        **resources_for("associations"),
    params:
        seed=setting("seed"),
    script:
        "../../scripts/associations.py"


rule permanova:
    """Test each annotation's share of the distances."""
    input:
        prepared=work("prepared"),
        pca=work("pca"),
        annotations=work("annotations"),
        associations=work("associations"),
    output:
        permanova=record("permanova"),
        tests=table("permanova"),
    log:
        log("permanova"),
    priority: 3
    group:
        "report"
    conda:
        ENVIRONMENT
    threads: threads_for("associations")
    resources:
        **resources_for("associations"),
    params:
        seed=setting("seed"),
    script:
        "../../scripts/permanova.py"


rule rand:
    """Compare each two partitions and categorical annotations by Rand's index."""
    input:
        named=work("named"),
        annotations=work("annotations"),
        associations=work("associations"),
    output:
        agreement=record("agreement"),
        indices=table("agreement"),
    log:
        log("rand"),
    priority: 3
    group:
        "report"
    conda:
        ENVIRONMENT
    threads: threads_for("rand")
    resources:
        **resources_for("rand"),
    script:
        "../../scripts/rand.py"


rule outcomes:
    """Estimate each outcome's rate or mean in each cluster."""
    input:
        annotations=work("annotations"),
        named=work("named"),
        associations=work("associations"),
    output:
        outcomes=record("outcomes"),
        outcomes_csv=table("outcomes"),
    log:
        log("outcomes"),
    wildcard_constraints:
        dataset=datasets_with("outcomes"),
    group:
        "report"
    conda:
        ENVIRONMENT
    threads: threads_for("outcomes")
    resources:
        **resources_for("outcomes"),
    script:
        "../../scripts/outcomes.py"


rule survival:
    """Estimate each cluster's survival, and compare them by the log-rank test."""
    input:
        annotations=work("annotations"),
        named=work("named"),
    output:
        survival=record("survival"),
        survival_csv=table("survival"),
    log:
        log("survival"),
    wildcard_constraints:
        dataset=datasets_with("survival"),
    group:
        "report"
    conda:
        ENVIRONMENT
    threads: threads_for("survival")
    resources:
        **resources_for("survival"),
    script:
        "../../scripts/survival.py"
