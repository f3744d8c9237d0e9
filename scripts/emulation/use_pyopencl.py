"""pyopencl's own generated kernels, checked against numpy. They size themselves by the device."""

import numpy as np
import pyopencl as cl
import pyopencl.array as cla
from pyopencl.scan import InclusiveScanKernel

context = cl.create_some_context(interactive=False)
queue = cl.CommandQueue(context)
numbers = np.arange(100_003, dtype=np.int32) % 17
x = cla.to_device(queue, numbers)
assert np.array_equal((3 * x + x).get(), 4 * numbers)
assert cla.sum(x).get() == numbers.sum()
InclusiveScanKernel(queue.context, np.int32, "a + b", neutral="0")(x)
assert np.array_equal(x.get(), np.cumsum(numbers))
print(f"pyopencl is right on {queue.device.name}")
