"""The shortest way to write a result."""

from __future__ import annotations

from collections import defaultdict

import sympy
from sympy import Add, Mul, gamma, log, polygamma

from derive.expression.tree import Op
from derive.symbolic.recipes.rules import expanded, logs_opened, powers_joined, sums_split
from derive.symbolic.recipes.signs import factored, masked
from derive.symbolic.recipes.terms import (
    ONE,
    TWO_PI,
    ZERO,
    Chain,
    Expr,
    Total,
    is_array,
    links,
    parted,
)
from derive.symbolic.recipes.writing import length, write

_LONGEST_FACTORED = 400
_LARGEST_SHIFT = 12


def tidy(expr: Expr) -> Expr:
    if is_array(expr):
        return _tidy_array(expr)
    expr = expr.replace(sympy.exp, lambda power: sympy.exp(tidy(power)))
    options = [expr]
    if length(expr) < _LONGEST_FACTORED:
        start = gammas_reduced(expr)
        forms = [start, logs_opened(start), start.xreplace({TWO_PI: 2 * sympy.pi})]
        options += [option for form in dict.fromkeys(forms) for option in _forms(form)]
    return min(options, key=_cost)


def _cost(expr: Expr) -> tuple[int, ...]:
    return len(expr.atoms(gamma)), length(expr) + len(expr.atoms(log))


def _forms(expr: Expr) -> list[Expr]:
    joined = powers_joined(expr)
    flat = powers_joined(masked(sympy.expand, joined))
    forms = [joined, flat, powers_joined(factored(joined)), powers_joined(factored(flat))]
    if expr.has(log, polygamma, Total):
        forms += [grouped := _by_function(flat), _logs_joined(grouped), _logs_joined(flat)]
        forms.append(_logs_joined(_by_function(_distributed(joined))))
    return forms


def _distributed(expr: Expr) -> Expr:
    """Products multiplied out, but not powers."""
    squares = {part: sympy.Dummy() for part in expr.atoms(sympy.Pow) if part.base.is_Add}
    flat = masked(sympy.expand, expr.xreplace(squares))
    return flat.xreplace({dummy: part for part, dummy in squares.items()})


def _by_function(expr: Expr) -> Expr:
    """One term for each logarithm, digamma function or sum."""
    weights: dict[Expr, Expr] = defaultdict(lambda: ZERO)
    for term in Add.make_args(expr):
        special = Mul(*(f for f in Mul.make_args(term) if isinstance(f, log | polygamma | Total)))
        weights[special] += term / special
    shortest = (min(w, factored(w), key=length) * special for special, w in weights.items())
    return Add(*shortest)


def _logs_joined(expr: Expr) -> Expr:
    products: dict[Expr, Expr] = {}
    rest = ZERO
    for term in Add.make_args(expr):
        logs = [factor for factor in Mul.make_args(term) if isinstance(factor, log)]
        if len(logs) != 1:
            rest += term
            continue
        weight, operand = term / logs[0], logs[0].args[0]
        if weight.could_extract_minus_sign():
            weight, operand = -weight, 1 / operand
        products[weight] = products.get(weight, 1) * operand
    for weight, operand in products.items():
        rest += min(weight * log(operand), -weight * log(1 / operand), key=length)
    return rest


def gammas_reduced(expr: Expr) -> Expr:
    """Gamma functions whose arguments differ by whole numbers, in terms of the lowest of them."""
    for kind in (gamma, polygamma):
        calls = expr.atoms(kind)
        values = {}
        for call in calls:
            point = call.args[-1]
            shifts = (
                sympy.expand(point - other.args[-1])
                for other in calls
                if other.args[:-1] == call.args[:-1]
            )
            shift = max(s for s in shifts if s.is_Integer and s <= _LARGEST_SHIFT)
            between = [point - k for k in range(1, shift + 1)]
            lowest = kind(*call.args[:-1], point - shift)
            if kind is gamma:
                values[call] = Mul(*between) * lowest
            elif call.args[0] == 0:
                values[call] = lowest + Add(*(1 / value for value in between))
        expr = expr.xreplace(values)
    return expr


def _tidy_array(expr: Expr) -> Expr:
    flat = _like_terms(expanded(expr))
    options = [_like_terms(expr), flat, _common_ends(flat), _common_ends(_like_terms(expr))]
    return min(options, key=length)


def _like_terms(expr: Expr) -> Expr:
    weights: dict[Expr, Expr] = defaultdict(lambda: ZERO)
    for term in Add.make_args(expr):
        weight, core = parted(term)
        if isinstance(core, Total):
            core = _signed_total(tidy(core.args[0]), *core.args[1:])
        number, core = (ONE, ONE) if core is None else core.as_coeff_Mul()
        weights[core] += number * weight
    return Add(*(tidy(weight) * core for core, weight in weights.items()))


def _signed_total(body: Expr, *limits: Expr) -> Expr:
    number, rest = body.as_coeff_Mul()
    if number < 0 and write(body).op is not Op.NEG:  # a bracket takes the sign
        number, rest = -number, -rest
    return number * Total(rest, *limits)


def _sums_merged(expr: Expr) -> Expr:
    """One sum for each range."""
    bodies: dict[tuple[Expr, ...], Expr] = defaultdict(lambda: ZERO)
    rest = ZERO
    for term in Add.make_args(expr):
        totals = [factor for factor in Mul.make_args(term) if isinstance(factor, Total)]
        if len(totals) == 1:
            bodies[totals[0].args[1:]] += term / totals[0] * totals[0].args[0]
        else:
            rest += term
    return rest + Add(*(_signed_total(tidy(body), *limits) for limits, body in bodies.items()))


def _common_ends(expr: Expr) -> Expr:
    """`A B + A C` as `A (B + C)`, and likewise on the right."""
    if not isinstance(expr, Add):
        return expr
    weights, cores = zip(*map(parted, expr.args), strict=True)
    chains = [list(links(core)) for core in cores]
    common = sympy.gcd_list([w.as_coeff_Mul()[0] for w in weights])
    for end in (0, -1):
        if len({chain[end] for chain in chains}) == 1 and all(len(c) > 1 for c in chains):
            rests = (
                Chain(w / common, *(c[:-1] if end else c[1:]))
                for w, c in zip(weights, chains, strict=True)
            )
            bracket = _common_ends(Add(*rests))
            return common * (
                Chain(bracket, chains[0][end]) if end else Chain(chains[0][end], bracket)
            )
    return expr


def tidy_sums(expr: Expr) -> Expr:
    """`tidy`, after choosing between sums taken term by term and sums left whole."""
    inside = expr.replace(Total, lambda body, *limits: _signed_total(tidy(body), *limits))
    options = [sums_split(inside), sums_split(expr), inside]
    if expr.has(Total) and is_array(expr):
        options.append(_sums_merged(expr))
    best = min(map(tidy, dict.fromkeys(options)), key=length)
    if is_array(expr) or len(best.atoms(Total)) < 3:
        return best
    return min(best, tidy(sums_split(expr.replace(Total, _multiplied_sum))), key=length)


def _multiplied_sum(body: Expr, *limits: Expr) -> Expr:
    return Total(masked(sympy.expand, body), *limits)
