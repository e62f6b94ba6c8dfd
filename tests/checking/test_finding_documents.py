import pytest

import derive

TRUE = "$(a+b)^2 = a^2 + 2ab + b^2$\n"
ROOT = r"$\sqrt{x^2} = x$"


def paths(*given):
    return [document.path for document in derive.check_files(given).documents]


def test_a_folder_gives_its_notes_in_order_and_each_once(course):
    names = ["b.md", "a/Z.TEX", "a/code.py", ".hidden/c.md", "node_modules/d.md"]
    course(dict.fromkeys(names, TRUE))
    assert paths(".") == ["a/Z.TEX", "b.md"]
    assert paths("./b.md", ".", "a") == ["./b.md", "a/Z.TEX"]


def test_gitignore_is_respected_from_above_and_below(course):
    names = ["n/keep.md", "n/draft.md", "n/build/x.md", "n/deep/draft.md", "n/deep/old.md"]
    course(dict.fromkeys(names, TRUE))
    course(
        {".gitignore": "draft.md\r\nbuild/\r\n\\\r\n", "n/deep/.gitignore": "!draft.md\n/old.md"}
    )
    assert paths("n") == ["n/deep/draft.md", "n/keep.md"]


def test_what_is_named_is_checked_even_if_ignored(course):
    course({"build/x.md": TRUE, "draft.md": TRUE, ".gitignore": "build/\ndraft.md"})
    assert paths("build", "draft.md") == ["build/x.md", "draft.md"]


def test_a_link_back_to_a_parent_is_not_followed(course):
    folder = course({"n/a.md": TRUE})
    (folder / "n" / "loop").symlink_to(folder)
    (folder / "n" / "dangling.md").symlink_to(folder / "absent")
    assert paths("n") == ["n/a.md"]


def test_a_folder_without_notes_is_refused(course):
    course({"n/code.py": ""})
    report = derive.check_files("n")
    assert "no documents" in report.problems[0].message
    assert report.exit_status() == 2


def test_a_tex_root_brings_its_chapters_with_its_macros(course):
    root = r"""\documentclass{book} \input{macros}
\begin{document} \input{parts/one} \end{document}"""
    course({"main.tex": root, "macros.tex": r"\newcommand{\sq}[1]{(#1)^2}"})
    course({"parts/one.tex": r"\[ \sq{a+b} = a^2 + 2ab + b^2 \]", "last.md": TRUE})
    report = derive.check_files(["main.tex", "last.md"])
    assert [d.path for d in report.documents] == ["main.tex", "parts/one.tex", "last.md"]
    assert [step.verdict for step in report.steps] == ["confirmed", "confirmed"]


@pytest.mark.parametrize(
    ("name", "header"), [("derive.toml", ""), ("pyproject.toml", "[tool.derive]\n")]
)
def test_settings_exclude_assume_and_name_preambles(course, name, header):
    course({"n/a.md": r"$\rt{x} = x$", "n/old/b.md": TRUE, "m.sty": r"\def\rt#1{\sqrt{#1^2}}"})
    assert not derive.check_files("n/a.md").steps[0].verdict.holds
    course({name: header + "exclude = ['old/']\nassume = ['x > 0']\npreambles = ['m.sty']"})
    assert [(s.path, s.verdict) for s in derive.check_files("n").steps] == [("n/a.md", "confirmed")]


def test_the_nearest_settings_are_in_force(course):
    course({"derive.toml": "assume = ['x > 0']", "a.md": ROOT})
    course({"own/derive.toml": "", "own/b.md": ROOT, "tool/pyproject.toml": "", "tool/c.md": ROOT})
    assert [step.verdict.holds for step in derive.check_files(".").steps] == [True, False, True]


@pytest.mark.parametrize(
    ("settings", "complaint"),
    [
        ("exlude = []", "unknown key `exlude`; did you mean `exclude`"),
        ("assume = 'x > 0'", "`assume` must be a list of strings"),
        (r'assume = ["\beta > 0"]', "single quotes"),
        ("preambles = ['absent.sty']", "absent.sty"),
        ("encoding = 'hex'", "`encoding` 'hex'"),
        ("exclude = ['\\']", "`exclude`"),
        ("assume = [", "derive.toml"),
    ],
)
def test_faulty_settings_are_an_error_that_says_why(course, settings, complaint):
    course({"derive.toml": settings, "a.md": TRUE})
    with pytest.raises(derive.SettingsError, match=complaint):
        derive.check_files(".")
