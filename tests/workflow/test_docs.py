import re


def test_the_notebook_examples_run(checkout, tmp_path, monkeypatch):
    examples = re.findall(r"```python\n(.*?)```", (checkout / "docs/library.md").read_text(), re.S)
    (tmp_path / "data").symlink_to(checkout / "data")
    monkeypatch.chdir(tmp_path)
    names = {}
    exec("".join(examples), names)
    assert round(names["fit"].wcss, 4) == 78.8514
    assert (tmp_path / "results/mine/report.html").exists()


def anchors(page):
    """The anchors that GitHub gives to a page's headings."""
    prose = re.sub(r"^```.*?^```", "", page.read_text(encoding="utf-8"), flags=re.S | re.M)
    headings = re.findall(r"^#+ (.+)", prose, re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_links_between_the_docs_lead_somewhere(checkout):
    pages = [*checkout.glob("*.md"), *checkout.glob("docs/**/*.md"), checkout / "data/README.md"]
    links = [
        (page.parent / file if file else page, anchor)
        for page in pages
        for file, anchor in re.findall(
            r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")
        )
    ]
    assert links and not [target for target, _ in links if not target.exists()]
    assert not [(page, anchor) for page, anchor in links if anchor and anchor not in anchors(page)]


def test_pages_that_the_code_names_exist(checkout):
    sources = [checkout / "Snakefile", checkout / "config.yaml", *checkout.glob("workflow/**/*.py")]
    text = "".join(source.read_text(encoding="utf-8") for source in sources)
    named = set(re.findall(r"docs/[\w/-]+\.md", text))
    assert named and not [page for page in named if not (checkout / page).exists()]
