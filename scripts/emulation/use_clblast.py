"""CLBlast's matrix product, checked against numpy. It picks its tuning by the device's name."""

from ctypes import CDLL, byref, c_float, c_size_t, c_void_p

import numpy as np
import pyopencl as cl
import pyopencl.array as cla

ROW_MAJOR, AS_IT_IS, SIDE = 101, 111, 96

context = cl.create_some_context(interactive=False)
queue = cl.CommandQueue(context)
left, right = np.random.default_rng(1).random((2, SIDE, SIDE), dtype=np.float32)
a, b, c = (cla.to_device(queue, it) for it in (left, right, np.zeros_like(left)))


def matrix(array: cla.Array) -> tuple[c_void_p, c_size_t, c_size_t]:
    return c_void_p(array.data.int_ptr), c_size_t(0), c_size_t(SIDE)


status = CDLL("libclblast.so.1").CLBlastSgemm(
    *(ROW_MAJOR, AS_IT_IS, AS_IT_IS, *[c_size_t(SIDE)] * 3),
    *(c_float(1), *matrix(a), *matrix(b), c_float(0), *matrix(c)),
    *(byref(c_void_p(queue.int_ptr)), None),
)
assert status == 0, f"CLBlastSgemm gave {status}"
assert np.allclose(c.get(), left @ right, rtol=1e-4)
print(f"CLBlast is right on {queue.device.name}")
