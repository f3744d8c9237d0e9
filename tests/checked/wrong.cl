// Each kernel runs as one group of 64, with n = 64, in[i] = i, and 64 zeros in out. A comment says what it
// must give: the fault on that line, or the value of every element of out.

#define KERNEL(name) kernel void name(global int* out, global const int* in, int n) { int i = get_global_id(0);

KERNEL(before_the_start) out[i - 1] = 1; } // out[-1] is outside out, which has 64 elements
KERNEL(wide_index) out[((long)n << 26) + i] = 1; } // out[4294967296] is outside out
KERNEL(offset_wraps) global int* p = out + ((long)n << 56); p[i] = 1; } // is outside out
KERNEL(float_index) out[(int)(in[i] * 1e30f)] = 1; } // out[2147483647] is outside out
KERNEL(not_a_number) float zero = 0; out[(uint)(zero / zero) + n] = 1; } // out[64] is outside out
KERNEL(row_of_data) int sum = 0; for (int j = in[i]; j < in[i] + 2; j++) sum += in[j]; out[i] = sum; } // in[64] is outside in
KERNEL(overflow) int t[8] = {0}; t[(uint)(((i & 7) + 8) * 0x10000000) >> 28] = n; out[i] = t[i & 7]; } // t[8] is outside t
KERNEL(zero_divisor) out[i] = n % in[i]; } // an integer is divided by zero
KERNEL(least_by_minus_one) out[i] = ((int2)(n << 25) / (int2)(1, -1 - i)).y; } // divided by -1
KERNEL(misaligned) out[i] = ((global const int2*)(in + 1))->x; } // the access at byte 4 of in is not aligned to 8 bytes
KERNEL(vector_store) vstore3((int3)(1), i, out); } // out[63..66] is outside out
KERNEL(lane) int2 v = n; out[i] = v[i]; } // v[2] is outside v, which has 2 elements
KERNEL(member) struct { int a[2], b; } s = {{0}}; int* p = s.a; p[i] = 1; out[i] = s.b; } // s.a[2] is outside s.a
KERNEL(row) local int t[8][8]; t[0][i] = 1; barrier(CLK_LOCAL_MEM_FENCE); out[i] = t[0][0]; } // t[…][8] is outside t[…]
KERNEL(atomic) atomic_inc(out + in[i] * 2); } // out[64] is outside out
KERNEL(second_result) int e[2]; out[i] = frexp((float)n, e + i) + e[0]; } // e[2] is outside e
KERNEL(null) int own = 1, *p; if (i > 5) p = &own; out[i] = *p; } // which has 0 elements
KERNEL(too_wide) char one = 1; out[i] = *(int*)&one; } // the access to bytes 0..4 is outside one, which has 1 byte
KERNEL(runs_off) int j = i; while (in[j] >= 0) j++; out[i] = j; } // in[64] is outside in

constant int TABLE[3] = {1, 2, 3};
int look(constant int* p, int j) { return p[j]; } KERNEL(in_a_function) out[i] = look(TABLE, i); } // TABLE[3] is outside TABLE
global int* find(global int* p, global const int* in, int key) { for (int j = 0;; j++) if (in[j] == key) return p + j; } KERNEL(not_found) *find(out, in, n) = 1; } // in[64] is outside in

KERNEL(starts_as_zero) int a, b[9]; local int c[64]; union { char small; int large; } u; out[i] = a + b[i % 9] + c[i] + u.large + 7; } // 7
KERNEL(wraps) int large = INT_MAX - 63 + n; out[i] = large < 0; } // 1
KERNEL(saturates) out[i] = (uchar)(n * 9.0f) + convert_uint(-1.0f - i); } // 255
KERNEL(unset_large_array) int own[40][50]; own[n % 7][1] = 3; out[i] = own[39][n - 15]; } // 0
KERNEL(unset_large_struct) struct { char tag; int own[400]; } s; s.own[n] = 3; out[i] = s.own[n + 335]; } // 0
