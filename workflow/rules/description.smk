# What marks each cluster, and where new rows fall.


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
    """Find each cluster's markers, its typical members and a short rule."""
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
    log:
        log("description"),
    priority: 6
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


rule model:
    """Save what places new rows in the clusters."""
    input:
        table=work("table"),
        prepared=work("prepared"),
        pca=work("pca"),
        neighbours=work("neighbours"),
        named=work("named"),
    output:
        model=out("model.clustory"),
    log:
        log("model"),
    priority: 4
    group:
        "report"
    conda:
        ENVIRONMENT
    threads: threads_for("model")
    resources:
        **resources_for("model"),
    params:
        reading=setting("reading"),
        space=setting("space"),
    script:
        "../../scripts/model.py"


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
