/* Sorts a group's joints into stages by greedy graph colouring, and into batches by layout. A
 * joint's colour depends only on its own island, and its result not at all on its batch. */
#include "server/physics/solver/joints/kernel.h"

enum {
    COLOURS = 31,     /* a joint that finds none free gets a stage to itself */
    OPEN_BATCHES = 16 /* layouts that a stage fills at once */
};

static const cairn_constraint_ref padding = {CAIRN_SOLVER_GROUND, CAIRN_SOLVER_GROUND,
                                             CAIRN_NO_INDEX};

static bool share_a_bound(cairn_joint_layout layout, int kind, int coordinate)
{
    return kind == CAIRN_DRIVE_FRICTION ||
           (kind == CAIRN_DRIVE_MOTOR && layout.type == CAIRN_JOINT_BALL) ||
           (kind == CAIRN_DRIVE_SPRING && layout.type == CAIRN_JOINT_GRAB &&
            coordinate < CAIRN_AXIS_ROTATION_X);
}

static void add_rows(cairn_joint_structure *self, unsigned coordinates)
{
    for (; coordinates != 0; coordinates &= coordinates - 1) {
        self->coordinates[self->rows++] = (uint8_t)__builtin_ctz(coordinates);
    }
}

static void add_drives(cairn_joint_structure *self, int kind)
{
    const unsigned set = self->layout.drives[kind];
    for (uint8_t row = self->locked_rows; row < self->rows; row++) {
        const int coordinate = self->coordinates[row];
        if (!cairn_has_coordinate(set, coordinate)) {
            continue;
        }
        const unsigned part =
            set & (coordinate < CAIRN_AXIS_ROTATION_X ? CAIRN_TRANSLATIONS : CAIRN_ROTATIONS);
        const bool leads =
            share_a_bound(self->layout, kind, coordinate) && __builtin_ctz(part) == coordinate;
        self->drives[self->drive_count++] = (cairn_drive_entry){
            row, (uint8_t)kind, (uint8_t)(leads ? __builtin_popcount(part) : 1)};
    }
}

static bool is_same_layout(cairn_joint_layout a, cairn_joint_layout b)
{
    return memcmp(&a, &b, sizeof a) == 0;
}

static uint32_t find_structure(cairn_solver_joints *joints, cairn_joint_layout layout)
{
    const uint32_t count = joints->structures.count;
    for (uint32_t i = count; i-- > 0 && count - i <= OPEN_BATCHES;) {
        if (is_same_layout(joints->structures.items[i].layout, layout)) {
            return i;
        }
    }
    cairn_joint_structure structure = {layout};
    unsigned driven = 0;
    for (int kind = 0; kind < CAIRN_DRIVE_KINDS; kind++) {
        driven |= layout.drives[kind];
    }
    add_rows(&structure, layout.locked);
    structure.locked_rows = structure.rows;
    add_rows(&structure, driven);
    for (int kind = 0; kind < CAIRN_DRIVE_KINDS; kind++) {
        add_drives(&structure, kind);
    }
    cairn_array_push(&joints->structures, structure);
    return count;
}

static uint32_t solver_body_of(cairn_solver_context *context, uint32_t slot)
{
    return slot == CAIRN_NO_INDEX ? CAIRN_SOLVER_GROUND
                                  : cairn_solver_body_index(context, slot, CAIRN_NO_INDEX);
}

/* `firsts` gets the count of each colour, one place on. */
static void choose_colours(cairn_solver_context *context, uint32_t firsts[COLOURS + 2])
{
    cairn_solver_joints *joints = context->joints;
    const cairn_index_span span = context->group->joints;
    cairn_array_resize(&joints->listed, span.count);
    for (uint32_t i = 0; i < span.count; i++) {
        const uint32_t slot = context->plan->joints.items[span.first + i];
        const cairn_joint *joint = &context->physics->joints.all.items[slot];
        const uint32_t a = solver_body_of(context, joint->bodies[0]);
        const uint32_t b = solver_body_of(context, joint->bodies[1]);
        cairn_contact_totals *totals = context->contact_totals.items;
        const uint32_t colour = (uint32_t)__builtin_ctz(
            ~(totals[a].joint_colours | totals[b].joint_colours) | 1U << COLOURS);
        totals[a].joint_colours |= 1U << colour;
        totals[b].joint_colours |= 1U << colour;
        totals[CAIRN_SOLVER_GROUND].joint_colours = 0;
        joints->listed.items[i] = (cairn_listed_joint){{a, b, slot}, colour, CAIRN_NO_INDEX};
        joints->any_breakable |= joint->breakable;
        firsts[colour + 1]++;
    }
}

