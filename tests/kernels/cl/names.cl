// Names that Rust, the module or a driver has a use for.
typedef uint u32;
enum { n = 3, None };
typedef struct { int type; int self; int length; int n; int _padding_20; float2 match; } Kernels;
typedef struct { int a; } Result;

kernel void fn(global Kernels* in, int queue, int grid, u32 self, int n, Result Some) {
    in->type = queue; in->self = grid; in->length = self; in->n = n + Some.a;
}
kernel void new(global int* out) { *out = 1; }
kernel void new_with_event(global int* out) { *out = 2; }
// With this kernel, NVIDIA's driver describes none.
kernel void nothing(void) {}
kernel void volume(image3d_t image) {}
kernel void mix(global int* out, int min, int max) { *out = max - min; }

#define type 0
#define Result 1 // \