/* From the leaves in, each joint is solved and then folded into its parent, which becomes harder to
 * move by what hangs from it. From the roots out, each is corrected for what acts on its parent.
 * Inertias can differ a millionfold, so this works in double precision. */
#include "server/physics/solver/joints/forest.h"

#include "server/physics/solver/joints/joint.h"

enum {
    AXES = 6,      /* of a body: three along, then three about */
    MAX_ROWS = 6,  /* that are solved here for one joint */
    MAX_TRIES = 4, /* each frees one motor or limit, and the last frees them all */
};

/* A row that keeps less than this share of its inverse mass merely repeats others. */
#define MIN_INDEPENDENCE 1e-12

typedef struct spatial {
    double at[AXES];
} spatial;

typedef struct cairn_forest_node {
    spatial inverse_mass[AXES]; /* its inverse mass, with the branches folded in so far */
    spatial change;             /* of its velocity, by those branches */
    spatial impulse;
    uint32_t tree;     /* while planting: a node of the same tree, or itself */
    uint32_t degree;   /* its joints that are not yet branches */
    uint32_t unjoined; /* the exclusive-or of their indices, which names the last one */
} node;

/* A row, made independent of its joint's earlier ones. Each pair is the child's, then the parent's.
 */
typedef struct reduced_row {
    spatial wrench[2], response[2];
    spatial mix; /* of the joint's own rows */
    double mass, impulse;
} reduced_row;

/* A motor or a limit that is holding the joint to a speed. */
typedef struct active_drive {
    float *impulse; /* NULL if there is none */
    float sign;     /* of that impulse along the row */
    float speed;
    float least, most;
} active_drive;

typedef struct cairn_forest_branch {
    cairn_solver_joint *joint;
    uint32_t bodies[2]; /* the child, then the parent */
    active_drive active_drive;
    reduced_row reduced_rows[MAX_ROWS];
    uint32_t count;
    spatial change; /* of the impulse of each of the joint's own rows */
} branch;

static double dot(const spatial *a, const spatial *b)
{
    double sum = 0;
    for (int i = 0; i < AXES; i++) {
        sum += a->at[i] * b->at[i];
    }
    return sum;
}

static void add_scaled(spatial *restrict sum, const spatial *restrict term, double scale)
{
    for (int i = 0; i < AXES; i++) {
        sum->at[i] += term->at[i] * scale;
    }
}

static spatial response_of(const node *body, const spatial *impulse)
{
    spatial response = {0};
    for (int i = 0; i < AXES; i++) {
        add_scaled(&response, &body->inverse_mass[i], impulse->at[i]);
    }
    return response;
}

/* All that cannot be pushed counts as the ground, so that a tree has one root at most. */
static uint32_t node_of(const cairn_solver_context *context, uint32_t body)
{
    return body <= context->group->bodies.count ? body : CAIRN_SOLVER_GROUND;
}

static uint32_t find_tree(node *nodes, uint32_t index)
{
    while (nodes[index].tree != index) {
        nodes[index].tree = nodes[nodes[index].tree].tree;
        index = nodes[index].tree;
    }
    return index;
}

static bool can_be_rigid(const cairn_solver_joint *self)
{
    const cairn_joint_def *def = &self->joint->def;
    return self->locked_softness.leak == 0 &&
           (def->type != CAIRN_JOINT_DISTANCE || def->spring.frequency == 0);
}

static void choose_joints(cairn_solver_context *context)
{
    node *nodes = context->nodes.items;
    for (uint32_t i = 0; i < context->joints.count; i++) {
        const uint32_t a = node_of(context, context->joints.items[i].a.body);
        const uint32_t b = node_of(context, context->joints.items[i].b.body);
        if (can_be_rigid(&context->joints.items[i]) && find_tree(nodes, a) != find_tree(nodes, b)) {
            nodes[find_tree(nodes, a)].tree = find_tree(nodes, b);
            nodes[a].degree++;
            nodes[b].degree++;
            nodes[a].unjoined ^= i;
            nodes[b].unjoined ^= i;
        }
    }
}

