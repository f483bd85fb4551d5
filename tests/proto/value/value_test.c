#include "proto/value/value.h"

#include "proto/value/document.h"
#include "proto/value/writer.h"

#include <criterion/criterion.h>

/* An array of what was written, to look into. */
typedef struct sample {
    cairn_buffer out;
    cairn_document document;
} sample;

static sample begin_sample(uint32_t count)
{
    sample begun = {0};
    cairn_write_array(&begun.out, count);
    return begun;
}

static const msgpack_object *item(sample *of, uint32_t index)
{
    cairn_error error;
    cr_assert(of->document.values ||
              cairn_document_parse(cairn_buffer_bytes(&of->out), CAIRN_DOCUMENT_ANY_SIZE,
                                   &of->document, &error));
    return cairn_value_at(&of->document.root, index);
}

static void free_sample(sample *done)
{
    cairn_document_free(&done->document);
    cairn_buffer_free(&done->out);
}

Test(value, a_real_may_be_of_any_numeric_type_but_must_be_finite)
{
    sample s = begin_sample(6);
    cairn_write_int(&s.out, -3);
    cairn_write_float(&s.out, 0.5f);
    cairn_write_real(&s.out, 0.1);
    cairn_write_real(&s.out, NAN);
    cairn_write_float(&s.out, INFINITY);
    cairn_write_bool(&s.out, true);
    double real = 0;
    cr_assert(cairn_value_to_real(item(&s, 0), &real) && real == -3);
    cr_assert(cairn_value_to_real(item(&s, 1), &real) && real == 0.5);
    cr_assert(cairn_value_to_real(item(&s, 2), &real) && real == 0.1);
    for (uint32_t i = 3; i <= 6; i++) {
        cr_assert(!cairn_value_to_real(item(&s, i), &real) && real == 0.1, "item %u", i);
    }
    cr_assert(cairn_value_to_number(item(&s, 3), &real) && isnan(real));
    free_sample(&s);
}

Test(value, integers_never_wrap_or_round)
{
    sample s = begin_sample(5);
    cairn_write_uint(&s.out, UINT64_MAX);
    cairn_write_int(&s.out, INT64_MIN);
    cairn_write_real(&s.out, 2.5);
    cairn_write_real(&s.out, -2);
    cairn_write_real(&s.out, 0x1p63);
    uint64_t natural = 0;
    cr_assert(cairn_value_to_uint(item(&s, 0), &natural) && natural == UINT64_MAX);
    cr_assert_not(cairn_value_to_uint(item(&s, 1), &natural));
    cr_assert_not(cairn_value_to_uint(item(&s, 2), &natural));
    cr_assert_not(cairn_value_to_uint(item(&s, 3), &natural));
    cr_assert(cairn_value_to_uint(item(&s, 4), &natural) && natural == (uint64_t)1 << 63);
    free_sample(&s);
}

Test(value, a_vector_has_its_length_and_fits_its_type)
{
    sample s = begin_sample(3);
    cairn_write_position(&s.out, (cairn_position){1e300, 0.1, 0});
    cairn_write_quat(&s.out, (cairn_quat){1, 2, 3, 4});
    cairn_write_vec3(&s.out, (cairn_vec3){5, 6, 7});
    cairn_position position;
    cairn_quat rotation;
    cairn_vec3 vector;
    cr_assert(cairn_value_to_position(item(&s, 0), &position) && position.y == 0.1);
    cr_assert(cairn_value_to_quat(item(&s, 1), &rotation) && rotation.x == 1 && rotation.w == 4);
    cr_assert(cairn_value_to_vec3(item(&s, 2), &vector) && vector.z == 7);
    cr_assert_not(cairn_value_to_vec3(item(&s, 0), &vector));
    cr_assert_not(cairn_value_to_vec3(item(&s, 1), &vector));
    cr_assert_not(cairn_value_to_quat(item(&s, 2), &rotation));
    cr_assert_eq(vector.x, 5);
    free_sample(&s);
}

Test(value, a_key_matches_only_whole_and_the_first_wins)
{
    sample s = begin_sample(1);
    cairn_write_map(&s.out, 4);
    const cairn_text keys[] = {{"id\0x", 4}, {"i", 1}, {"id", 2}, {"id", 2}};
    for (uint32_t i = 0; i < 4; i++) {
        cairn_write_text(&s.out, keys[i]);
        cairn_write_uint(&s.out, i);
    }
    cr_assert_eq(cairn_value_find(item(&s, 0), "id")->via.u64, 2);
    cr_assert_null(cairn_value_find(item(&s, 0), "ids"));
    cr_assert_null(cairn_value_at(item(&s, 0), 0));
    cr_assert_null(cairn_value_find(&s.document.root, "id"));
    cr_assert_str_eq(cairn_value_kind(item(&s, 0)), "a map");
    cr_assert_str_eq(cairn_value_kind(cairn_value_find(NULL, "id")), "nothing");
    free_sample(&s);
}

Test(value, a_real_is_written_narrow_only_if_that_loses_nothing)
{
    cairn_buffer out = {0};
    cairn_write_real(&out, 0.25);
    cr_assert_eq(out.size, 5);
    cairn_write_real(&out, 0.1);
    cairn_write_real(&out, 0x1p200);
    cr_assert_eq(out.size, 5 + 9 + 9);
    cairn_buffer_free(&out);
}

Test(value, text_is_cut_between_characters)
{
    cr_assert(cairn_text_equals(cairn_text_truncate(cairn_text_of("n°1"), 2), "n"));
    cr_assert(cairn_text_equals(cairn_text_truncate(cairn_text_of("n°1"), 3), "n°"));
    cr_assert(cairn_text_equals(cairn_text_of(NULL), ""));
}