/* A batch that still has free lanes, or had. */
typedef struct open_batch {
    cairn_joint_layout layout;
    uint32_t next, end; /* places */
} open_batch;

static open_batch add_batch(cairn_solver_joints *joints, cairn_joint_layout layout)
{
    const uint32_t first = joints->refs.count;
    const uint32_t end = first + joints->kernel->width;
    const uint32_t structure = find_structure(joints, layout);
    cairn_array_push(&joints->infos, (cairn_joint_batch_info){.structure = structure});
    cairn_array_resize(&joints->refs, end);
    for (uint32_t place = first; place < end; place++) {
        joints->refs.items[place] = padding;
    }
    return (open_batch){layout, first, end};
}

static void add_stage(cairn_solver_context *context, const uint32_t members[], uint32_t count)
{
    cairn_solver_joints *joints = context->joints;
    const uint32_t first_batch = joints->infos.count;
    open_batch open[OPEN_BATCHES];
    uint32_t open_count = 0;
    for (uint32_t i = 0; i < count; i++) {
        cairn_listed_joint *listed = &joints->listed.items[members[i]];
        const cairn_joint *joint = &context->physics->joints.all.items[listed->ref.index];
        if (joint->broken) {
            continue;
        }
        uint32_t k = 0;
        while (k < open_count && !is_same_layout(open[k].layout, joint->layout)) {
            k++;
        }
        if (k == open_count || open[k].next == open[k].end) {
            open_count += k == open_count && k < OPEN_BATCHES;
            k = k < OPEN_BATCHES ? k : i % OPEN_BATCHES;
            open[k] = add_batch(joints, joint->layout);
        }
        listed->place = open[k].next++;
        joints->refs.items[listed->place] = listed->ref;
    }
    if (joints->infos.count > first_batch) {
        cairn_array_push(&joints->stages,
                         (cairn_index_span){first_batch, joints->infos.count - first_batch});
    }
}

static void allocate_batches(cairn_solver_joints *joints)
{
    size_t size = 0;
    for (uint32_t i = 0; i < joints->infos.count; i++) {
        cairn_joint_batch_info *info = &joints->infos.items[i];
        info->offset = size;
        size += joints->kernel->batch_size(&joints->structures.items[info->structure]);
    }
    joints->batches = cairn_scratch_take(&joints->batch_memory, size, 1);
}

void cairn_joints_make_batches(cairn_solver_context *context)
{
    cairn_solver_joints *joints = context->joints;
    uint32_t firsts[COLOURS + 2] = {0};
    joints->refs.count = joints->infos.count = joints->structures.count = joints->stages.count = 0;
    joints->any_breakable = false;
    joints->any_request = false;
    choose_colours(context, firsts);
    if (joints->listed.count == 0) {
        return;
    }
    for (uint32_t colour = 0; colour <= COLOURS; colour++) {
        firsts[colour + 1] += firsts[colour];
    }
    cairn_array_resize(&joints->by_colour, joints->listed.count);
    for (uint32_t i = 0; i < joints->listed.count; i++) {
        joints->by_colour.items[firsts[joints->listed.items[i].colour]++] = i;
    }
    /* Each of `firsts` has become its colour's end. */
    uint32_t begin = 0;
    for (uint32_t colour = 0; colour < COLOURS; begin = firsts[colour++]) {
        add_stage(context, joints->by_colour.items + begin, firsts[colour] - begin);
    }
    for (; begin < joints->listed.count; begin++) {
        add_stage(context, joints->by_colour.items + begin, 1);
    }
    allocate_batches(joints);
}

void cairn_solver_joints_free(cairn_solver_joints *joints)
{
    cairn_array_free(&joints->listed);
    cairn_array_free(&joints->by_colour);
    cairn_array_free(&joints->refs);
    cairn_array_free(&joints->infos);
    cairn_array_free(&joints->structures);
    cairn_array_free(&joints->stages);
    free(joints->batch_memory.memory);
}
