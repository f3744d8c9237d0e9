// The corners of the preprocessor and of declarations. scripts/check-sources compares this file with
// Clang, and the command's tests compare it with corners.txt.

#define STR(x) #x
#define XSTR(x) STR(x)
#define CAT(a, b) a##b
#define XCAT(a, b) CAT(a, b)
#define CAT3(a, b, c) a##b##c
#define NOTHING
#define SAME(x) x
#define LATER(x) x NOTHING
#define COUNT(...) FIFTH(__VA_ARGS__, 4, 3, 2, 1, 0)
#define FIFTH(a, b, c, d, e, ...) e
#define AFTER_FIRST(first, ...) COUNT(first, ##__VA_ARGS__)
#define NAMED(rest...) COUNT(rest)
#define OPTIONAL(a, ...) (a __VA_OPT__(+ 10 * COUNT(__VA_ARGS__)))
#define OPEN_CALL SAME(
#define twice(x) x * again
#define again(x) twice(x)
enum { again = 5, self = 3, ping = 7 };
#define self (self + 1)
#define ping pong
#define pong ping
#define SIX() 6
#define LEN(...) sizeof(XSTR(NOTHING) #__VA_ARGS__)
#define EXPANDED_LEN(...) LEN(__VA_ARGS__)
#define AROUND(x) [ x ]
#define HASHES # ## #

typedef struct {
    char self_reference[self];
    char mutual[ping];
    char rescanned[twice(2)(9)];
    char deferred[SAME(LATER(SIX)())];
    char across[OPEN_CALL 11)];
    char CAT(pas, ted)[CAT(1, 2)];
    char CAT(, left)[CAT3(1, , 3)];
    char CAT(right, )[CAT3(, , 4)];
    char CAT(self, _not_expanded)[1 CAT(<, <) 3];
    char XCAT(line_, __LINE__)[__COUNTER__ + __COUNTER__ + 1];
    char variadic[COUNT(a, (b, c), d)];
    char comma_dropped[AFTER_FIRST(a)];
    char comma_kept[AFTER_FIRST(a, b)];
    char named[NAMED(a, b)];
    char without[OPTIONAL(1)];
    char empty[OPTIONAL(1, NOTHING)];
    char with[OPTIONAL(1, a, b)];
    char spaces[LEN(  a   +b/**/c
        d )];
    char escapes[LEN("a\n" '\'' "\\")];
    char vanished[EXPANDED_LEN(a NOTHING b SAME()c AROUND() AROUND(x)SAME( y ))];
    char hashes[EXPANDED_LEN(a HASHES b)];
    char directive_in_call[SAME(
#if 1
        2
#else
        3
#endif
    )];
    char spl\
iced??(2??), digraph<:3:>;
} macros;

#define IS_SET defined(SIX) && defined NOTHING
typedef struct {
#if 0xffffffffffffffffUL + 1 != 0 && !(-1 < 0u) && (1 << 100) > 0 && -7 / 2 == -3 && -7 % 2 == -1
    char wide;
#endif
#if (1 ? -1 : 0u) > 0 && (0 && 1 / 0 || 1) && (2 || 1 / 0) == 1 && (0 ? 1 / 0 : 1) && ~0 == -1
    char lazy;
#endif
#if 'a' == 97 && '\377' < 0 && '\x41' == 65 && 010 == 8 && 0b11 == 3 && true && !false && !UNSET
    char literals;
#endif
#if IS_SET && INT_MAX == 0x7fffffff && defined(M_PI_F) && __OPENCL_C_VERSION__ >= CL_VERSION_1_2
    char predefined;
#endif
#if 0
    don't /* read
#error this
#if 1 / 0
#else
#endif
#elif __has_include("corners.cl") && !__has_include("no such file.h")
    char second;
#elif 1 / 0
#endif
#pragma push_macro("SIX")
#undef SIX
#ifdef SIX
#elifndef SIX
    char removed;
#endif
#pragma pop_macro("SIX")
    char restored[SIX()];
#line 900
    char renumbered[__LINE__];
} conditions;

