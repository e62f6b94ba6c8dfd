"""TeX that the checker reads, as TeX that LaTeX and MathJax set."""


def portable(tex: str) -> str:
    return " ".join(tex.split())
