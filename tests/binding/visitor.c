/* Visits OpenCL by its symbols. Built into a program, and as a plug-in. */
#define CL(name) name
#include "visit.h"
