/* What the do-nothing driver tells the benchmark, as a query on a queue. */
#ifndef BENCH_NULL_H
#define BENCH_NULL_H

#define NULL_COUNTS 0x7e57

struct null_counts {
    unsigned long launches, flushes;
};

#endif
