import os

# Set before numpy loads. More threads only spin on these small matrices, and could change the order of sums.
os.environ["OPENBLAS_NUM_THREADS"] = "1"

from tools.weights.command import command  # noqa: E402

command(prog_name="python -m tools.weights")
