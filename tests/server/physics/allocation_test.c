/* The linker sends the engine's allocations through the wrappers here. */
#include "tests/server/physics/fixture.h"

/* Gives the count of allocations so far. */
static int count_allocations(int more)
{
    static int count;
    return count += more;
}

/* NOLINTBEGIN(bugprone-reserved-identifier): these names are the linker's */
void *__real_calloc(size_t count, size_t size);
void *__wrap_calloc(size_t count, size_t size);
void *__real_realloc(void *memory, size_t size);
void *__wrap_realloc(void *memory, size_t size);
void *__real_malloc(size_t size);
void *__wrap_malloc(size_t size);
void *__real_aligned_alloc(size_t alignment, size_t size);
void *__wrap_aligned_alloc(size_t alignment, size_t size);

void *__wrap_calloc(size_t count, size_t size)
{
    count_allocations(1);
    return __real_calloc(count, size);
}

void *__wrap_realloc(void *memory, size_t size)
{
    count_allocations(1);
    return __real_realloc(memory, size);
}

void *__wrap_malloc(size_t size)
{
    count_allocations(1);
    return __real_malloc(size);
}

void *__wrap_aligned_alloc(size_t alignment, size_t size)
{
    count_allocations(1);
    return __real_aligned_alloc(alignment, size);
}
/* NOLINTEND(bugprone-reserved-identifier) */

Test(allocation, a_steady_step_makes_none)
{
    physics_fixture fixture = fixture_open_grounded();
    fixture_forbid_sleep(&fixture);
    fixture_add_block(&fixture, 3, 4);
    fixture_add(&fixture, fixture_sphere(0.5f), {9, 2, 0}, .restitution = 1);
    const cairn_body_handle bob = fixture_add(&fixture, fixture_capsule(0.1f, 1), {-9, 5, 2});
    fixture_join(&fixture,
                 fixture_joint_def(&fixture, CAIRN_JOINT_BALL, bob, (cairn_body_handle){0},
                                   (cairn_position){-9, 5, 0}, (cairn_vec3){1, 0, 0}));
    const int at_start = count_allocations(0);
    fixture_run(&fixture, 3);
    const int once_warm = count_allocations(0);
    /* Not through the fixture, whose validation allocates. */
    for (int step = 0; step < 180; step++) {
        cairn_physics_step(fixture.physics, fixture.dt);
    }
    cr_assert_gt(once_warm, at_start);
    cr_assert_eq(count_allocations(0), once_warm);
    fixture_close(&fixture);
}
