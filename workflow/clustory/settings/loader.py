"""From config.yaml and the command line to validated settings, or a line on each mistake."""

import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import permutations
from pathlib import Path
from typing import Any

import yaml
from pydantic import ValidationError

from clustory.errors import SettingsError, UserError, listed
from clustory.settings import FILE_SETTINGS, Settings
from clustory.settings.mistakes import Keys, mistakes_in
from clustory.settings.subsetting import INHERITED_OF_FIGURES, NOT_INHERITED

DATASET_NAME = re.compile(r"\w([\w .-]*\w)?")
ASSIGNMENT = re.compile(r"[A-Za-z_][\w.]*=")
TOP_LEVEL = {"data", *Settings.model_fields}


class _TextLoader(yaml.SafeLoader):
    """Leaves `NO`, `010` and `1e-4` as typed, for the settings' own types to interpret."""

    yaml_implicit_resolvers = {
        first: [(tag, rule) for tag, rule in resolvers if tag.endswith((":null", ":merge"))]
        for first, resolvers in yaml.SafeLoader.yaml_implicit_resolvers.items()
    }

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        """Refuse a key that is given twice, of which YAML would silently keep the last."""
        seen = set()
        for key, _ in node.value:
            if str(key.value) in seen:
                problem = f"'{key.value}' is given twice"
                raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
            seen.add(str(key.value))
        return super().construct_mapping(node, deep)


def load_settings(given: Mapping[str, Any], file: Path = Path("config.yaml")) -> Settings:
    """`given` is Snakemake's config. It stands alone if it names data, else it amends `file`."""
    written = {} if {"data", "datasets"} & set(given) else read_config(file)
    config = merged(written, given)
    # A dataset's setting at the top of `given` is for every dataset, and outranks the file.
    overrides = {key: config.pop(key) for key in given if key not in TOP_LEVEL}
    if "data" in config:
        config["datasets"] = _dataset_of(config.pop("data"), overrides.get("tables"))
    overrides = _spelt_out(overrides)
    defaults, datasets = config.get("defaults") or {}, config.get("datasets")
    config["defaults"], own = defaults, {}
    if isinstance(defaults, Mapping) and isinstance(datasets, Mapping):
        defaults = _spelt_out(defaults)
        own = {str(name): _spelt_out(dataset) for name, dataset in datasets.items()}
        config["datasets"] = {
            name: merged(merged(defaults, _with_ancestors(name, own)), overrides) for name in own
        }

    def as_written(keys: Keys) -> Keys:
        if keys[0] != "datasets" or len(keys) < 2:
            return keys
        setting = keys[2:]
        if _holds(overrides, setting) and (setting or "data" in given):
            return setting
        if giver := next((n for n in _lineage(keys[1], own) if _holds(own[n], setting)), None):
            return ("datasets", giver, *setting)
        return ("defaults", *setting) if _holds(defaults, setting) else keys

    mistakes = [
        *_mistakes_in_names(list(own)),
        *_mistakes_in_parents(config.get("datasets") if own else {}),
        *_inputs_among_outputs(config),
    ]
    try:
        settings = Settings.model_validate(config)
    except ValidationError as error:
        raise SettingsError(mistakes_in(error, as_written) + mistakes) from None
    if mistakes:
        raise SettingsError(mistakes)
    return settings


def settings_for_one(given: Mapping[str, Any]) -> Settings:
    """The settings of a call to `analyse`, as a config with one dataset."""
    if unusable := [key for key in ("data", "datasets", "results", "shards") if key in given]:
        raise SettingsError([f"{key} is a setting of the workflow. Remove it." for key in unusable])
    others = {key: _as_plain(value) for key, value in given.items() if key != "path"}
    return load_settings({"data": given.get("path", ""), **others})


def parse_assignments(words: Iterable[str]) -> dict[str, Any]:
    """Settings typed as `k=3`, `k=[3,4]` or `hierarchy.linkage=average`. `id=010` stays text."""
    config: dict[str, Any] = {}
    mistakes = []
    for word in words:
        name, _, text = word.partition("=")
        value: Any = text
        if not ASSIGNMENT.match(word):
            mistakes.append(f"'{word}' is not a setting. Write name=value, as in k=3.")
            continue
        if text == "null" or (text[:1] in tuple("[{'\"") and name != "data"):
            try:
                value = yaml.load(text, _TextLoader)
            except yaml.YAMLError:
                mistakes.append(f"{word} cannot be read. Check its brackets and quotes.")
        for key in reversed(name.split(".")):
            value = {key: value}
        config = merged(config, value)
    if mistakes:
        raise SettingsError(mistakes)
    return config


def file_stem(file: Path) -> str:
    """A file's name without its ending, as `day1` of day1.csv.gz."""
    return Path(file.absolute().name.removesuffix(".gz")).stem


def dataset_name(*files: Path) -> str:
    """The name of the folder for a file's results. Many files give their first and last."""
    stems = "-".join(
        dict.fromkeys(map(file_stem, files if len(files) < 4 else (files[0], files[-1])))
    )
    return re.sub(r"[^\w.-]+", "_", stems).strip("._-") or "data"


def paths_in(setting: Any) -> list[str]:
    """The files that a setting names: one, a list, or some for each table."""
    if isinstance(setting, Mapping):
        values = (x.get("path") if isinstance(x, Mapping) else x for x in setting.values())
        return [path for each in values for path in paths_in(each)]
    return list(map(str, setting)) if isinstance(setting, list) else [str(setting)] * bool(setting)


