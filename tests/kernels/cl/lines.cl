/* Its lines are named by number in tests/kernels/lines.rs.
 */
#include "include/lines.h"
#warning the fourth line

kernel void overrun(global int* x) {
    x[100] = 1; /* past the end */
    write_far(x);
}

kernel void race(global int* x) {
    x[0] = get_global_id(0);
}
