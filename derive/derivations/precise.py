"""An evaluator whose integrals over a vector are affordable at high precision."""

from __future__ import annotations

import itertools
from collections.abc import Callable

import numpy as np

from derive.evaluation import measures
from derive.evaluation.evaluator import Evaluator
from derive.evaluation.values import NotEvaluable, TooCostly, Value, on_new_axis, tidy, total
from derive.expression.tree import Node, Op, multiply


class PreciseEvaluator(Evaluator):
    """Integrates over a vector by a Gauss rule fitted to the logarithm of the integrand.

    For a Gaussian times a polynomial that is exact. An integrand with no Gaussian factor is
    refused, since adapting a rule to it would take minutes. Work is counted as mpmath would do it.
    """

    def charge(self, operations: float) -> None:
        self.work += operations * self.width
        if self.work > self.budget:
            raise TooCostly

    def __call__(self, tree: Node) -> Value:
        if tree.op is Op.INTEGRAL and self.mode.exact and self._is_over_space(tree):
            return self._gaussian_integral(*tree.args[:2])
        return super().__call__(tree)

    def _is_over_space(self, integral: Node) -> bool:
        variable = integral.args[1]
        if variable.op is not Op.SYMBOL or integral.args[2]:
            return False
        rows, columns = self.lengths(self.shape(variable))
        domain = measures.domain_of(self, variable)
        return rows > 1 == columns and domain.kind == "real" and domain.low == -np.inf

    def _gaussian_integral(self, body: Node, variable: Node) -> Value:
        if self.depth:
            raise NotEvaluable("an integral over a vector stands inside another")
        arithmetic, size = self.arithmetic, self.lengths(self.shape(variable))[0]
        self.approximate = True

        def at(tree: Node, points: Value) -> Value:
            with self.binding({self.slot(variable): points}, len(points)):
                self.charge(tree.size)
                return self(tree)

        kernel = _kernel(body, variable)
        centre, covariance = self._fit(lambda x: arithmetic.apply("log", at(kernel, x)), size)
        spread = arithmetic.cholesky(covariance)
        standard, weights = measures.standard_normal(self, size, 2 + max(self.mode.level, 1))
        nodes, lift = centre + spread @ standard, arithmetic.apply("exp", total(standard**2) / 2)
        heights = at(kernel, nodes) * lift
        unevenness = arithmetic.to_float(arithmetic.divide(heights, heights.flat[0]) - 1)
        if not np.abs(unevenness).max() < 1e6 * arithmetic.epsilon:
            raise NotEvaluable("an integral over a vector is not of a Gaussian")
        terms = heights if kernel == body else at(body, nodes) * lift
        volume = np.diagonal(spread).prod() * arithmetic.apply("sqrt", 2 * arithmetic.pi) ** size
        return tidy((on_new_axis(weights, 0) * terms).sum(axis=0)) * volume

    def _fit(self, logarithm: Callable[[Value], Value], size: int) -> tuple[Value, Value]:
        """The mean and covariance of the Gaussian whose logarithm agrees at a few points."""
        units = np.eye(size)
        pairs = list(itertools.combinations_with_replacement(range(size), 2))
        points = np.array([np.zeros(size), *units, *(units[i] + units[j] for i, j in pairs)])
        origin, *values = logarithm(self.arithmetic.array(points[:, :, None])).ravel()
        precision = self.arithmetic.array(units)
        for (i, j), value in zip(pairs, values[size:], strict=True):
            precision[i, j] = precision[j, i] = values[i] + values[j] - value - origin
        slope = np.array(values[:size]) - origin + np.diagonal(precision) / 2
        covariance = self.arithmetic.inverse(precision)
        return covariance @ slope[:, None], covariance


def _kernel(integrand: Node, variable: Node) -> Node:
    """The factors of an integrand that may make a Gaussian in `variable`."""
    factors = integrand.args if integrand.op is Op.MUL else (integrand,)
    found = [f for f in factors if variable in f.free and f.has(Op.DENSITY, Op.FUNCTION)]
    if not found:
        raise NotEvaluable("an integral over a vector is not of a Gaussian")
    return multiply(*found)
