/* Programs for KERNEL_DIR to save. */
#include "support/stage.h"

static cl_program build(const char *source, const char *options)
{
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    CL(clBuildProgram(program, 0, NULL, options, NULL, NULL));
    return program;
}

/* The argument is the name by which one includes a header. */
SCENARIO(builds)
{
    build("kernel void twice() {}", "-D A=1");
    build("kernel void twice() {}", "-D A=1");
    cl_program built = build("kernel void twice() {}", "-D A=2");

    size_t size;
    CL(clGetProgramInfo(built, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL));
    const unsigned char *binary = calloc(size + 1, 1);
    CL(clGetProgramInfo(built, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL));
    CL(clBuildProgram(clCreateProgramWithBinary(context, 1, &device, &size, &binary, NULL, NULL), 0,
                      NULL, NULL, NULL, NULL));
    size++; /* which makes it some other process's */
    CL(clBuildProgram(clCreateProgramWithBinary(context, 1, &device, &size, &binary, NULL, NULL), 0,
                      NULL, NULL, NULL, NULL));
    free((void *)binary);

    const char *texts[] = {"#include \"sub/wait.h\"\nkernel void k() { WAIT; }\n",
                           "#define WAIT if (get_local_id(0)) barrier(CLK_LOCAL_MEM_FENCE)\n"};
    cl_program header = clCreateProgramWithSource(context, 1, &texts[1], NULL, NULL);
    clCompileProgram(clCreateProgramWithSource(context, 1, texts, NULL, NULL), 0, NULL, NULL, 1,
                     &header, (const char **)arguments, NULL, NULL);
    fetch_now(a, NULL);
}
