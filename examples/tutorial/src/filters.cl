// Blends each sample with its two neighbours.
kernel void smooth(global const float* input, global float* output, int len) {
    int i = get_global_id(0);
    float left = input[max(i - 1, 0)];
    float right = input[min(i + 1, len - 1)];
    output[i] = 0.25f * left + 0.5f * input[i] + 0.25f * right;
}
