#ifdef cl_khr_fp16
typedef short word;
#else
typedef int word;
#endif

kernel void size(global int* out, word unused) { *out = sizeof(word); }
