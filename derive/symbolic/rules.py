"""The names of the prover's rules, and the facts that it takes without proof."""

from enum import Enum


class Rule(Enum):
    ALGEBRA = "algebra"
    POWERS = "powers and logarithms"
    GAMMA = "gamma recurrence"
    TRIGONOMETRY = "addition formulas"
    MATRICES = "matrix algebra"
    INVERSES = "relations of inverses"
    DETERMINANTS = "determinants"
    BLOCKS = "block matrices"
    SUMS = "finite sums and products"
    CASES = "cases"
    DERIVATIVES = "differentiation"
    ANTIDERIVATIVES = "antiderivatives"
    SUBSTITUTION = "change of variable"
    EXPECTATION = "linearity of expectation"
    INDEPENDENCE = "independent draws"
    PROBABILITY = "sum and product rules"
    LIMITS = "asymptotic expansion"
    SIGNS = "signs and squares"
    LEMMA = "cited equation"
    SYMPY = "SymPy"


class Axiom(Enum):
    GAMMA_INTEGRAL = "gamma integral"
    BETA_INTEGRAL = "beta integral"
    GAUSSIAN_INTEGRAL = "Gaussian integral"
    DIRICHLET_INTEGRAL = "Dirichlet integral"
    WISHART_INTEGRAL = "Wishart integral"
    BESSEL_INTEGRAL = "Bessel integral"
    BINOMIAL_THEOREM = "binomial theorem"
    MULTINOMIAL_THEOREM = "multinomial theorem"
    EXPONENTIAL_SERIES = "exponential series"
    STIRLING = "Stirling's series"
    LOGARITHM_BOUND = "tangent bound of the logarithm"
    INTERCHANGE = "interchange of limiting operations"
