#pragma once
typedef struct { int value; } cell;
