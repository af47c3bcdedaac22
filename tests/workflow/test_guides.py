"""Follow each guide in a copy of its data, and find what it says will be printed and written."""

import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

GUIDES = sorted(Path(__file__).parents[2].glob("docs/guides/[a-z]*.md"))
BLOCK = re.compile(r"^```(\w+)\n(.*?)^```", re.S | re.M)
HANDED_ON = re.compile(r"^\| In `(.+?)` \|.*\n((?:\|.*\n)+)", re.M)
END_OF_BLOCK = "<end of block>"


def run(folder, *arguments):
    """What this interpreter prints to the terminal."""
    done = subprocess.run(
        [sys.executable, *arguments],
        cwd=folder,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
    )
    assert done.returncode == 0, done.stdout[-4000:]
    return done.stdout


def run_shell(folder, code):
    commands = [shlex.split(line, comments=True) for line in code.splitlines()]
    assert {words[0] for words in commands} <= {"clustory", "snakemake"}
    return "".join(run(folder, "-m", *words) for words in commands)


def run_python(folder, blocks):
    """Run the blocks as one program, and yield what each one printed."""
    program = f"print({END_OF_BLOCK!r})\n".join(blocks)
    yield from run(folder, "-c", program).split(END_OF_BLOCK)


@pytest.mark.parametrize("guide", GUIDES, ids=lambda guide: guide.stem)
def test_a_guide_does_what_it_says(guide, checkout, tmp_path):
    shutil.copytree(checkout / "data/simulated", tmp_path, dirs_exist_ok=True)
    for table in checkout.glob("data/*.csv"):
        shutil.copy(table, tmp_path)
    text, printed = guide.read_text(encoding="utf-8"), ""
    blocks = BLOCK.findall(text)
    python = run_python(tmp_path, [code for language, code in blocks if language == "python"])
    for language, code in blocks:
        if language == "yaml":
            (tmp_path / "config.yaml").write_text(code, encoding="utf-8")
        elif language == "sh":
            printed = run_shell(tmp_path, code)
        elif language == "python":
            printed = next(python)
        else:
            assert language == "text"
            unwrapped = " ".join(printed.split())
            assert not [line for line in code.splitlines() if line not in unwrapped], printed

    files = [
        tmp_path / folder / name
        for folder, rows in HANDED_ON.findall(text)
        for name in re.findall(r"`([\w/]+\.\w+)`", rows)
    ]
    files += [tmp_path / name for name in re.findall(r"`(results/[\w/]+\.\w+)`", text)]
    assert files and any(language == "text" for language, _ in blocks)
    assert not [file for file in files if not (file.is_file() and file.stat().st_size)]
