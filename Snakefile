# clustory: from a raw table to a report on its structure. Settings: docs/settings.md.
#
#   read -> scale -> pca -+-> kmeans -------+-> candidates -> named -> rand -> figures -> report
#                         +-> tree -> cut --+                                     ^
#                         +-> neighbours -> tsne ---------------------------------+
#
# Those are the main steps. Each rule has a script of the same name in scripts/.

from snakemake.utils import min_version

min_version("9.27")


include: "workflow/setup.smk"
include: "workflow/rules/common.smk"


# It is the default by being first. `default_target` would also take over a host workflow's.
rule all:
    input:
        whole_run(),


rule verdicts:
    """Only the verdicts and the clusters: no maps, figures or report."""
    input:
        for_each_dataset("verdict.json", "tables/clusters.csv"),


include: "workflow/rules/data.smk"
include: "workflow/rules/structure.smk"
include: "workflow/rules/partitions.smk"
include: "workflow/rules/associations.smk"
include: "workflow/rules/assessment.smk"
include: "workflow/rules/description.smk"
include: "workflow/rules/report.smk"


# Each rule above now also reruns when its script, or a module that it uses, is edited.
RERUNS.watch()
