#ifdef NEVER
#include "include/wider.h"
#endif
#define HEADER "include/broken.h"
#include HEADER
#define TWO_LINES \
    2
kernel void broken(global int* out) {
    *out = IN_SOURCE + helper();
}
