# Trees, neighbours and maps.


rule variable_tree:
    """Cluster the variables."""
    input:
        inputs_of("variable_tree"),
    output:
        records("variable_tree", "modules"),
        tables("variable_clusters", "module_scores"),
    log:
        log("variable_tree"),
    priority: 3
    group:
        "matrix"
    conda:
        ENVIRONMENT
    threads: threads_for("variable_tree")
    resources:
        **resources_for("variable_tree"),
    params:
        orders,
    script:
        "../../scripts/variable_tree.py"


rule tree:
    """Build the tree of one linkage."""
    input:
        inputs_of("tree"),
    output:
        records("tree_{linkage}"),
        tables("tree_{linkage}"),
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
        orders,
    script:
        "../../scripts/tree.py"


rule neighbours:
    """Find each row's nearest, and how many of them the PCA's plane keeps."""
    input:
        inputs_of("neighbours"),
    output:
        records("neighbours", "map_pca", "own_maps"),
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
        orders,
    script:
        "../../scripts/neighbours.py"


rule map:
    """Make one map."""
    input:
        inputs_of("map"),
    output:
        records("map_{map}"),
        tables("{map}"),
    log:
        log("map_{map}"),
    wildcard_constraints:
        map=one_of(run.name for plan in PROJECT.plans.values() for run in plan.map_runs[1:]),
    priority: 2
    group:
        "maps"
    conda:
        ENVIRONMENT
    threads: threads_for("map")
    resources:
        **resources_for("map"),
    params:
        orders,
    script:
        "../../scripts/map.py"
