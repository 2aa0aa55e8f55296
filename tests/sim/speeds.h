/* How fast each part of the GPU runs, as a share of a healthy H200's rate. */
#ifndef GPUPERF_SIM_SPEEDS_H
#define GPUPERF_SIM_SPEEDS_H

#include <stddef.h>

double memory_speed(void);
double compute_speed(void);
double host_link_speed(void);
double peer_speed(void);

/* The clock of the multiprocessors, against a healthy one under the same load. */
double clock_speed(void);

unsigned pcie_generation(void);
unsigned pcie_width(void);
unsigned nvlinks_fitted(void);
unsigned nvlinks_up(void);

/* The GPU is under a sustained load of matrix products from the first call to the second. */
void products_begin(void);
void products_end(void);
bool is_multiplying(void);

/* Near 1. The same GPU draws the same series in every run. */
double noise(void);

static inline double seconds_to_move(size_t bytes, double gigabytes_per_second)
{
    return 1e-9 * (double)bytes / gigabytes_per_second;
}

#endif
