#include "once.h"
void scale(global cell* cells, int factor) {
    cells[get_global_id(0)].value *= factor;
} // This file has no last line break.