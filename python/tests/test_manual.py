"""The manual's examples run, its links resolve, and it agrees with the program and the code."""

import doctest
import gzip
import os
import re
import subprocess
from pathlib import Path

import numpy as np
import pytest
import scipy.io
import scipy.sparse

import planted

ROOT = Path(__file__).parents[2]
PAGES = sorted(
    str(path.relative_to(ROOT))
    for pattern in ["*.md", "docs/*.md", "examples/**/*.md", "tests/**/*.md"]
    for path in ROOT.glob(pattern)
)
FENCE = re.compile(r"^```(\w*)\n(.*?)^```$", re.DOTALL | re.MULTILINE)
LINK = re.compile(r"\]\(([^)\s]+)\)")
OPTION = re.compile(r"(?<![\w-])--[a-z][a-z-]*")


def text_of(page):
    return (ROOT / page).read_text(encoding="utf-8")


def prose_of(page):
    return FENCE.sub("", text_of(page))


def examples_of(page):
    """Every Python block, and every shell block in which some command starts with `planted`."""

    def calls_planted(code):
        return re.search(r"^(\$ )?planted ", code.replace("\\\n", " "), re.MULTILINE)

    return [
        (language, code)
        for language, code in FENCE.findall(text_of(page))
        if language == "python" or (language in ("sh", "console") and calls_planted(code))
    ]


def write_the_readers_own_files():
    """Stand-ins for the files that a page names without making them."""
    array, _ = planted.simulate_tensor((30, 12, 8), k=(5, 4, 3), strength=30)
    points, _ = planted.simulate_mixture(500, d=3, k=3, separation=12)
    np.save("array.npy", array)
    np.savez("points.npz", train=points[:400], test=points[400:])
    scipy.io.savemat("study.mat", {"X": {"data": array}, "other": points})
    with gzip.open("counts.mtx.gz", "wb") as file:
        scipy.io.mmwrite(file, scipy.sparse.coo_array(array[:, :, 0] > 1, dtype=int))
    rows = [f"g{i},t{j},{k},{value}\n" for (i, j, k), value in np.ndenumerate(array)]
    Path("expression.csv").write_text("".join(["gene,tissue,time,value\n", *rows]))


def shell(script):
    ran = subprocess.run(
        ["bash", "-e", "-c", script], capture_output=True, text=True, timeout=120, check=False
    )
    assert ran.returncode == 0, f"{script}\n{ran.stderr}"
    return ran.stdout


def check_transcript(transcript):
    """Each command must print what follows it, where ... stands for any text."""
    for step in re.split(r"^\$ ", transcript, flags=re.MULTILINE)[1:]:
        line, shown = step.split("\n", 1)
        printed = shell(line)
        assert doctest.OutputChecker().check_output(shown, printed, doctest.ELLIPSIS), printed


@pytest.mark.parametrize("page", [page for page in PAGES if examples_of(page)])
def test_the_manual(page, program, monkeypatch):
    monkeypatch.setenv("PATH", str(program.parent), prepend=os.pathsep)
    Path("examples").symlink_to(ROOT / "examples")
    write_the_readers_own_files()
    names = {}
    for language, code in examples_of(page):
        if language == "python":
            exec(compile(code, f"an example in {page}", "exec"), names)
        elif language == "console":
            check_transcript(code)
        else:
            shell(code)


def test_no_example_escapes_the_test():
    for page in ["README.md", "docs/python.md", "docs/figures.md"]:
        assert "python" in dict(examples_of(page)), page
    for page in PAGES:
        assert not re.search(r"^ {4,}planted ", prose_of(page), re.MULTILINE), page


def anchors_of(page):
    """As GitHub makes them from the headings."""
    anchors = []
    for heading in re.findall(r"^#+ (.*)", prose_of(page), re.MULTILINE):
        slug = re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-")
        anchor, repeats = slug, 0
        while anchor in anchors:
            repeats += 1
            anchor = f"{slug}-{repeats}"
        anchors.append(anchor)
    return anchors


def links_in(text, page):
    """The file and the anchor of each relative link."""
    for link in LINK.findall(re.sub(r"`[^`\n]*`", "", text)):
        path, _, anchor = link.partition("#")
        if "://" not in link:
            yield ((ROOT / page).parent / path if path else ROOT / page), anchor


@pytest.mark.parametrize("page", PAGES)
def test_links_resolve(page):
    for target, anchor in links_in(prose_of(page), page):
        assert target.exists(), target
        assert not anchor or anchor in anchors_of(target), f"{target}#{anchor}"


def test_the_readme_lists_every_page():
    linked = {target for target, _ in links_in(prose_of("README.md"), "README.md")}
    assert set(ROOT.glob("docs/*.md")) <= linked


def options_by_command(program, *words):
    """From the --help of each command that has no subcommands."""
    usage = subprocess.check_output([program, *words, "--help"], text=True)
    usage, _, listed = usage.partition("\nSubcommands:\n")
    if not listed:
        declared = " ".join(re.findall(r"^  (-.*?)(?:  |$)", usage, re.MULTILINE))
        return {" ".join(words): set(OPTION.findall(declared))}
    return {
        command: options
        for word in re.findall(r"^  (\S+)", listed, re.MULTILINE)
        for command, options in options_by_command(program, *words, word).items()
    }


def test_the_commands_agree_with_their_help(program):
    page = "docs/commands.md"
    shared, *sections = re.split(r"^## ", text_of(page), flags=re.MULTILINE)
    shared = set(OPTION.findall(shared))
    commands = options_by_command(program)
    for command, options in commands.items():
        [section] = [one for one in sections if re.match(rf"[^\n]*`planted {command}[ `]", one)]
        pages = {target for target, _ in links_in(section, page) if target.suffix == ".md"}
        described = "".join([section, *map(text_of, pages - {ROOT / page})])
        assert not options - shared - set(OPTION.findall(described)), command
        tabled = " ".join(re.findall(r"^\| (`-.*?`) \|", section, re.MULTILINE))
        assert not set(OPTION.findall(tabled)) - options, command


def test_the_sources_cite_real_code_and_tests():
    text = text_of("docs/sources.md")
    paths = re.findall(r"`((?:src|examples|tests)/[^`]*)`", text)
    functions = re.findall(r"`([\w:]+)` in `(src/[^`]+)`", text)
    tests = re.findall(r"`([A-Z]\w*)\.([A-Z]\w*)`", text)
    assert paths and functions and tests
    assert [path for path in paths if not (ROOT / path).exists()] == []
    for name, path in functions:
        assert re.search(rf"\b{name}\(", text_of(path)), f"{name} in {path}"
    code = "".join(map(text_of, ROOT.glob("tests/*/*_test.cpp")))
    assert not set(tests) - set(re.findall(r"^TEST\w*\((\w+),\s*(\w+)\)", code, re.MULTILINE))


def test_the_citation_has_the_projects_version():
    version = re.search(r"project\(planted VERSION (\S+)", text_of("CMakeLists.txt"))[1]
    assert f"\nversion: {version}\n" in text_of("CITATION.cff")