def _dataset_of(data: Any, tables: Any) -> dict[str, Any]:
    """The one dataset of a file, of a list of them, or with neither of `tables`."""
    paths = paths_in(data)
    names = paths or (map(str, tables) if isinstance(tables, Mapping) else [])
    return {dataset_name(*map(Path, names)): {"path": paths[0] if len(paths) == 1 else paths}}


def read_config(file: Path) -> dict[str, Any]:
    """A config file's settings, not yet validated."""
    if not file.exists():
        raise UserError(
            f"there is no {file} in {Path.cwd()}. Write one with `clustory init my.csv`,"
            " or use `clustory analyse my.csv`."
        )
    try:
        content = yaml.load(file.read_bytes(), _TextLoader)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise UserError(
            f"{file}, line {line}: {error.problem}. Indent with spaces, give each key once,"
            " and put quotes round text that has punctuation."
        ) from None
    except yaml.YAMLError:
        raise UserError(f"{file} is not UTF-8 text. Save it with that encoding.") from None
    if not isinstance(content, dict):
        raise UserError(f"{file} has no settings. It needs `datasets:`, a name, and its `path:`.")
    return content


def _spelt_out(dataset: Any) -> Any:
    """A dataset, and each of its tables, may be just its path or paths."""
    if isinstance(dataset, Mapping) and isinstance(tables := dataset.get("tables"), Mapping):
        return {**dataset, "tables": {name: _spelt_out(each) for name, each in tables.items()}}
    return {"path": dataset} if isinstance(dataset, str | list) else dataset or {}


def merged(base: Any, changes: Any) -> Any:
    """`changes` laid over `base`, section by section."""
    if not (isinstance(base, Mapping) and isinstance(changes, Mapping)):
        return base if changes == {} and base is not None else changes
    return {**base, **{key: merged(base.get(key), value) for key, value in changes.items()}}


def inherited_from(parent: Any, child: Any) -> Any:
    """The settings that a dataset's child starts from. `path` and `tables` replace each other."""
    if not isinstance(parent, Mapping):
        return {}
    replaced = [a for a, b in permutations(["path", "tables"]) if _holds(child, (b,))]
    kept = {key: value for key, value in parent.items() if key not in [*NOT_INHERITED, *replaced]}
    if isinstance(figures := kept.get("figures"), Mapping):
        kept["figures"] = {key: figures[key] for key in INHERITED_OF_FIGURES if key in figures}
    return kept


def _lineage(name: str, datasets: Mapping[str, Any]) -> list[str]:
    """The dataset, its parent, and so on, until one has no known parent or comes round again."""
    names: list[str] = []
    while name in datasets and name not in names:
        names.append(name)
        name = str(datasets[name].get("parent")) if _holds(datasets[name], ("parent",)) else ""
    return names


def _with_ancestors(name: str, datasets: Mapping[str, Any]) -> Any:
    settings = datasets[name]
    for ancestor in _lineage(name, datasets)[1:]:
        settings = merged(inherited_from(datasets[ancestor], settings), settings)
    return settings


def _mistakes_in_parents(datasets: Any) -> Iterator[str]:
    for name, dataset in datasets.items():
        if not _holds(dataset, ("parent",)) or dataset["parent"] is None:
            continue
        parent = str(dataset["parent"])
        if parent not in datasets:
            others = listed([other for other in datasets if other != name]) or "none"
            yield f"the parent of {name}, '{parent}', is not a dataset. The others are: {others}."
        elif name in _lineage(parent, datasets):
            yield f"{name} is its own ancestor. Remove its `parent`, or that of {parent}."


def _holds(settings: Any, keys: Keys) -> bool:
    if not keys:
        return True
    return (
        isinstance(settings, Mapping)
        and keys[0] in settings
        and _holds(settings[keys[0]], keys[1:])
    )


def _as_plain(value: Any) -> Any:
    """In a notebook, a list may come as a range, an array or a DataFrame's columns."""
    if isinstance(value, Mapping):
        return {key: _as_plain(each) for key, each in value.items()}
    if hasattr(value, "tolist"):
        return value.tolist()
    return list(value) if isinstance(value, range) else value


def _mistakes_in_names(names: list[str]) -> Iterator[str]:
    folders: dict[str, str] = {}
    for name in names:
        if not DATASET_NAME.fullmatch(name):
            yield (
                f"the dataset name '{name}' cannot name a folder."
                " Use letters and digits, with spaces, dots or dashes only between them."
            )
        if (other := folders.setdefault(name.casefold(), name)) != name:
            yield f"datasets '{other}' and '{name}' differ only in case. Rename one."


def _inputs_among_outputs(config: Mapping[str, Any]) -> Iterator[str]:
    datasets = config.get("datasets")
    for name, dataset in datasets.items() if isinstance(datasets, Mapping) else []:
        own = Path(str(config.get("results", "results")), str(name)).expanduser().resolve()
        written = [own / part for part in ("tables", "figures", "work", "logs", "results.xlsx")]
        given = (dataset[key] for key in FILE_SETTINGS if _holds(dataset, (key,)))
        for path in (path for setting in given for path in paths_in(setting)):
            if any(Path(path).expanduser().resolve().is_relative_to(place) for place in written):
                yield f"{path} is among the outputs of '{name}'. Copy it elsewhere."