void cairn_forest_build(cairn_solver_context *context)
{
    context->branches.count = 0;
    if (context->joints.count < 2) {
        return;
    }
    cairn_array_resize(&context->nodes, context->group->bodies.count + 1);
    node *nodes = context->nodes.items;
    for (uint32_t i = 0; i < context->nodes.count; i++) {
        nodes[i] = (node){.tree = i};
    }
    choose_joints(context);
    for (uint32_t first = 1; first < context->nodes.count; first++) {
        for (uint32_t leaf = first; leaf != CAIRN_SOLVER_GROUND && nodes[leaf].degree == 1;) {
            cairn_solver_joint *joint = &context->joints.items[nodes[leaf].unjoined];
            const uint32_t parent = node_of(context, joint->a.body ^ joint->b.body ^ leaf);
            cairn_array_push(&context->branches, (branch){joint, {leaf, parent}});
            nodes[parent].unjoined ^= nodes[leaf].unjoined;
            nodes[parent].degree--;
            nodes[leaf].degree--;
            leaf = parent;
        }
    }
}

static void load_node_mass(const cairn_solver_context *context, uint32_t index)
{
    const cairn_solver_mass *mass = &context->masses[index];
    spatial *rows = context->nodes.items[index].inverse_mass;
    rows[0] = (spatial){{mass->linear[0]}};
    rows[1] = (spatial){{0, mass->linear[1]}};
    rows[2] = (spatial){{0, 0, mass->linear[2]}};
    rows[3] = (spatial){{0, 0, 0, mass->diagonal[0], mass->products[0], mass->products[1]}};
    rows[4] = (spatial){{0, 0, 0, mass->products[0], mass->diagonal[1], mass->products[2]}};
    rows[5] = (spatial){{0, 0, 0, mass->products[1], mass->products[2], mass->diagonal[2]}};
}

static active_drive find_active_drive(cairn_solver_joint *self, float h)
{
    cairn_joint_loads *impulses = &self->impulses;
    const cairn_joint_motor motor = self->joint->def.motor;
    const float most = motor.max_force * h;
    if (!self->rows.driven) {
        return (active_drive){0};
    }
    if (impulses->low > 0) {
        return (active_drive){&impulses->low, 1, -speed_to_low(self, h), 0, INFINITY};
    }
    if (impulses->high > 0) {
        return (active_drive){&impulses->high, -1, speed_to_high(self, h), 0, INFINITY};
    }
    return (active_drive){fabsf(impulses->motor) < most ? &impulses->motor : NULL, 1, motor.speed,
                          -most, most};
}

static spatial spatial_of(cairn_quad linear, cairn_quad angular)
{
    return (spatial){{linear[0], linear[1], linear[2], angular[0], angular[1], angular[2]}};
}

/* `rate` is the row's before any of these corrections. */
static void add_reduced_row(branch *self, node *const ends[2], const cairn_joint_row *row,
                            double rate)
{
    const bool a_is_parent = self->joint->a.body != self->bodies[0];
    reduced_row *added = &self->reduced_rows[self->count];
    *added = (reduced_row){0};
    added->wrench[a_is_parent] = spatial_of(row->wrench.linear, row->wrench.turn_a);
    added->wrench[!a_is_parent] = spatial_of(-row->wrench.linear, -row->wrench.turn_b);
    added->mix.at[self->count++] = 1;
    rate += dot(&added->wrench[0], &ends[0]->change) + dot(&added->wrench[1], &ends[1]->change);
    for (const reduced_row *old = self->reduced_rows; old != added; old++) {
        const double shared = old->mass * (dot(&added->wrench[0], &old->response[0]) +
                                           dot(&added->wrench[1], &old->response[1]));
        add_scaled(&added->wrench[0], &old->wrench[0], -shared);
        add_scaled(&added->wrench[1], &old->wrench[1], -shared);
        add_scaled(&added->mix, &old->mix, -shared);
    }
    added->response[0] = response_of(ends[0], &added->wrench[0]);
    added->response[1] = response_of(ends[1], &added->wrench[1]);
    const double inverse_mass =
        dot(&added->wrench[0], &added->response[0]) + dot(&added->wrench[1], &added->response[1]);
    added->mass = inverse_mass * row->mass > MIN_INDEPENDENCE ? 1 / inverse_mass : 0;
    added->impulse = -added->mass * rate;
    add_scaled(&ends[0]->change, &added->response[0], added->impulse);
    add_scaled(&ends[1]->change, &added->response[1], added->impulse);
}

