"""Settings for the processes that timt itself starts. A caller's process is left as it is."""

import ctypes
import gc
import platform

_TRIM_THRESHOLD, _MMAP_THRESHOLD = -1, -3
KEPT_FOR_PICTURES, KEPT_FOR_TENSORS = 64 << 20, 1 << 30


def tune_memory(kept: int = KEPT_FOR_PICTURES) -> None:
    """`kept` is how many freed bytes stay with the process."""
    # The work makes many small objects, and next to no cycles.
    gc.set_threshold(20_000)
    # glibc hands each large array back to the kernel, which doubles the cost of a photograph.
    if platform.libc_ver()[0] == "glibc":
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(_MMAP_THRESHOLD, 32 << 20)
        mallopt(_TRIM_THRESHOLD, kept)
