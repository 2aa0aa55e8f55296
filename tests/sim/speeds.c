#include "speeds.h"

#include "common/clock.h"
#include "context.h"
#include "kernels/recipe.h"

/* Each is the most by which a figure strays, to either side. */
#define NOISE 0.0025
#define MEMORY_SPREAD 0.001
#define COMPUTE_SPREAD 0.025

#define THERMAL_SPEED 0.8
#define SECONDS_TO_FADE 1

enum draw { DRAW_MEMORY = 2, DRAW_COMPUTE, DRAW_NOISE };

static int product_loads;
static double loaded_since;

static double near_one(uint64_t draw, double spread)
{
    uint64_t seed = context_gpu() ? context_gpu()->seed : 0;
    double from_1_to_2 = word_to_double(random_word(ELEMENT_DOUBLE, seed, draw));
    return 1 + spread * (2 * from_1_to_2 - 3);
}

double noise(void)
{
    static uint64_t draw = DRAW_NOISE;
    return near_one(draw++, NOISE);
}

double memory_speed(void)
{
    return near_one(DRAW_MEMORY, MEMORY_SPREAD) * fault_number(FAULT_SLOW_MEMORY, 1) *
           fault_number(FAULT_STUCK_MEMORY_CLOCK, 1) / context_gpu()->parts;
}

double clock_speed(void)
{
    bool hot = is_multiplying() && clock_seconds() > loaded_since + SECONDS_TO_FADE;
    return (hot ? fault_number(FAULT_FADE, 1) : 1) *
           (fault_is_set(FAULT_THERMAL) ? THERMAL_SPEED : 1);
}

double compute_speed(void)
{
    return near_one(DRAW_COMPUTE, COMPUTE_SPREAD) * clock_speed() *
           fault_number(FAULT_SLOW_COMPUTE, 1) / context_gpu()->parts;
}

unsigned pcie_generation(void)
{
    return fault_is_set(FAULT_OLD_LINK) ? 3 : GPU_PCIE_GENERATION;
}

unsigned pcie_width(void)
{
    return fault_is_set(FAULT_NARROW_LINK) ? GPU_PCIE_WIDTH / 2 : GPU_PCIE_WIDTH;
}

double host_link_speed(void)
{
    return fault_number(FAULT_SLOW_LINK, 1) * pcie_width() / GPU_PCIE_WIDTH /
           (1 << (GPU_PCIE_GENERATION - pcie_generation()));
}

unsigned nvlinks_fitted(void)
{
    return (unsigned)fault_number(FAULT_NVLINKS, GPU_NVLINKS);
}

unsigned nvlinks_up(void)
{
    return nvlinks_fitted() - fault_is_set(FAULT_DEAD_NVLINK);
}

double peer_speed(void)
{
    return fault_number(FAULT_SLOW_PEER, 1) * nvlinks_up() / GPU_NVLINKS;
}

void products_begin(void)
{
    if (product_loads++ == 0)
        loaded_since = clock_seconds();
}

void products_end(void)
{
    product_loads--;
}

bool is_multiplying(void)
{
    return product_loads > 0;
}
