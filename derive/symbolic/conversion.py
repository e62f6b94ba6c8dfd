"""To and from SymPy, which is imported only when one of these is called."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from derive.context.setting import Setting
    from derive.expression.tree import Node


def to_sympy(tree: Node, setting: Setting) -> Any:
    """`tree` with the shapes and domains of `setting`; sums and integrals stay unevaluated.

    Raises ValueError, naming the construct, if SymPy has nothing for a part of it.
    """
    from derive.symbolic.sympy_export import Exporter
    from derive.symbolic.sympy_names import NotConvertible

    try:
        return Exporter(setting)(tree)
    except (TypeError, AttributeError, IndexError, NotImplementedError) as error:
        raise NotConvertible(f"SymPy refuses this formula: {error}") from error


def from_sympy(expression: Any) -> Node:
    r"""The tree of a SymPy expression. `mu` becomes `\mu`, and a MatrixSymbol is bold.

    Raises ValueError, naming the construct, if a part of it has no counterpart.
    """
    import sympy

    from derive.symbolic.sympy_import import Importer

    return Importer({})(sympy.sympify(expression, strict=True))
