"""The matrix identities behind Gaussian conditionals and marginals."""

# ruff: noqa: PLW0108  (the arguments of a lambda name the symbols)

from derive.derivations.result import Cite, Claim, Result, Step
from numeric.matrices import block_inverse, complete_square, quadratic_form

RESULTS = (
    Result(
        "gaussian.exponent.expansion",
        "The exponent of a Gaussian, expanded",
        statement="The quadratic term of a Gaussian's exponent shows its precision, and the "
        "linear term the precision times the mean.",
        given=[
            r"x, \mu \in \mathbb R^D",
            r"\Lambda \in \mathbb R^{D \times D}",
            r"\Lambda = \Lambda^\top",
        ],
        start=r"-\frac12 (x-\mu)^\top \Lambda (x-\mu)",
        steps=[
            Step(
                r"-\frac12 x^\top \Lambda x + \frac12 x^\top \Lambda \mu "
                r"+ \frac12 \mu^\top \Lambda x - \frac12 \mu^\top \Lambda \mu",
                "multiply out",
            ),
            Step(
                r"-\frac12 x^\top \Lambda x + x^\top \Lambda \mu - \frac12 \mu^\top \Lambda \mu",
                "by symmetry the middle terms are equal",
            ),
        ],
        numeric=lambda x, mu, Lambda: -quadratic_form(Lambda, x - mu) / 2,
    ),
    Result(
        "matrix.complete_square",
        "Completing the square",
        statement="A quadratic with a symmetric invertible matrix is a square about its "
        "stationary point, plus a constant.",
        given=[
            r"x, m \in \mathbb R^D",
            r"A \in \mathbb R^{D \times D}",
            r"A = A^\top",
            r"\det A \ne 0",
        ],
        start=r"-\frac12 x^\top A x + x^\top m",
        steps=[
            Step(
                r"-\frac12 x^\top A x + x^\top A A^{-1} m - \frac12 m^\top A^{-1} m "
                r"+ \frac12 m^\top A^{-1} m",
                "add and subtract a constant",
            ),
            Step(
                r"-\frac12 (x - A^{-1} m)^\top A (x - A^{-1} m) + \frac12 m^\top A^{-1} m",
                "the first three terms are a square",
                by=Cite("gaussian.exponent.expansion", {r"\Lambda": "A", r"\mu": "A^{-1} m"}),
            ),
        ],
        numeric=lambda x, A, m: (
            complete_square(A, m)[1] - quadratic_form(A, x - complete_square(A, m)[0]) / 2
        ),
    ),
    Result(
        "matrix.block_inverse",
        "The inverse of a partitioned matrix",
        statement="If the last diagonal block and its Schur complement are invertible, they give "
        "the inverse of the whole.",
        given=[
            r"A \in \mathbb R^{J \times J}",
            r"B \in \mathbb R^{J \times K}",
            r"C \in \mathbb R^{K \times J}",
            r"D \in \mathbb R^{K \times K}",
            r"\det D \ne 0",
            r"\det(A - B D^{-1} C) \ne 0",
            r"u \in \mathbb R^J",
            r"v \in \mathbb R^K",
            r"M = (A - B D^{-1} C)^{-1}",
        ],
        start=r"\begin{pmatrix} A & B \\ C & D \end{pmatrix}^{-1}",
        steps=[
            Step(
                r"\begin{pmatrix} M & -M B D^{-1} \\ -D^{-1} C M & D^{-1} "
                r"+ D^{-1} C M B D^{-1} \end{pmatrix}",
                "solve by elimination, as the next two chains confirm",
            ),
        ],
        claims=[
            Claim(
                r"\begin{pmatrix} A & B \\ C & D \end{pmatrix} \begin{pmatrix} M u "
                r"\\ -D^{-1} C M u \end{pmatrix}",
                [
                    Step(
                        r"\begin{pmatrix} (A - B D^{-1} C) M u \\ C M u - C M u \end{pmatrix}",
                        "the first block is $u$, and the second is zero",
                    )
                ],
                says="The matrix undoes the first block column, applied to any $u$,",
            ),
            Claim(
                r"\begin{pmatrix} A & B \\ C & D \end{pmatrix} \begin{pmatrix} -M B D^{-1} v "
                r"\\ D^{-1} v + D^{-1} C M B D^{-1} v \end{pmatrix}",
                [
                    Step(
                        r"\begin{pmatrix} B D^{-1} v - (A - B D^{-1} C) M B D^{-1} v "
                        r"\\ v \end{pmatrix}",
                        "the first block is zero",
                    )
                ],
                says="and the second, applied to any $v$.",
            ),
        ],
        numeric=lambda A, B, C, D: block_inverse(A, B, C, D),
    ),
)
