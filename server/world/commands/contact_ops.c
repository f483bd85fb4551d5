/* The query of what a body touches. */
#include "server/world/commands/command.h"

#include "server/world/state.h"

typedef struct contacts_args {
    cairn_reference body;
    cairn_id id; /* noted by the check */
} contacts_args;

typedef CAIRN_ARRAY(cairn_body_contact) contact_list;

static bool read_contacts(void *arguments, cairn_fields in, const cairn_parse_context *context)
{
    (void)context;
    return cairn_read_reference(in, "body", &((contacts_args *)arguments)->body);
}

/* A unit of work for each neighbour. A body that the batch itself makes has none. */
static bool check_contacts(void *arguments, cairn_call *call)
{
    contacts_args *args = arguments;
    const cairn_simulation *sim = call->world->sim;
    const cairn_transaction_body *body =
        cairn_transaction_find_body(&call->txn, "body", args->body, call->error);
    if (!body) {
        return false;
    }
    args->id = body->record.def.properties.tag;
    const cairn_simulation_body *live = cairn_simulation_body_by_id(sim, args->id);
    return !live ||
           cairn_call_charge(
               call, cairn_body_count_links(sim->physics, cairn_simulation_handle(sim, live)),
               "body");
}

static void collect(void *list, const cairn_body_contact *contact)
{
    cairn_array_push((contact_list *)list, *contact);
}

static int compare_others(const void *left, const void *right)
{
    const cairn_id a = ((const cairn_body_contact *)left)->other;
    const cairn_id b = ((const cairn_body_contact *)right)->other;
    return (a > b) - (a < b);
}

static void write_contact(cairn_buffer *out, const cairn_simulation *sim,
                          const cairn_body_contact *contact)
{
    cairn_name storage;
    cairn_map_builder map = cairn_map_open(out);
    cairn_write_uint(cairn_map_key(&map, "body"), contact->other);
    cairn_map_put_name(&map, "name", cairn_simulation_name_of(sim, contact->other, &storage));
    cairn_write_position(cairn_map_key(&map, "point"), contact->point);
    cairn_write_vec3(cairn_map_key(&map, "normal"), contact->normal);
    cairn_write_float(cairn_map_key(&map, "force"), contact->force);
    cairn_map_close(&map);
}

static void perform_contacts(void *arguments, cairn_call *call)
{
    const cairn_simulation *sim = call->world->sim;
    const cairn_id id = ((const contacts_args *)arguments)->id;
    const uint64_t limit = call->world->config.limits.query_results;
    contact_list found = {0};
    cairn_body_visit_contacts(sim->physics, cairn_simulation_handle_of(sim, id), collect, &found);
    for (uint32_t i = found.count; i-- > 0;) {
        if (!cairn_sight_shows(call->sight, sim, found.items[i].other)) {
            cairn_array_swap_remove(&found, i);
        }
    }
    if (found.count > 1) {
        qsort(found.items, found.count, sizeof *found.items, compare_others);
    }
    const uint32_t count = found.count < limit ? found.count : (uint32_t)limit;
    cairn_map_builder map = cairn_map_open(call->result);
    cairn_write_array(cairn_map_key(&map, "contacts"), count);
    for (uint32_t i = 0; i < count; i++) {
        write_contact(call->result, sim, &found.items[i]);
    }
    cairn_write_bool(cairn_map_key(&map, "more"), count < found.count);
    cairn_map_close(&map);
    cairn_array_free(&found);
}

const cairn_op CAIRN_CONTACT_OPS[] = {
    {"contacts", "body", .view_only = true, .size = sizeof(contacts_args), .read = read_contacts,
     .check = check_contacts, .perform = perform_contacts},
    {0},
};
