/* The linker sends the engine's allocations through the wrappers here. */
#include "tests/server/physics/lab.h"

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
    cairn_lab lab = lab_open_grounded();
    lab_forbid_sleep(&lab);
    lab_add_block(&lab, 3, 4);
    lab_add(&lab, lab_sphere(0.5f), {9, 2, 0}, .restitution = 1);
    const cairn_body_handle bob = lab_add(&lab, lab_capsule(0.1f, 1), {-9, 5, 2});
    lab_join(&lab, lab_joint_def(&lab, CAIRN_JOINT_BALL, bob, (cairn_body_handle){0},
                                 (cairn_position){-9, 5, 0}, (cairn_vec3){1, 0, 0}));
    const int at_start = count_allocations(0);
    lab_run(&lab, 3);
    const int once_warm = count_allocations(0);
    lab_run(&lab, 3);
    cr_assert_gt(once_warm, at_start);
    cr_assert_eq(count_allocations(0), once_warm);
    lab_close(&lab);
}
