"""True statements with random parts, then corrupted: what the numbers refute is never proved.

The numbers come from the few lines below and not from the evaluator. They are taken at zero, at
equal values and at negative ones, where a random model seldom looks.
"""

import itertools
import math
import operator
import random
import re

from statements_to_prove import read

from derive.context.domains import family
from derive.expression.tree import Op

# A and B stand for any parts, and T for a term in k.
TRUE = [
    r"(A + B)^2 = A^2 + 2 A B + B^2",
    r"\sqrt{A^2 B^2} = |A B|",
    r"(A^2)^{3/2} = |A|^3",
    r"\ln(A^2 B^2) = 2 \ln(|A|) + \ln(B^2)",
    r"\frac{A^2 - B^2}{A - B} = A + B",
    r"\max(A, B) + \min(A, B) = A + B",
    r"\operatorname{sign}(A) |A| = A",
    r"\operatorname{sign}(A B) = \operatorname{sign}(A) \operatorname{sign}(B)",
    r"\mathbb I[A > B] + \mathbb I[A \le B] = 1",
    r"\mathbb I[A^2 + B^2 \ge 0] = 1",
    r"\cos(\arctan(A)) \sqrt{1 + A^2} = 1",
    r"\sin(A + B) = \sin(A) \cos(B) + \cos(A) \sin(B)",
    r"2 A B \le A^2 + B^2",
    r"0 < A^2 + |B| + 1",
    r"0 \le A^2 |B|",
    r"0 < \exp(A) + B^2",
    r"\ln(A^2 + 1) \le A^2",
    r"\min(A, B) \le \max(A, B)",
    r"A \cos(B) \le |A|",
    r"\sum_{k=1}^{n} (T + A) = A n + \sum_{k=1}^{n} T",
    r"\sum_{k=0}^{n} T = \sum_{k=0}^{n-1} T + \sum_{k=n}^{n} T",
    r"0 < \sum_{k=1}^{n} (T^2 + 1)",
    r"0 \le \sum_{k=2}^{n} T^2",
    r"\prod_{k=1}^{n} (A T) = A^n \prod_{k=1}^{n} T",
    r"(1 - A) \sum_{k=0}^{n} A^k = 1 - A^{n+1}",
]
PARTS = [
    *("x", "y", "x", "y", "x - y", "x - 1", "x y", "1 - y", "-x", "x + 2 y", "n - 1", "x^2", "|y|"),
    *(r"\sqrt{y}", r"\frac{1}{x}", r"\exp(x)", r"\sin(x)", "(x - 1)^n", r"\mathbb I[x > 0]"),
]
TERMS = ["k", "k - 1", "x k", "k - n", "x^k", "(-1)^k", r"\frac{1}{k + 1}", "|k - x|"]
SLIPS = [
    *((r"\\le", "<"), (r"\\ge", ">"), (">", r"\ge"), (r"\+", "-"), ("-", "+"), (r"\^2", "^3")),
    *((r"\^2", ""), (r"\\operatorname\{abs\}", ""), (r" \+ 1", ""), (r"\bx", "y"), ("=1", "=2")),
    *(("=0", "=1"), (r"\^\{n\}", "^{n-1}"), (r"\\max", r"\min"), (r"\\exp", r"\sin")),
]
VALUES = {"x": (-2, -0.5, 0, 0.5, 1, 3), "y": (-2, 0, 0.5, 1, 3), "n": (1, 2, 3)}
ROUNDING, COUNT = 1e-9, 800
SIGNS = {"<": operator.lt, ">": operator.gt, r"\le": operator.le, r"\ge": operator.ge}
FUNCTIONS = {
    "max": max,
    "min": min,
    "sign": lambda x: (x > 0) - (x < 0),
    "arctan": math.atan,
    "abs": abs,
}
OPERATIONS = {
    Op.ADD: lambda *terms: sum(terms),
    Op.MUL: lambda *factors: math.prod(factors),
    Op.NEG: operator.neg,
    Op.DIV: operator.truediv,
    Op.POW: math.pow,
    Op.INDICATOR: float,
}


def value(node, point):
    if node.op in (Op.NUMBER, Op.SYMBOL):
        return point[node.name] if node.op is Op.SYMBOL else float(node.name)
    if node.op in (Op.SUM, Op.PRODUCT):
        low, high = (round(value(end, point)) for end in node.args[2:4])
        items = [value(node.args[0], point | {"k": k}) for k in range(low, high + 1)]
        return sum(items) if node.op is Op.SUM else math.prod(items)
    args = [value(arg, point) for arg in node.args]
    if node.op is Op.FUNCTION:
        return (FUNCTIONS.get(node.name) or getattr(math, node.name))(*args)
    return (SIGNS[node.name] if node.op is Op.RELATION else OPERATIONS[node.op])(*args)


def counterexample(goal):
    """A point of the setting's domains, with their ends, where both sides have a value."""
    free = sorted(goal.setting.free, key=repr)
    domains = [goal.setting.domain(family(symbol)) for symbol in free]
    choices = [
        [v for v in VALUES[symbol.name] if domain.low <= v <= domain.high]
        for symbol, domain in zip(free, domains, strict=True)
    ]
    for values in itertools.product(*choices):
        point = {symbol.name: v for symbol, v in zip(free, values, strict=True)}
        try:
            left, right = value(goal.left, point), value(goal.right, point)
        except (ValueError, ZeroDivisionError, OverflowError):
            continue
        margin, gap = ROUNDING * (1 + abs(left) + abs(right)), right - left
        if gap < -margin or {"equal": gap > margin, "less": gap == 0}.get(goal.form):
            return point
    return None


def unbarred(tex):
    """Bars within bars are ambiguous."""
    return re.sub(r"\|(.*?)\|", r"\\operatorname{abs}(\1)", tex)


def corrupted(generator):
    parts = dict(zip("AB", generator.choices(PARTS, k=2), strict=True), T=generator.choice(TERMS))
    tex = unbarred(generator.choice(TRUE))
    tex = re.sub("[ABT]", lambda found: f"({unbarred(parts[found[0]])})", tex)
    slips = [(found, new) for old, new in SLIPS for found in re.finditer(old, tex)]
    found, new = generator.choice([*slips, (re.search("$", tex), " + 1")])
    return tex[: found.start()] + new + tex[found.end() :]


def test_what_the_numbers_refute_is_not_proved():
    generator, refuted, proved = random.Random(0), 0, 0
    for _ in range(COUNT):
        problem = read(tex := corrupted(generator))
        point, is_proved = counterexample(problem.goal), problem.prove(0.1).level == "proved"
        assert point is None or not is_proved, (tex, point)
        refuted, proved = refuted + (point is not None), proved + is_proved
    # Both sides of the question were put: many slips matter, and the others are often proved.
    assert refuted > COUNT / 2
    assert proved > COUNT / 20
