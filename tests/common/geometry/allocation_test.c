/* Each allocation in the making of a shape fails in turn. The linker sends them through here. */
#include "tests/common/geometry/reference.h"

#include <criterion/criterion.h>

/* NOLINTBEGIN: the linker chooses these names, and gives the functions no context. */
static long until_failure = -1;
static long live_blocks;

void *__real_realloc(void *memory, size_t size);
void *__real_calloc(size_t count, size_t size);
void __real_free(void *memory);
void *__wrap_realloc(void *memory, size_t size);
void *__wrap_malloc(size_t size);
void *__wrap_calloc(size_t count, size_t size);
void __wrap_free(void *memory);

void *__wrap_realloc(void *memory, size_t size)
{
    void *block = until_failure-- == 0 ? NULL : __real_realloc(memory, size);
    live_blocks += block && !memory;
    return block;
}

void *__wrap_malloc(size_t size)
{
    return __wrap_realloc(NULL, size);
}

void *__wrap_calloc(size_t count, size_t size)
{
    void *block = until_failure-- == 0 ? NULL : __real_calloc(count, size);
    live_blocks += block != NULL;
    return block;
}

void __wrap_free(void *memory)
{
    live_blocks -= memory != NULL;
    __real_free(memory);
}
/* NOLINTEND */

/* Releases the model. */
static void fail_each_allocation(cairn_shape *model)
{
    const cairn_shape_def def = cairn_shape_describe(model);
    const long before = live_blocks;
    long refusals = 0;
    for (long n = 0, failed = true; failed; n++) {
        cairn_error error = {0};
        until_failure = n;
        cairn_shape *shape = cairn_shape_create(&def, &error);
        failed = until_failure < 0;
        until_failure = -1;
        if (shape) { /* a failure to give memory back is harmless */
            cr_assert_eq(cairn_shape_measure(shape)->volume, cairn_shape_measure(model)->volume);
        } else {
            cr_assert_eq(error.code, CAIRN_ERROR_NO_MEMORY, "%ld: %s", n, error.message);
            refusals++;
        }
        cairn_shape_release(shape);
        cr_assert_eq(live_blocks, before, "allocation %ld leaks", n);
    }
    cr_assert_gt(refusals, 0);
    cairn_shape_release(model);
}

static float slope(float x, float z)
{
    return x * z;
}

Test(allocation, every_failure_is_reported_and_leaks_nothing)
{
    const long before = live_blocks;
    cairn_random random = {1};
    cairn_shape_child children[CONVEX_TYPES];
    for (cairn_shape_type type = 0; type < (cairn_shape_type)CONVEX_TYPES; type++) {
        children[type] = (cairn_shape_child){random_shape(&random, type),
                                             {random_direction(&random), CAIRN_QUAT_IDENTITY}};
    }
    fail_each_allocation(make_shape((cairn_shape_def){
        .type = CAIRN_SHAPE_COMPOUND, .children = children, .child_count = CONVEX_TYPES}));
    for (uint32_t i = 0; i < CONVEX_TYPES; i++) {
        fail_each_allocation(children[i].shape);
    }
    fail_each_allocation(make_box_hull((cairn_vec3){1, 2, 3}));
    fail_each_allocation(make_terrain(12, 1, slope));
    cr_assert_eq(live_blocks, before, "a refused compound kept a reference to a child");
}
