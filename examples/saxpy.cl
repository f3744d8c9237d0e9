// y = a * x + y
kernel void saxpy(REAL a, global const REAL* x, global REAL* y) {
    size_t i = get_global_id(0);
    y[i] += a * x[i];
}
