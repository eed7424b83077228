import gc
import os

# On small matrices, NumPy's threads only wait for each other beside another test worker.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
# As in `evalsite` itself. At Python's 700, a tenth of the tests' time goes on collections.
gc.set_threshold(50_000)
