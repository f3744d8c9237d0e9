#ifndef REAL_H
#define REAL_H
#ifdef WIDER
#include "wider.h"
#else
typedef REAL real;
#endif
#endif
