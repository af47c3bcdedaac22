# Components, trees, neighbours and maps.

# On a cluster a group is one submission, which cannot wait halfway for the shards of the products.
AFTER_PRODUCTS = "matrix" if PROJECT.settings.shards == 1 else "components"


rule products:
    """Sum the cross products of one shard's rows, for the PCA."""
    input:
        prepared=work("prepared"),
    output:
        pieces=record("products_{shard}"),
    log:
        log("products_{shard}"),
    conda:
        ENVIRONMENT
    threads: threads_for("pca")
    resources:
        **resources_for("pca"),
    params:
        shard=variant("shard_jobs", "shard"),
    script:
        "../../scripts/products.py"


rule pca:
    """Find the principal components, or another distance's principal coordinates."""
    input:
        prepared=work("prepared"),
        shards=work_for_each("products_{}", "shard_jobs"),
    output:
        pca=record("pca"),
        variance=table("pca_variance"),
        loadings=table("pca_loadings"),
    log:
        log("pca"),
    priority: 9
    group:
        AFTER_PRODUCTS
    conda:
        ENVIRONMENT
    threads: threads_for("pca")
    resources:
        **resources_for("pca"),
    params:
        components=setting("components"),
    script:
        "../../scripts/pca.py"


rule pca_scores:
    """Write the scores. With many rows that is slow, so no other job waits for it."""
    input:
        prepared=work("prepared"),
        pca=work("pca"),
    output:
        scores=table("pca_scores"),
    log:
        log("pca_scores"),
    priority: 4
    group:
        AFTER_PRODUCTS
    conda:
        ENVIRONMENT
    threads: threads_for("pca_scores")
    resources:
        **resources_for("pca_scores"),
    script:
        "../../scripts/pca_scores.py"


rule modules:
    """Cluster the variables."""
    input:
        prepared=work("prepared"),
        pca=work("pca"),
    output:
        modules=record("modules"),
        variable_tree=record("variable_tree"),
        variable_clusters=table("variable_clusters"),
        module_scores=table("module_scores"),
    log:
        log("modules"),
    priority: 4
    group:
        AFTER_PRODUCTS
    conda:
        ENVIRONMENT
    threads: threads_for("modules")
    resources:
        **resources_for("modules"),
    params:
        modules_wanted=setting("modules_wanted"),
    script:
        "../../scripts/modules.py"


rule tree:
    """Cluster hierarchically with one linkage."""
    input:
        prepared=work("prepared"),
        pca=work("pca"),
    output:
        tree=record("tree_{linkage}"),
        merges=table("tree_{linkage}"),
    log:
        log("tree_{linkage}"),
    priority: 7
    group:
        "clusters"
    conda:
        ENVIRONMENT
    threads: threads_for("tree")
    resources:
        **resources_for("tree"),
    params:
        linkage=variant("linkages", "linkage"),
        distance=setting("tree_distance"),
    script:
        "../../scripts/tree.py"


rule searches:
    """Search for the neighbours of one shard's rows."""
    input:
        prepared=work("prepared"),
        pca=work("pca"),
    output:
        pieces=record("searches_{shard}"),
    log:
        log("searches_{shard}"),
    conda:
        ENVIRONMENT
    threads: threads_for("neighbours")
    resources:
        **resources_for("neighbours"),
    params:
        shard=variant("shard_jobs", "shard"),
        space=setting("space"),
    script:
        "../../scripts/searches.py"


rule neighbours:
    """Find each row's nearest, and how many of them the PCA and the file's own maps keep."""
    input:
        table=work("table"),
        prepared=work("prepared"),
        pca=work("pca"),
        shards=work_for_each("searches_{}", "shard_jobs"),
    output:
        neighbours=record("neighbours"),
        map_pca=record("map_pca"),
        own_maps=record("own_maps"),
    log:
        log("neighbours"),
    priority: 4
    group:
        "maps"
    conda:
        ENVIRONMENT
    threads: threads_for("neighbours")
    resources:
        **resources_for("neighbours"),
    params:
        space=setting("space"),
    script:
        "../../scripts/neighbours.py"


rule tsne:
    """Map the observations with t-SNE, at one perplexity."""
    input:
        prepared=work("prepared"),
        pca=work("pca"),
        neighbours=work("neighbours"),
    output:
        map=record("map_{map}"),
        points=table("{map}"),
    log:
        log("{map}"),
    wildcard_constraints:
        map=r"tsne(_p[\d.]+)?",
    priority: 4
    group:
        "maps"
    conda:
        ENVIRONMENT
    threads: threads_for("map")
    resources:
        **resources_for("map"),
    params:
        run=variant("map_runs", "map"),
        space=setting("space"),
        seed=setting("seed"),
    script:
        "../../scripts/tsne.py"


rule embedding:
    """Map the observations in another way, such as UMAP."""
    input:
        prepared=work("prepared"),
        pca=work("pca"),
        neighbours=work("neighbours"),
    output:
        map=record("map_{map}"),
        points=table("{map}"),
    log:
        log("{map}"),
    wildcard_constraints:
        map=one_of(
            run.name
            for plan in PLANS.values()
            for run in plan.map_runs.values()
            if run.method != "tsne"
        ),
    priority: 4
    group:
        "maps"
    conda:
        ENVIRONMENT
    threads: threads_for("map")
    resources:
        **resources_for("map"),
    params:
        run=variant("map_runs", "map"),
        space=setting("space"),
        seed=setting("seed"),
    script:
        "../../scripts/embedding.py"