static void fold_in(cairn_solver_context *context, branch *self, bool with_drives)
{
    node *const ends[] = {&context->nodes.items[self->bodies[0]],
                          &context->nodes.items[self->bodies[1]]};
    if (self->bodies[1] == CAIRN_SOLVER_GROUND) {
        *ends[1] = (node){0};
    }
    const cairn_joint_rows *rows = &self->joint->rows;
    const cairn_response motion = velocities_of(context, self->joint);
    self->count = 0;
    self->active_drive =
        with_drives ? find_active_drive(self->joint, context->substep) : (active_drive){0};
    for (uint32_t i = 0; i < rows->locked_count; i++) {
        add_reduced_row(self, ends, &rows->held[i], rate_of(&rows->held[i], &motion));
    }
    if (self->active_drive.impulse) {
        add_reduced_row(self, ends, &rows->drive,
                        rate_of(&rows->drive, &motion) - self->active_drive.speed);
    }
    for (const reduced_row *each = self->reduced_rows; each < self->reduced_rows + self->count;
         each++) {
        for (int i = 0; i < AXES; i++) {
            add_scaled(&ends[1]->inverse_mass[i], &each->response[1],
                       -each->mass * each->response[1].at[i]);
        }
    }
}

static void fold_out(cairn_solver_context *context, branch *self)
{
    node *child = &context->nodes.items[self->bodies[0]];
    node *parent = &context->nodes.items[self->bodies[1]];
    const spatial on_parent =
        self->bodies[1] == CAIRN_SOLVER_GROUND ? (spatial){0} : parent->impulse;
    self->change = (spatial){0};
    for (const reduced_row *each = self->reduced_rows; each < self->reduced_rows + self->count;
         each++) {
        const double impulse = each->impulse - each->mass * dot(&each->response[1], &on_parent);
        add_scaled(&child->impulse, &each->wrench[0], impulse);
        add_scaled(&parent->impulse, &each->wrench[1], impulse);
        add_scaled(&self->change, &each->mix, impulse);
    }
}

static double change_of_drive(const branch *self)
{
    return self->active_drive.sign * self->change.at[self->count - 1];
}

/* The share of the correction that the grip can bear. */
static double feasible_fraction(const branch *self)
{
    if (!self->active_drive.impulse) {
        return 1;
    }
    const double change = change_of_drive(self);
    const double room = (double)(change > 0 ? self->active_drive.most : self->active_drive.least) -
                        *self->active_drive.impulse;
    return fabs(change) > fabs(room) ? room / change : 1;
}

static void correct_impulses(const branch *self, double fraction)
{
    for (uint32_t i = 0; i < self->joint->rows.locked_count; i++) {
        self->joint->held[i] += (float)(fraction * self->change.at[i]);
    }
    if (self->active_drive.impulse && fraction < 1 && feasible_fraction(self) == fraction) {
        *self->active_drive.impulse =
            change_of_drive(self) > 0 ? self->active_drive.most : self->active_drive.least;
    } else if (self->active_drive.impulse) {
        *self->active_drive.impulse =
            cairn_clamp(*self->active_drive.impulse + (float)(fraction * change_of_drive(self)),
                        self->active_drive.least, self->active_drive.most);
    }
}

/* Spends the node's impulse, so that it is safe to call twice. */
static void correct_velocity(cairn_solver_context *context, uint32_t index, double fraction)
{
    node *body = &context->nodes.items[index];
    load_node_mass(context, index);
    const spatial change = response_of(body, &body->impulse);
    body->impulse = (spatial){0};
    for (int i = 0; i < 3 && index != CAIRN_SOLVER_GROUND; i++) {
        context->bodies[index].velocity[i] += (float)(fraction * change.at[i]);
        context->bodies[index].angular_velocity[i] += (float)(fraction * change.at[3 + i]);
    }
}

/* Goes as far as every grip can bear. Gives whether that was all the way. */
static bool try_correction(cairn_solver_context *context, bool with_drives)
{
    branch *const first = context->branches.items;
    branch *const end = first + context->branches.count;
    for (const branch *each = first; each < end; each++) {
        for (int side = 0; side < 2; side++) {
            load_node_mass(context, each->bodies[side]);
            context->nodes.items[each->bodies[side]].change = (spatial){0};
        }
    }
    for (branch *each = first; each < end; each++) {
        fold_in(context, each, with_drives);
    }
    double fraction = 1;
    for (uint32_t i = context->branches.count; i-- > 0;) {
        fold_out(context, &first[i]);
        fraction = fmin(fraction, feasible_fraction(&first[i]));
    }
    for (const branch *each = first; each < end; each++) {
        correct_impulses(each, fraction);
        correct_velocity(context, each->bodies[0], fraction);
        correct_velocity(context, each->bodies[1], fraction);
    }
    return fraction == 1;
}

void cairn_forest_solve(cairn_solver_context *context)
{
    for (int tries = 1; tries <= MAX_TRIES && context->branches.count > 0; tries++) {
        if (try_correction(context, tries < MAX_TRIES)) {
            return;
        }
    }
}
