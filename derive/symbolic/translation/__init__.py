"""Trees to the normal form, each read exactly as the evaluator reads it."""
