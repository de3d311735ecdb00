import os

from hypothesis import settings

os.environ.setdefault("OMP_NUM_THREADS", "1")
for variable in ("VIRTUAL_ENV", "CONDA_PREFIX"):  # audits run in the interpreter that runs the tests
    os.environ.pop(variable, None)

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")
