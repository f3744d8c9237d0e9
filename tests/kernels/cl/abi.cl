// Structs that compilers for ARM and i686 lay out, or pass, in ways of their own.
#define PASTE(a, b) a##b
#define JOIN(a, b) PASTE(a, b)
#define VECTOR JOIN(float, 8)

typedef struct { char a; float3 b; float c; } spaced;
typedef struct { char a; VECTOR b; char c; long16 d; spaced e[2]; } wide;
typedef struct { char a; long b; int c; ulong d, e; } mixed;
typedef struct __attribute__((aligned(32))) { long a; } raised;

// A compiler would inline so small a kernel, which hides where its arguments lie.
__attribute__((noinline))
kernel void add(global wide* all, mixed numbers, raised last, spaced small, wide given) {
    global wide* own = all + 1;
    own->a += given.a + numbers.a;
    own->b += given.b + JOIN(convert_, VECTOR)((int8)(numbers.c));
    own->c += given.c + small.a;
    own->d += given.d + numbers.b + (long)numbers.d + last.a;
    own->e[1].b += given.e[1].b + small.b;
    own->e[1].c += given.e[1].c + small.c;
#ifdef BROKEN
    own->missing = 0;
#endif
}
