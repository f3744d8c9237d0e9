"""pyopencl's side of algorithms.rs. Its arguments are DEVICE_NAME LENGTH BATCH ROUNDS."""

import statistics
import sys
import time
import warnings
from collections.abc import Callable

import numpy
import pyopencl
from pyopencl import algorithm, array, elementwise, reduction, scan, tools

warnings.simplefilter("ignore")
name = sys.argv[1]
length, batch, rounds = map(int, sys.argv[2:])
devices = (device for platform in pyopencl.get_platforms() for device in platform.get_devices())
context = pyopencl.Context([next(device for device in devices if device.name.strip() == name)])
queue = pyopencl.CommandQueue(context)
# Its temporaries come from a pool, as ours do.
pool = tools.MemoryPool(tools.ImmediateAllocator(queue))


def median(calls: int, call: Callable[[], object]) -> float:
    times = []
    for _ in range(rounds + 1):
        start = time.perf_counter()
        for _ in range(calls):
            call()
        queue.finish()
        times.append((time.perf_counter() - start) * 1e3 / calls)
    return statistics.median(times[1:])


def report(job: str, call: Callable[[], object]) -> None:
    waited = median(1, call)
    print(job, median(batch, call) if batch > 1 else waited, waited)


data = numpy.random.default_rng(1).integers(0, 1 << 32, length, dtype=numpy.uint32)
x, out = (array.to_device(queue, data, allocator=pool) for _ in range(2))
inclusive_scan = scan.InclusiveScanKernel(context, numpy.uint32, "a + b", neutral="0")
sort = algorithm.RadixSort(context, "unsigned *keys", key_expr="keys[i]", sort_arg_names=["keys"])
transform = elementwise.ElementwiseKernel(context, "unsigned *x, unsigned *out", "out[i] = 3 * x[i] + 1")
reduce = reduction.ReductionKernel(context, numpy.uint32, "0", "a ^ b", "x[i]", "unsigned *x")
scan_with = scan.InclusiveScanKernel(context, numpy.uint32, "a ^ b", neutral="0")

report("sum_into", lambda: array.sum(x))
report("sum", lambda: array.sum(x).get())
report("inclusive_scan", lambda: inclusive_scan(x, out, allocator=pool))
report("sort", lambda: sort(x, key_bits=32, allocator=pool))
report("map", lambda: transform(x, out))
report("select_into", lambda: algorithm.copy_if(x, "ary[i] & 1"))
report("reduce_into", lambda: reduce(x))
report("inclusive_scan_with", lambda: scan_with(x, out, allocator=pool))
