#pragma once
#warning the second line

void write_far(global int* x) {
    x[200] = 2;
}
int on_the_same_line_as_the_overrun(void);
