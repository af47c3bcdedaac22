# What the rules share. results/NAME/ holds a dataset's files, and work/ in it the stages' records.

import re

from clustory.files import KNOWN_CHECKSUMS
from clustory.pipeline import index_file
from clustory.pipeline.recipes import figure_formats
from clustory.runner.fingerprints import fingerprints
from clustory.runner.project import STARTED
from clustory.runner.resources import Requests

ENVIRONMENT = "../../envs/clustory.yaml"
RESULTS = PROJECT.results.as_posix()
REQUESTS = Requests(PROJECT.results, PROJECT.plans, SNAKEMAKE.cores, SNAKEMAKE.uses_cluster)
threads_for, resources_for = REQUESTS.threads, REQUESTS.others


def one_of(names):
    """A wildcard constraint."""
    return "|".join(map(re.escape, sorted(set(names)))) or "none"


wildcard_constraints:
    dataset=one_of(PROJECT.plans),
    linkage="ward|complete|single|average|centroid",
    shard=r"\d+_of_\d+",


def out(path):
    return f"{RESULTS}/{{dataset}}/{path}"


def records(*names):
    return [directory(out(f"work/{name}")) for name in names]


def tables(*names):
    return [out(f"tables/{name}.csv") for name in names]


def log(name):
    return out(f"logs/{name}.log")


def for_each_dataset(*paths):
    return [f"{RESULTS}/{name}/{path}" for name in PROJECT.plans for path in paths]


WHOLE_RUN = [
    f"{RESULTS}/{name}/{path}"
    for name, dataset in PROJECT.datasets.items()
    for path in dataset.recipes.published()
] + ([f"{RESULTS}/index.html"] if PROJECT.has_index else [])


def rerun_if(is_out_of_date):
    """An input that makes a job run again if `is_out_of_date()`, and never otherwise."""
    return STARTED if not SNAKEMAKE.is_cluster_job and is_out_of_date() else ancient(STARTED)


def users_files(paths):
    """Their content decides on a rerun, not their date, unless a rule of the host makes them.

    A missing file is left for its job to report, so that the other datasets still run.
    """
    made = [path for path in paths if SNAKEMAKE.is_made_by_a_rule(path)]
    return made + [ancient(path) for path in paths if path not in made and Path(path).exists()]


def inputs_of(rule_name):
    """All that the rule's outputs are made from, as the stages' parameters say."""

    def inputs(wildcards):
        dataset, folder = PROJECT.datasets[wildcards.dataset], out("")
        patterns = (str(file).removeprefix(folder) for file in getattr(rules, rule_name).output)
        outputs = [pattern.format(**wildcards) for pattern in patterns]
        folder = folder.format(dataset=wildcards.dataset)
        return [
            *(os.path.normpath(folder + path) for path in dataset.needs(outputs)),
            *users_files(dataset.users_files(outputs)),
            rerun_if(lambda: not dataset.was_current(outputs)),
        ]

    return inputs


def orders(wildcards, threads):
    """The dataset's plan and fingerprints, for a job's script.

    They hold every setting, yet cause no rerun: Snakemake tracks no param that takes `threads`.
    """
    dataset = PROJECT.datasets[wildcards.dataset]
    may_have_changed = any(SNAKEMAKE.is_made_by_a_rule(each.path) for each in dataset.plan.sources)
    marks = fingerprints(dataset.recipes) if may_have_changed else dataset.expected
    return {"plan": dataset.plan.as_json(), "fingerprints": marks, "checksums": KNOWN_CHECKSUMS}


def inputs_of_index(wildcards):
    files = for_each_dataset("verdict.json", "figures/overview.png", "report.html", "results.xlsx")
    return [
        *files,
        rerun_if(lambda: not index_file.lists_as_finished(PROJECT.results, PROJECT.plans)),
    ]


def datasets_by_formats():
    """A rule's outputs are the same for all its datasets, so each set of formats gets its own."""
    grouped = {}
    for name, plan in PROJECT.plans.items():
        grouped.setdefault(figure_formats(plan), []).append(name)
    return grouped


def in_snakemakes_report(path, caption, section, title):
    return report(
        out(path),
        caption=str(caption),
        category="{dataset}",
        subcategory=section,
        labels={"result": title},
    )


def figures(entries, formats):
    """Each figure in each format. The PNG goes into `snakemake --report`, with its caption."""
    files = []
    for entry in entries:
        png, *others = (f"figures/{entry.name}.{suffix}" for suffix in formats)
        caption = Path(f".snakemake/captions/{entry.name}.rst").resolve()  # it takes only a file
        if workflow.is_main_process:
            caption.parent.mkdir(parents=True, exist_ok=True)
            caption.write_text("\n\n".join(entry.caption()), encoding="utf-8")
        files += [in_snakemakes_report(png, caption, entry.section, entry.title)]
        files += map(out, others)
    return files
