# How the clusters compare, how far to trust them, what they mean, and where new rows fall.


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


rule markers:
    """Compare the clusters in one shard's part of the table."""
    input:
        table=work("table"),
        prepared=work("prepared"),
        named=work("named"),
    output:
        pieces=record("markers_{shard}"),
    log:
        log("markers_{shard}"),
    conda:
        ENVIRONMENT
    threads: threads_for("description")
    resources:
        **resources_for("description"),
    params:
        shard=variant("shard_jobs", "shard"),
    script:
        "../../scripts/markers.py"


rule description:
    """Find each cluster's markers and a short rule, and save what places new rows in them."""
    input:
        table=work("table"),
        quality=work("quality"),
        prepared=work("prepared"),
        pca=work("pca"),
        neighbours=work("neighbours"),
        named=work("named"),
        shards=work_for_each("markers_{}", "shard_jobs"),
    output:
        description=record("description"),
        rules=record("rules"),
        profiles=table("profiles"),
        rules_csv=table("rules"),
        cluster_summary=table("cluster_summary"),
        model=out("model.clustory"),
    log:
        log("description"),
    priority: 5
    group:
        "report"
    conda:
        ENVIRONMENT
    threads: threads_for("description")
    resources:
        **resources_for("description"),
    params:
        reading=setting("reading"),
        space=setting("space"),
    script:
        "../../scripts/description.py"


rule contrasts:
    """Compare the pairs of clusters under `contrasts`, in every variable."""
    input:
        table=work("table"),
        prepared=work("prepared"),
        named=work("named"),
    output:
        contrasts=record("contrasts"),
        contrasts_csv=table("contrasts"),
    log:
        log("contrasts"),
    wildcard_constraints:
        dataset=datasets_with("contrasts"),
    group:
        "report"
    conda:
        ENVIRONMENT
    threads: threads_for("contrasts")
    resources:
        **resources_for("contrasts"),
    params:
        pairs=setting("contrasts"),
    script:
        "../../scripts/contrasts.py"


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


rule assigned:
    """Place the new observations of `assign`."""
    input:
        model=out("model.clustory"),
        named=work("named"),
        new_rows=users("new_rows"),
        sample_sheet=users("removing_sample_sheet"),
    output:
        assigned=record("assigned"),
        assigned_csv=table("assigned"),
    log:
        log("assigned"),
    wildcard_constraints:
        dataset=datasets_with("assign"),
    group:
        "report"
    conda:
        ENVIRONMENT
    threads: threads_for("assigned")
    resources:
        **resources_for("assigned"),
    params:
        new_rows=setting("new_rows"),
        sample_sheet=setting("removing_sample_sheet"),
    script:
        "../../scripts/assigned.py"
