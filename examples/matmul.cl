// c = a * b, for matrices of N by N. N is given when the program is built.
kernel void matmul(global const float* a, global const float* b, global float* c) {
    size_t column = get_global_id(0), row = get_global_id(1);
    float sum = 0;
    for (size_t k = 0; k < N; k++) sum += a[row * N + k] * b[k * N + column];
    c[row * N + column] = sum;
}
