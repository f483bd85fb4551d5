#include "client/ctl/frames.h"

#include <criterion/criterion.h>

static const cairn_client_definition UNNAMED = {0};
static const cairn_client_definition FORMULA = {.name = "=1+1,\"x\"\n"};
static const cairn_client_definition BALL = {.name = "ball"};

static const cairn_client_body BODIES[] = {
    {9, {1, 2.5, -3}, {0, 0, 0, 1}, &FORMULA, .asleep = true},
    {2, {0, 0, 0}, {0, 0.6f, 0, 0.8f}, &UNNAMED, .changed = true},
    {5, {0, 0, 0}, {0, 0, 0, 1}, &BALL, .changed = true},
};

static const cairn_client_frame FRAME = {
    .epoch = 7, .tick = 30, .time = 0.5, .bodies = BODIES, .body_count = 3};

static void assert_selects(cairn_ctl_selection selection, uint32_t count, const uint64_t *ids)
{
    cairn_ctl_select(&selection, &FRAME);
    cr_assert_eq(selection.bodies.count, count);
    for (uint32_t i = 0; i < count; i++) {
        cr_assert_eq(selection.bodies.items[i]->id, ids[i]);
    }
    cairn_ctl_selection_free(&selection);
}

Test(frames, bodies_are_chosen_in_order_of_creation)
{
    assert_selects((cairn_ctl_selection){0}, 3, (uint64_t[]){2, 5, 9});
    assert_selects((cairn_ctl_selection){.changed_only = true}, 2, (uint64_t[]){2, 5});
    assert_selects((cairn_ctl_selection){.body = "ball"}, 1, (uint64_t[]){5});
    assert_selects((cairn_ctl_selection){.body = "9"}, 1, (uint64_t[]){9});
    assert_selects((cairn_ctl_selection){.body = "nobody"}, 0, NULL);
}

Test(frames, json_escapes_a_name_and_leaves_out_none)
{
    cairn_buffer out = {0};
    cairn_ctl_write_body_keys(&out, &BODIES[0]);
    cairn_buffer_printf(&out, " | ");
    cairn_ctl_write_body_keys(&out, &BODIES[1]);
    cairn_buffer_printf(&out, ".");
    cr_assert_str_eq((const char *)out.data,
                     "\"id\": 9, \"name\": \"=1+1,\\\"x\\\"\\n\", \"position\": [1, 2.5, -3], "
                     "\"rotation\": [0, 0, 0, 1], \"asleep\": true | "
                     "\"id\": 2, \"position\": [0, 0, 0], \"rotation\": [0, 0.6, 0, 0.8], "
                     "\"asleep\": false.");
    cairn_buffer_free(&out);
}

Test(frames, csv_disarms_a_formula_but_not_a_negative_number)
{
    cairn_ctl_selection selection = {.body = "9"};
    cairn_ctl_select(&selection, &FRAME);
    cairn_buffer out = {0};
    cairn_ctl_write_csv(&out, &FRAME, &selection);
    cairn_buffer_printf(&out, ".");
    cr_assert_str_eq((const char *)out.data,
                     "7,30,0.5,9,\"'=1+1,\"\"x\"\"\n\",1,2.5,-3,0,0,0,1,true\n.");
    cairn_buffer_free(&out);
    cairn_ctl_selection_free(&selection);
}
