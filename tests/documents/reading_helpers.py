from derive.documents.model import Formula, Prose
from derive.documents.reading import read_file, read_text


def spell(tokens):
    return "".join(token.text for token in tokens if token.text != " ")


def blocks(document, kind=Formula):
    return [block for block in document.blocks if isinstance(block, kind)]


def formulas(document):
    """Each formula's tokens, joined without spaces."""
    return [spell(formula.tokens) for formula in blocks(document)]


def found(text, syntax="markdown"):
    """The formulas of a text that has no problem."""
    document = read_text(text, syntax=syntax)
    assert document.problems == ()
    return formulas(document)


def found_in(path, **options):
    return formulas(read_file(str(path), **options))


def prose(document):
    return " ".join(" ".join(block.text for block in blocks(document, Prose)).split())


def problems(document):
    return [(problem.line, problem.message) for problem in document.problems]


def place(formula, text):
    """The line and column of the first token that is `text`."""
    return formula.source.position(next(t.start for t in formula.tokens if t.text == text))


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
