#include "sub/wait.h"
kernel void k() { WAIT; }
