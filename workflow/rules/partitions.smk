# The test for groups, each way of clustering, and the choice among the partitions.

# On a cluster a group is one submission, which cannot wait halfway for the shards of the restarts.
BEFORE_RESTARTS = "clusters" if PROJECT.settings.shards == 1 else "search"


rule verdict:
    """Test whether there are groups at all."""
    input:
        prepared=work("prepared"),
        pca=work("pca"),
    output:
        verdict=record("verdict"),
    log:
        log("verdict"),
    priority: 6
    group:
        BEFORE_RESTARTS
    conda:
        ENVIRONMENT
    threads: threads_for("verdict")
    resources:
        **resources_for("verdict"),
    params:
        space=setting("space"),
        chosen_by_clustering=setting("chosen_by_clustering"),
        seed=setting("seed"),
    script:
        "../../scripts/verdict.py"


rule k_trials:
    """Try one shard's numbers of clusters."""
    input:
        prepared=work("prepared"),
        pca=work("pca"),
    output:
        trials=record("k_trials_{shard}"),
    log:
        log("k_trials_{shard}"),
    conda:
        ENVIRONMENT
    threads: threads_for("verdict")
    resources:
        **resources_for("verdict"),
    params:
        shard=variant("shard_jobs", "shard"),
        space=setting("space"),
        seed=setting("seed"),
    script:
        "../../scripts/k_trials.py"


rule k_search:
    """Compare numbers of clusters by quick k-means fits."""
    input:
        prepared=work("prepared"),
        pca=work("pca"),
        verdict=work("verdict"),
        shards=work_for_each("k_trials_{}", "shard_jobs"),
    output:
        k_search=record("k_search"),
        k_search_csv=table("k_search"),
    log:
        log("k_search"),
    priority: 5
    group:
        BEFORE_RESTARTS
    conda:
        ENVIRONMENT
    threads: threads_for("verdict")
    resources:
        **resources_for("verdict"),
    params:
        space=setting("space"),
        searches_k=setting("searches_k"),
        seed=setting("seed"),
    script:
        "../../scripts/k_search.py"


rule restarts:
    """Run one shard's restarts of k-means."""
    input:
        prepared=work("prepared"),
        pca=work("pca"),
        k_search=work_if("k_search", "searches_k"),
    output:
        restarts=record("restarts_{shard}"),
    log:
        log("restarts_{shard}"),
    conda:
        ENVIRONMENT
    threads: threads_for("kmeans")
    resources:
        **resources_for("kmeans"),
    params:
        shard=variant("shard_jobs", "shard"),
        ks=setting("sizes.kmeans"),
        restarts=setting("kmeans.restarts"),
        space=setting("space"),
        seed=setting("seed"),
    script:
        "../../scripts/restarts.py"


rule kmeans:
    """Fit k-means at each k, and keep the best of several random starts."""
    input:
        prepared=work("prepared"),
        pca=work("pca"),
        k_search=work_if("k_search", "searches_k"),
        shards=work_for_each("restarts_{}", "shard_jobs"),
    output:
        fits=record("kmeans"),
        wcss=table("kmeans"),
        restarts=table("kmeans_restarts"),
    log:
        log("kmeans"),
    priority: 6
    group:
        "clusters"
    conda:
        ENVIRONMENT
    threads: threads_for("kmeans")
    resources:
        **resources_for("kmeans"),
    params:
        ks=setting("sizes.kmeans"),
        kmeans=setting("kmeans"),
        space=setting("space"),
        seed=setting("seed"),
    script:
        "../../scripts/kmeans.py"


rule cut:
    """Cut each tree into k clusters, and at any heights."""
    input:
        trees=work_for_each("tree_{}", "linkages"),
        k_search=work_if("k_search", "searches_k"),
    output:
        cuts=record("cuts"),
    log:
        log("cut"),
    priority: 6
    group:
        "clusters"
    conda:
        ENVIRONMENT
    threads: threads_for("cut")
    resources:
        **resources_for("cut"),
    params:
        ks=setting("sizes.trees"),
        heights=setting("hierarchy.height"),
    script:
        "../../scripts/cut.py"


rule partition:
    """Make one partition that the settings ask for, such as Leiden's."""
    input:
        prepared=work("prepared"),
        pca=work("pca"),
        neighbours=work("neighbours"),
    output:
        partition=record("{partition}"),
    log:
        log("{partition}"),
    wildcard_constraints:
        partition=one_of(name for plan in PLANS.values() for name in plan.partition_runs),
    priority: 6
    group:
        "maps"
    conda:
        ENVIRONMENT
    threads: threads_for("partition")
    resources:
        **resources_for("partition"),
    params:
        run=variant("partition_runs", "partition"),
        space=setting("space"),
        seed=setting("seed"),
    script:
        "../../scripts/partition.py"


rule candidates:
    """Score these partitions and others, recommend one, and nest coarser and finer levels."""
    input:
        prepared=work("prepared"),
        pca=work("pca"),
        verdict=work("verdict"),
        kmeans=work("kmeans"),
        cuts=work("cuts"),
        requested=work_for_each("{}", "partition_runs"),
    output:
        candidates=record("candidates"),
        levels=table("levels"),
    log:
        log("candidates"),
    priority: 6
    group:
        "clusters"
    conda:
        ENVIRONMENT
    threads: threads_for("candidates")
    resources:
        **resources_for("candidates"),
    params:
        space=setting("space"),
        sizes=setting("sizes"),
    script:
        "../../scripts/candidates.py"


rule selected:
    """Take what `use` names in place of the recommendation, and `split` and `merge` its clusters."""
    input:
        prepared=work("prepared"),
        pca=work("pca"),
        candidates=work("candidates"),
        trees=work_for_each("tree_{}", "linkages"),
        table=work_if("table", "use"),
        annotations=work_if("annotations", "use"),
    output:
        selected=record("selected"),
    log:
        log("selected"),
    priority: 6
    group:
        "clusters"
    conda:
        ENVIRONMENT
    threads: threads_for("selected")
    resources:
        **resources_for("selected"),
    params:
        use=setting("use"),
        split=setting("split"),
        merge=setting("merge"),
        sizes=setting("sizes"),
        space=setting("space"),
        seed=setting("seed"),
    script:
        "../../scripts/selected.py"


rule named:
    """Give the clusters their `names`, and write them with the verdict."""
    input:
        prepared=work("prepared"),
        verdict=work("verdict"),
        selected=work("selected"),
    output:
        named=record("named"),
        clusters=table("clusters"),
        verdict=out("verdict.json"),
    log:
        log("named"),
    priority: 6
    group:
        "clusters"
    conda:
        ENVIRONMENT
    threads: threads_for("named")
    resources:
        **resources_for("named"),
    params:
        names=setting("names"),
        split=setting("split"),
        merge=setting("merge"),
    script:
        "../../scripts/named.py"
