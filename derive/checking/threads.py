"""The environment that holds NumPy's linear algebra to one thread."""

# The matrices are tiny: more threads only cost time, and may change the order of a sum.
ONE_THREAD = dict.fromkeys(
    ["OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"], "1"
)