typedef enum { RED, GREEN = 5, BLUE, WRAPPED = 1 << 33 } colour;
enum negative { BELOW = -2, ABOVE };
typedef enum { LARGE = 0x100000000, LARGER } large;
typedef enum { HIGH = 0x80000000u } high;
typedef enum __attribute__((packed)) { SMALL = 200 } small;
typedef enum { SHORT = -200 } __attribute__((packed)) shorter;
constant int ROWS = 2 + 1, COLUMNS = ROWS * 2;
constant float weights[] = {1.f, 2.f, 3.f, };
constant int2 steps[] = {(int2)(0, 1), (int2)(1, 0)};
constant char greeting[] = "a\tb" "c";
struct inner { char a; float3 b; float c; };

typedef struct {
    colour c; enum negative n; large l; high h; small s; shorter t;
    char by_enum[BLUE + WRAPPED];
    short by_constant[ROWS][COLUMNS];
    char by_table[sizeof(weights) / sizeof weights[0] + sizeof(steps) + sizeof greeting];
    char by_member[sizeof(((struct inner*)0)->b) + __builtin_offsetof(struct inner, c)];
    char by_type[sizeof(int[3]) + __alignof__(long16) + vec_step(float3) + sizeof(LARGE) + sizeof(RED)];
    char by_cast[(uchar)257 + (int)2.9f + (-1 < 0u) + (-1L < 0u) + sizeof(1 ? 1 : 1L) + sizeof 0xffffffff];
    __typeof__(weights[0] * 2) same;
    size_t size; ptrdiff_t difference; bool flag; half tiny; long long huge;
    unsigned u; long unsigned int lu; signed char sc; short int si; unsigned char uc;
    global const int *pointer, *pointers[2], (*to_array)[4];
} expressions;

typedef int __attribute__((aligned(2))) loose;
typedef float __attribute__((ext_vector_type(3))) triple;
typedef float row[4];
struct __attribute__((packed)) before { char a; int b; struct inner c; };
struct behind { char a; int b; } __attribute__((packed));
__attribute__((packed)) struct ignored { char a; int b; };
typedef struct { char a; int b; } also_ignored __attribute__((packed));
typedef struct { char a; int b; } __attribute__((aligned(32))) grown;
typedef struct { char a; int b; } not_grown __attribute__((aligned(32)));
struct __attribute__((packed, aligned(4))) both { char a; int b; };
struct fields {
    char a; int b __attribute__((packed)); char c; int d __attribute__((aligned(2)));
    char e; loose f; char g __attribute__((__aligned__)); _Alignas(8) char h, i; not_grown j;
    triple k; row l[2];
};
struct __attribute__((packed)) lowered { char a; int b __attribute__((aligned(2))); not_grown c; };
#define TWO 2
#pragma pack(push, outer, TWO)
struct capped { char a; long b __attribute__((aligned(16))); };
#pragma pack(push, 1)
#pragma pack(3)
struct tight { char a; long b; } __attribute__((aligned(8)));
#pragma pack(pop, outer)
_Pragma("pack(4)") struct by_operator { char a; long b; };
#pragma pack()
typedef struct node node_t;
struct node { global node_t* next; union { int i; float3 f; }; struct { char x, y; } pair[2]; char rest[]; };
typedef union { char bytes[5]; int word; } either;
struct nothing {};
_Static_assert(sizeof(either) == 8, "a union is as large as its largest member");

typedef global const float* input;
typedef write_only image2d_t output;
#define BEGIN {
#define END }
#define KERNEL(T) kernel void CAT(fill_, T)(global T* all, const T value) BEGIN END
KERNEL(uchar) KERNEL(float4)
float helper(float (x), int y[2]) { typedef int colour; return '}' + sizeof("{"); }
kernel void only_declared(int a);
kernel void declared_first(int a);
void declared_first(int b) {}
void __kernel __attribute__((reqd_work_group_size(8, 1, 1))) none(void) {}
__kernel_exec(1, float4) void (bracketed)() {}
kernel void spaces(input restrict a, float const __global* const b, constant uint c[], local volatile int* d,
                   global row* e, global float f[][3], global void* g, unsigned h, const colour pipe) {}
kernel void images(image2d_t a, output b, __read_only image3d_t c, const sampler_t d) {}
kernel void structs(global macros* a, global conditions* b, global expressions* c, struct before d,
                    struct behind e, struct ignored f, also_ignored g, grown h, not_grown i, struct both j,
                    struct fields k, struct lowered l, struct capped m, struct tight n, struct by_operator o,
                    global struct node* p, either q, global struct nothing* r) {}
#ifndef ALL_DEFINED
kernel void undefined(global struct opaque* s) {}
#endif
