// Each macro here changes one thing about the declarations.
#ifndef SCALAR
#define SCALAR float
#endif
#ifndef FIELD
#define FIELD float4
#endif
#ifndef LENGTH
#define LENGTH 2
#endif
#ifndef SECOND
#define SECOND 1
#endif
#ifndef TARGET
#define TARGET int
#endif
#ifndef POINTEE
#define POINTEE target
#endif
#ifndef SPACE
#define SPACE global
#endif
#ifndef ACCESS
#define ACCESS read_only
#endif

typedef enum { ONE, TWO = SECOND } mode;
#ifdef ALIGN
typedef struct __attribute__((packed, aligned(ALIGN))) { SCALAR x; } inner;
#else
typedef struct { SCALAR x; } inner;
#endif
typedef struct {
    FIELD vector;
#ifdef SWAP_FIELDS
    int b, a;
#else
    int a, b;
#endif
    struct { short cells[LENGTH]; } unnamed;
    inner nested;
    char last;
#ifdef HIDE_IN_PADDING
    char hidden;
#endif
} record;

typedef struct { TARGET y; } target;
typedef struct { global const POINTEE* to[2]; global struct { int z; }* nameless; } links;
kernel void third(global links* l) {}

kernel void first(SPACE record* r, mode m, ACCESS image2d_t image
#ifdef ONE_MORE
    , int more
#endif
) {}

#if defined SWAP_PARAMETERS
kernel void second(global float* to, global float* from, float a) {}
#elif defined PLAIN
void second(global float* from, global float* to, float a) {}
#elif defined OVERLOADED
kernel __attribute__((overloadable)) void second(global int* from, global int* to, int a) {}
#elif defined INTEGER
kernel void second(global float* from, global float* to, int a) {}
#elif !defined LEFT_OUT
kernel void second(global float* from, global float* to, float a) {}
#endif
