"""Results with their derivations, and the three witnesses that verify them."""

from derive.derivations.result import (
    Cite,
    Claim,
    Definition,
    Density,
    Maximum,
    Result,
    Simulated,
    Step,
)

__all__ = ["Cite", "Claim", "Definition", "Density", "Maximum", "Result", "Simulated", "Step"]
