"""The integrals that are taken as known. Each finds its kernel in one term, or is Unsupported."""

from __future__ import annotations

from dataclasses import dataclass, replace
from fractions import Fraction

from derive.symbolic.algebra import (
    derivatives,
    factoring,
    functions,
    inverses,
    matrices,
    powers,
    rebuilding,
    signs,
    sums,
)
from derive.symbolic.algebra.terms import (
    HALF,
    ONE,
    ZERO,
    Atom,
    Exponent,
    Expr,
    Kind,
    Monomial,
    Variable,
    Word,
    add,
    lift,
    multiply,
    separated,
    term,
)
from derive.symbolic.algebra.workspace import Unsupported, note, remembered
from derive.symbolic.rules import Axiom, Rule

_HIGHEST_DEGREE = 12


@dataclass(frozen=True)
class Integrand:
    """exp(`exponent`) times `factors` times `word`; each factor depends on the variable."""

    variable: Variable
    exponent: Expr
    factors: Monomial
    word: Word

    @staticmethod
    def of(variable: Variable, inside: Monomial, word: Word) -> Integrand:
        steady = [(atom, exponent) for atom, exponent in inside if variable not in atom.free]
        exponent = add(powers.log(atom.value) * power for atom, power in steady)
        if any(a.kind is Kind.BASE and variable in a.free for a in exponent.atoms()):
            exponent = factoring.cancelled(exponent)
        factors = tuple(factor for factor in inside if factor not in steady)
        return Integrand(variable, exponent, factors, word)

    @property
    def rest(self) -> Expr:
        return term(self.factors, self.word)

    def powers_of(self, *bases: Expr) -> list[Expr]:
        """The exponent of each of `bases`, which must be all the factors."""
        found = {powers.raised(atom, 1): lift(exponent) for atom, exponent in self.factors}
        exponents = [found.pop(base, ZERO) for base in bases]
        require(not found and not any(self.variable in part.free for part in exponents))
        require(self.variable not in term((), self.word).free)
        return exponents


def require(holds: object) -> None:
    if not holds:
        raise Unsupported("the kernel does not fit")


def require_positive(*values: Expr) -> None:
    require(all(signs.level(value) == signs.POSITIVE for value in values))


def degree(polynomial: Expr, variable: Variable) -> int:
    direction = Variable("direction", rows=variable.rows)()
    for _, monomial, _ in polynomial:
        for atom, exponent in separated(monomial, variable)[1]:
            is_plain = atom.kind in (Kind.SYMBOL, Kind.TRACE, Kind.SUM)
            require(is_plain and isinstance(exponent, int) and exponent > 0)
    for found in range(_HIGHEST_DEGREE):
        if not (polynomial := derivatives.differential(polynomial, variable, direction)):
            return found
    raise Unsupported("an expression is no polynomial")


