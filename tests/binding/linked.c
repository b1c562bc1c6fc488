/* Reaches OpenCL by its symbols. Built as a program and as a plug-in. */
#define CL(name) name
#include "forget.h"

int main(void)
{
    forget();
}
