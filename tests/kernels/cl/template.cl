#include "parts/once.h"
#include "lens.h"
#ifndef REAL
#define REAL float
#endif

kernel void warp(global cell* cells, REAL strength) {
    int result = distort(cells, get_global_id(0)) * strength;
#include <finish.h>
    cells[get_global_id(0)] = (cell){result};
}

kernel void clear(global cell* cells) {
    cells[get_global_id(0)] = (cell){0};
}