def gaussian_mean(polynomial: Expr, variable: Variable, centre: Expr, spread: Expr) -> Expr:
    """The mean of a polynomial: exp(tr(spread d^2) / 2) applied to it, at the centre."""
    total = polynomial
    for order in range(1, degree(polynomial, variable) // 2 + 1):
        first, second = (Variable(name, rows=variable.rows) for name in "uv")
        if variable.rows is None:
            polynomial = (
                derivatives.derivative(derivatives.derivative(polynomial, variable), variable)
                * spread
            )
        else:
            for direction in (first, second):
                polynomial = derivatives.differential(polynomial, variable, direction())
            polynomial = matrices.contracted(polynomial, first, second, spread)
        polynomial = polynomial / (2 * order)
        total += polynomial
    note(Axiom.GAUSSIAN_INTEGRAL)
    return rebuilding.substituted(total, variable, centre)


@remembered
def _completed(exponent: Expr, variable: Variable) -> tuple[Expr, Expr, Expr]:
    """The integral of exp(`exponent`), and the mean and covariance of that Gaussian."""
    curvature, slope, constant = derivatives.quadratic(exponent, variable)
    require_positive(-curvature)
    spread = inverses.inverse(-curvature)
    centre = spread * slope
    volume = (powers.pi() * 2) ** (matrices.size_of(variable.rows) / 2)
    height = powers.exp(constant + slope.T * centre / 2)
    return volume * inverses.determinant(-curvature) ** -HALF * height, centre, spread


def gaussian(integrand: Integrand) -> Expr:
    mass, centre, spread = _completed(integrand.exponent, integrand.variable)
    return mass * gaussian_mean(integrand.rest, integrand.variable, centre, spread)


def student(integrand: Integrand) -> Expr:
    """A power of a positive quadratic, which is a gamma mixture of Gaussians."""
    variable = integrand.variable
    bases = [factor for factor in integrand.factors if factor[0].kind is Kind.BASE]
    require(len(bases) == 1 and not integrand.exponent)
    (base, exponent), shape = bases[0], -lift(bases[0][1])
    polynomial = term((f for f in integrand.factors if f[0] is not base), integrand.word)
    require(variable not in lift(exponent).free)
    # Without this an odd moment that does not exist would come out as zero.
    require_positive(shape * 2 - matrices.size_of(variable.rows) - degree(polynomial, variable))
    weight = Variable("weight", low=ZERO)
    mass, centre, spread = _completed(-weight() * base.args[0], variable)
    mixed = mass * gaussian_mean(polynomial, variable, centre, spread) * weight() ** (shape - 1)
    parts = []
    for value, monomial, word in mixed:
        outside, inside = separated(monomial, weight)
        parts.append(outside * gamma(Integrand.of(weight, inside, word)) * value)
    return add(parts) / functions.gamma(shape)


def gamma(integrand: Integrand) -> Expr:
    """t^p exp(-b t^q) from 0 to infinity."""
    point = integrand.variable()
    (power,) = integrand.powers_of(point)
    moving = [part for part in integrand.exponent.summands() if integrand.variable in part.free]
    require(moving)
    order = dict(next(iter(moving[0]))[1]).get(next(point.atoms()), 0)
    require(order != 0)
    rate, shape = -add(moving) / point**order, (power + 1) / lift(order)
    require(integrand.variable not in rate.free | shape.free)
    require_positive(rate, shape)
    note(Axiom.GAMMA_INTEGRAL)
    scale = powers.exp(integrand.exponent - add(moving)) / powers.absolute(lift(order))
    return scale * functions.gamma(shape) * rate**-shape * term((), integrand.word)


def partial_gaussian(integrand: Integrand) -> Expr:
    """A polynomial times a Gaussian between any limits, by parts."""
    variable, exponent = integrand.variable, integrand.exponent
    curvature, slope, _ = derivatives.quadratic(exponent, variable)
    mass, centre, spread = _completed(exponent, variable)
    rest, boundary = integrand.rest, ZERO
    for _ in range(degree(rest, variable)):
        constant = rebuilding.substituted(rest, variable, centre)
        quotient = factoring.cancelled((rest - constant) / (curvature * variable() + slope))
        boundary += quotient
        rest = constant - derivatives.derivative(quotient, variable)

    def primitive(end: Expr | None, sign: int) -> Expr:
        if end is None:
            return rest * mass * sign / 2
        share = functions.apply("erf", (end - centre) * (spread * 2) ** -HALF) / 2
        height = rebuilding.substituted(boundary * powers.exp(exponent), variable, end)
        return rest * mass * share + height

    note(Axiom.GAUSSIAN_INTEGRAL, Rule.ANTIDERIVATIVES)
    return primitive(variable.high, 1) - primitive(variable.low, -1)


def partial_gamma(integrand: Integrand) -> Expr:
    """t^p exp(-b t) from 0 to a positive limit, which defines the incomplete gamma function."""
    variable = integrand.variable
    (power,), rate = (
        integrand.powers_of(variable()),
        -derivatives.derivative(integrand.exponent, variable),
    )
    require(variable.low == ZERO and variable.high is not None and variable not in rate.free)
    end = variable.high or ZERO
    require_positive(rate, power + 1, end)
    scale = powers.exp(integrand.exponent + rate * variable()) * rate ** (-power - 1)
    return scale * functions.apply("lower_gamma", power + 1, rate * end) * term((), integrand.word)


def partial_beta(integrand: Integrand) -> Expr:
    """t^p (1 - t)^q from 0 to a limit below 1, which defines the incomplete beta function."""
    variable = integrand.variable
    first, second = integrand.powers_of(variable(), 1 - variable())
    require(variable.low == ZERO and variable.high is not None and not integrand.exponent)
    end = variable.high or ZERO
    require_positive(first + 1, second + 1, end, 1 - end)
    return functions.apply("incomplete_beta", end, first + 1, second + 1) * term((), integrand.word)


def _beta(first: Expr, second: Expr, integrand: Integrand) -> Expr:
    require(not integrand.exponent)
    require_positive(first, second)
    note(Axiom.BETA_INTEGRAL)
    return functions.apply("beta", first, second) * term((), integrand.word)


def beta(integrand: Integrand) -> Expr:
    """t^p (1 - t)^q from 0 to 1."""
    point = integrand.variable()
    first, second = integrand.powers_of(point, 1 - point)
    return _beta(first + 1, second + 1, integrand)


def beta_prime(integrand: Integrand) -> Expr:
    """t^p (a + b t)^q from 0 to infinity."""
    variable = integrand.variable
    bases = [atom.args[0] for atom, _ in integrand.factors if atom.kind is Kind.BASE]
    require(len(bases) == 1)
    first, second = integrand.powers_of(variable(), bases[0])
    slope = derivatives.derivative(bases[0], variable)
    require(variable not in slope.free)
    start = bases[0] - slope * variable()
    require(variable not in start.free)
    require_positive(start, slope)
    scale = start ** (first + second + 1) * slope ** (-first - 1)
    return scale * _beta(first + 1, -first - second - 1, integrand)


def periodic(integrand: Integrand) -> Expr:
    """exp(a cos t + b sin t) times powers of cos t and sin t, over one period."""
    variable = integrand.variable
    waves = functions.circular(variable())
    counts = [count.constant for count in integrand.powers_of(*waves)]
    weights = [Variable(name) for name in "ab"]
    exponent = integrand.exponent
    for wave, weight in zip(waves, weights, strict=True):
        exponent = rebuilding.replaced(exponent, next(wave.atoms()), weight())
    values = [derivatives.derivative(exponent, weight) for weight in weights]
    constant = exponent - add(
        value * weight() for value, weight in zip(values, weights, strict=True)
    )
    require(not any({variable, *weights} & part.free for part in (*values, constant)))
    whole = [int(count) for count in counts if count is not None and count == int(count) >= 0]
    require(len(whole) == 2)
    note(Axiom.BESSEL_INTEGRAL)
    if not any(values):
        halves = [lift(Fraction(count + 1, 2)) for count in whole]
        result = ZERO if whole[0] % 2 or whole[1] % 2 else functions.apply("beta", *halves) * 2
    else:
        result = functions.bessel(ZERO, add(w() * w() for w in weights) ** HALF) * powers.pi() * 2
        for weight, count in zip(weights, whole, strict=True):
            for _ in range(count):
                result = derivatives.derivative(result, weight)
        at = dict(zip(weights, values, strict=True))
        result = rebuilding.assigned(result, at)
    return result * powers.exp(constant) * term((), integrand.word)


def dirichlet(integrand: Integrand) -> Expr:
    """A product of powers of the entries, over the simplex."""
    variable, point = integrand.variable, integrand.variable()
    require(variable not in term((), integrand.word).free)
    index, loose = sums.index_over(ONE, variable.rows), replace(variable, length=None)
    axis = matrices.unit(index(), variable.rows)
    exponent = rebuilding.renamed(integrand.exponent, variable, loose)
    shape = derivatives.differential(exponent, loose, axis) * (axis.T * loose()) + 1
    require(loose not in shape.free)
    require_positive(shape)
    top, count = sums.product(index, functions.gamma(shape)), sums.total(index, shape)
    for atom, power in integrand.factors:
        found = matrices.entry_of(atom)
        if found is None or found[0].value != point or variable in lift(power).free:
            raise Unsupported("a factor is no power of an entry")
        own = rebuilding.substituted(shape, index, found[1][0])  # the factor raises this parameter
        require_positive(own + power)
        top, count = top * functions.gamma(own + power) / functions.gamma(own), count + power
        shape += functions.delta(index() - found[1][0]) * power
    note(Axiom.DIRICHLET_INTEGRAL)
    scale = powers.exp(rebuilding.substituted(exponent, loose, sums.total(index, axis)))
    return scale * top / functions.gamma(count) * term((), integrand.word)


def multivariate_gamma(size: Expr, argument: Expr) -> Expr:
    index = sums.index_over(ONE, size)
    places = sums.values_of(index)
    factors = multiply(functions.gamma(argument + (1 - place) / 2) for place in places or [index()])
    factors = factors if places else sums.product(index, factors)
    return powers.pi() ** (size * (size - 1) / 4) * factors


def wishart(integrand: Integrand) -> Expr:
    """det(X)^p exp(-tr(M X)) times a polynomial, over the definite matrices."""
    variable = integrand.variable
    size, point = matrices.size_of(variable.rows), variable()
    volume = next(inverses.determinant(point).atoms())
    power: Exponent = dict(integrand.factors).get(volume, 0)
    polynomial = term((f for f in integrand.factors if f[0] is not volume), integrand.word)
    slope = derivatives.derivative(integrand.exponent, variable)
    rate, shape = -(slope + slope.T) / 2, lift(power) + (size + 1) / 2
    require(variable not in rate.free | shape.free)
    require_positive(rate, shape * 2 - size + 1)
    note(Axiom.WISHART_INTEGRAL)
    mean = _affine_mean(polynomial, variable, inverses.inverse(rate) * shape)
    scale = powers.exp(rebuilding.substituted(integrand.exponent, variable, ZERO))
    return scale * multivariate_gamma(size, shape) * inverses.determinant(rate) ** -shape * mean


def _affine_mean(polynomial: Expr, variable: Variable, mean: Expr) -> Expr:
    direction = replace(variable, name="direction")()
    require(variable not in derivatives.differential(polynomial, variable, direction).free)
    return rebuilding.substituted(polynomial, variable, mean)


def logarithms(inside: Monomial, variable: Variable) -> list[tuple[Atom, int]]:
    return [
        (atom, exponent)
        for atom, exponent in inside
        if atom.kind is Kind.LOG
        and variable in atom.free
        and isinstance(exponent, int)
        and exponent > 0
    ]
