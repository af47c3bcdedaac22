# What the rules name their files and settings with. results/NAME/ holds a dataset's files, and
# work/ in it the records that one job hands to the next.

import re

from clustory.figures.catalogue import FIGURES, ON_REQUEST, figure_names
from clustory.pipeline import index_file
from clustory.pipeline.outputs import published
from clustory.pipeline.plan import NOT_ASKED_FOR
from clustory.reading.sources import sources_among
from clustory.runner.reruns import rerun_if
from clustory.runner.resources import Requests

ENVIRONMENT = "../../envs/clustory.yaml"
RESULTS, PLANS = PROJECT.results.as_posix(), PROJECT.plans
REQUESTS = Requests(PROJECT.results, PLANS, SNAKEMAKE.cores, SNAKEMAKE.uses_cluster)
threads_for, resources_for = REQUESTS.threads, REQUESTS.others


def one_of(names):
    """A wildcard constraint."""
    return "|".join(map(re.escape, sorted(set(names)))) or "(?!)"


def datasets_with(name):
    """A constraint to the datasets that have this setting."""
    return one_of(dataset for dataset, plan in PLANS.items() if plan.setting(name))


wildcard_constraints:
    dataset=one_of(PLANS),
    linkage="ward|complete|single|average|centroid",
    shard=r"\d+_of_\d+",


# Files


def out(path):
    return f"{RESULTS}/{{dataset}}/{path}"


def record(name):
    """A record, as an output."""
    return directory(work(name))


def work(name):
    """A record, as an input."""
    return out(f"work/{name}")


def table(name):
    return out(f"tables/{name}.csv")


def log(name):
    return out(f"logs/{name}.log")


def work_for_each(name, variants):
    """A record for each of the dataset's linkages, shards and so on, whose name replaces `{}`."""
    return lambda w: [work(name.format(each)) for each in setting(variants)(w)]


def work_if(name, condition):
    """A record that only a dataset with this setting has."""
    return lambda w: work(name) if setting(condition)(w) else []


def maps(wildcards):
    """The PCA's plane, and then each map that the dataset asks for."""
    return [work(f"map_{name}") for name in ["pca", *setting("map_runs")(wildcards)]]


def parents(name):
    """A record of the parent dataset. A subset by annotations waits only for its table."""

    def path(wildcards):
        plan = PLANS[wildcards.dataset]
        is_needed = plan.parent and (name == "table" or plan.selection.levels)
        return f"{RESULTS}/{plan.parent.name}/work/{name}" if is_needed else []

    return path


def users(name):
    """The user's file or files. Their content decides on a rerun, unless a host's rule makes them.

    A missing file is left for its job to report, so that the other datasets still run.
    """

    def paths(wildcards):
        found = [source.path for source in sources_among([setting(name)(wildcards)])]
        made = [path for path in found if SNAKEMAKE.is_made_by_a_rule(path)]
        return made + [ancient(path) for path in found if path not in made and Path(path).exists()]

    return paths


# Settings


def setting(name):
    """The dataset's setting, as in `kmeans.restarts`, or what pipeline/plan.py derives from them."""
    return lambda w: PLANS[w.dataset].setting(name)


def variant(variants, wildcard):
    """That of the dataset's linkages, maps and so on which a wildcard names."""
    return lambda w: setting(variants)(w).get(w[wildcard], NOT_ASKED_FOR)


# Targets


def for_each_dataset(*paths):
    return [f"{RESULTS}/{name}/{path}" for name in PLANS for path in paths]


def whole_run():
    """Every file of every dataset, but those that are made only on request."""
    files = [
        f"{RESULTS}/{name}/{path}"
        for name, plan in PLANS.items()
        for path in published(plan, figure_names(plan.dataset), plan.name)
    ]
    return files + [f"{RESULTS}/{path}" for path in index_file.SIGNATURES if PROJECT.has_index]


# Figures


def figure_rules():
    """The name, outputs, log and wildcard constraints of each copy of the rule `figures`."""
    alike = {}
    for name, plan in PLANS.items():
        alike.setdefault((tuple(figure_names(plan.dataset)), plan.figure_formats), []).append(name)
    for number, (files, datasets) in enumerate(alike.items(), 1):
        name = f"figures_{number}" if number > 1 else "figures"
        yield name, figure_files(*files), "figures", {"dataset": one_of(datasets)}
    constraints = {"figure": one_of(ON_REQUEST), "suffix": "png|pdf|svg"}
    yield "figure_on_request", out("figures/{figure}.{suffix}"), "{figure}_{suffix}", constraints


def figure_files(names, formats):
    """The PNG goes into `snakemake --report`, which takes a caption only from a file."""
    files = []
    for entry in map(FIGURES.get, names):
        caption = Path(f".snakemake/captions/{entry.name}.rst").resolve()
        if not SNAKEMAKE.is_cluster_job:
            caption.parent.mkdir(exist_ok=True)
            caption.write_text("\n\n".join(entry.caption()), encoding="utf-8")
        png, *others = (f"figures/{entry.name}.{suffix}" for suffix in formats)
        files += [in_snakemakes_report(png, caption, entry.section, entry.title), *map(out, others)]
    return files


def pictures(wildcards):
    return [out(f"figures/{name}.png") for name in figure_names(PLANS[wildcards.dataset].dataset)]


def in_snakemakes_report(path, caption, section, title):
    return report(
        out(path),
        caption=str(caption),
        category="{dataset}",
        subcategory=section,
        labels={"result": title},
    )
