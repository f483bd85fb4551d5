/* Finds a group's articulations when one is first asked for, and hands them to the threads. */
#include "server/physics/solver/articulations/articulations.h"

#include "server/physics/solver/articulations/system.h"

typedef struct articulation {
    cairn_index_span members;         /* of `by_articulation` */
    cairn_index_span columns, joints; /* once it is ordered; the joints that the solver takes */
    uint32_t body_count;
    bool ordered, queued;
} articulation;

/* A dynamic solver body's place among the articulations. */
typedef struct articulated_body {
    uint32_t parent; /* in a disjoint-set forest */
    uint32_t articulation, node;
} articulated_body;

struct cairn_articulations {
    bool found;
    CAIRN_ARRAY(articulation) all;
    CAIRN_ARRAY(articulated_body) bodies; /* by solver body */
    CAIRN_ARRAY(cairn_mean_motion) means; /* by solver body */
    cairn_index_array by_articulation;    /* indices of listed joints */
    cairn_factor_columns columns;
    CAIRN_ARRAY(cairn_articulated_joint) joints;
    cairn_index_array queue;
    cairn_solve_level level;

    cairn_ordering ordering;
    CAIRN_ARRAY(cairn_graph_edge) edges;
    cairn_index_array node_bodies;
    CAIRN_ARRAY(cairn_joint_system) systems; /* by thread */
};

cairn_articulations *cairn_articulations_create(void)
{
    return cairn_allocate(1, sizeof(cairn_articulations));
}

void cairn_articulations_destroy(cairn_articulations *self)
{
    for (uint32_t i = 0; i < self->systems.count; i++) {
        cairn_system_free(&self->systems.items[i]);
    }
    cairn_array_free(&self->systems);
    cairn_array_free(&self->all);
    cairn_array_free(&self->bodies);
    cairn_array_free(&self->means);
    cairn_array_free(&self->by_articulation);
    cairn_array_free(&self->columns);
    cairn_array_free(&self->joints);
    cairn_array_free(&self->queue);
    cairn_array_free(&self->edges);
    cairn_array_free(&self->node_bodies);
    cairn_ordering_free(&self->ordering);
    free(self);
}

void cairn_articulations_reset(cairn_articulations *self)
{
    self->found = false;
}

static bool is_dynamic(const cairn_solver_context *context, uint32_t index)
{
    return index != CAIRN_SOLVER_GROUND && index <= context->group->bodies.count;
}

static uint32_t dynamic_body_of(const cairn_solver_context *context, cairn_constraint_ref ref)
{
    return is_dynamic(context, ref.a) ? ref.a : ref.b;
}

static uint32_t find_root(articulated_body bodies[], uint32_t index)
{
    while (bodies[index].parent != index) {
        bodies[index].parent = bodies[bodies[index].parent].parent;
        index = bodies[index].parent;
    }
    return index;
}

/* Numbers the articulations, and each one's bodies in their own order. */
static void number_bodies(cairn_articulations *self, const cairn_solver_context *context)
{
    const cairn_solver_joints *joints = context->joints;
    const uint32_t count = context->group->bodies.count + 1;
    cairn_array_resize(&self->bodies, count);
    articulated_body *bodies = self->bodies.items;
    for (uint32_t index = 0; index < count; index++) {
        bodies[index] = (articulated_body){index, CAIRN_NO_INDEX};
    }
    for (uint32_t i = 0; i < joints->listed.count; i++) {
        const cairn_constraint_ref ref = joints->listed.items[i].ref;
        if (is_dynamic(context, ref.a) && is_dynamic(context, ref.b)) {
            const uint32_t root = find_root(bodies, ref.a);
            bodies[root].parent = find_root(bodies, ref.b);
        }
    }
    self->all.count = 0;
    for (uint32_t index = 1; index < count; index++) {
        if (!cairn_is_tracked(context, index)) {
            continue;
        }
        articulated_body *root = &bodies[find_root(bodies, index)];
        if (root->articulation == CAIRN_NO_INDEX) {
            root->articulation = self->all.count;
            cairn_array_push(&self->all, (articulation){0});
        }
        bodies[index].articulation = root->articulation;
        bodies[index].node = self->all.items[root->articulation].body_count++;
    }
}

static articulation *articulation_of(const cairn_articulations *self,
                                     const cairn_solver_context *context, cairn_constraint_ref ref)
{
    return &self->all.items[self->bodies.items[dynamic_body_of(context, ref)].articulation];
}

static void find_articulations(cairn_articulations *self, const cairn_solver_context *context)
{
    const cairn_solver_joints *joints = context->joints;
    number_bodies(self, context);
    for (uint32_t i = 0; i < joints->listed.count; i++) {
        articulation_of(self, context, joints->listed.items[i].ref)->members.count++;
    }
    for (uint32_t i = 0, first = 0; i < self->all.count; i++) {
        cairn_index_span *members = &self->all.items[i].members;
        const uint32_t count = members->count;
        *members = (cairn_index_span){first, 0};
        first += count;
    }
    cairn_array_resize(&self->by_articulation, joints->listed.count);
    for (uint32_t i = 0; i < joints->listed.count; i++) {
        cairn_index_span *members =
            &articulation_of(self, context, joints->listed.items[i].ref)->members;
        self->by_articulation.items[members->first + members->count++] = i;
    }
    cairn_array_resize(&self->means, self->bodies.count);
    memset(self->means.items, 0, self->means.count * sizeof *self->means.items);
    self->columns.count = self->joints.count = 0;
    self->found = true;
}

static uint32_t node_of(cairn_articulations *self, const cairn_solver_context *context,
                        uint32_t index)
{
    if (!is_dynamic(context, index)) {
        return CAIRN_NO_INDEX;
    }
    self->node_bodies.items[self->bodies.items[index].node] = index;
    return self->bodies.items[index].node;
}

static cairn_joint_batch_info *info_at(const cairn_solver_joints *joints, uint32_t place)
{
    return &joints->infos.items[place / joints->kernel->width];
}

static uint8_t lane_bit(const cairn_solver_joints *joints, uint32_t place)
{
    return (uint8_t)(1U << place % joints->kernel->width);
}

/* A joint that the ordering leaves out asks no more until the world's joints change. Broken joints
 * stay in the graph, so that this depends on the world alone. */
static void keep_joint(cairn_articulations *self, const cairn_solver_context *context,
                       const cairn_listed_joint *listed, cairn_graph_edge columns)
{
    cairn_joints *all = &context->physics->joints;
    if (listed->place == CAIRN_NO_INDEX) {
        return;
    }
    if (columns.a == CAIRN_NO_INDEX && columns.b == CAIRN_NO_INDEX) {
        all->all.items[listed->ref.index].in_net_at = all->topology;
        info_at(context->joints, listed->place)->eligible &=
            (uint8_t)~lane_bit(context->joints, listed->place);
        return;
    }
    cairn_array_push(&self->joints, (cairn_articulated_joint){listed->place, listed->ref.a,
                                                              listed->ref.b, columns});
}

static void order(cairn_articulations *self, const cairn_solver_context *context, articulation *one)
{
    const cairn_listed_joint *listed = context->joints->listed.items;
    const uint32_t *members = self->by_articulation.items + one->members.first;
    cairn_array_resize(&self->edges, one->members.count);
    cairn_array_resize(&self->node_bodies, one->body_count);
    for (uint32_t i = 0; i < one->members.count; i++) {
        const cairn_constraint_ref ref = listed[members[i]].ref;
        self->edges.items[i].a = node_of(self, context, ref.a);
        self->edges.items[i].b = node_of(self, context, ref.b);
    }
    one->columns.first = self->columns.count;
    cairn_order_graph(&self->ordering, one->body_count, self->edges.items, self->edges.count,
                      &self->columns);
    one->columns.count = self->columns.count - one->columns.first;
    for (uint32_t i = one->columns.first; i < self->columns.count; i++) {
        self->columns.items[i].body = self->node_bodies.items[self->columns.items[i].body];
    }
    one->joints.first = self->joints.count;
    for (uint32_t i = 0; i < one->members.count; i++) {
        keep_joint(self, context, &listed[members[i]], self->edges.items[i]);
    }
    one->joints.count = self->joints.count - one->joints.first;
    one->ordered = true;
}

static void take_request(cairn_articulations *self, const cairn_solver_context *context,
                         uint32_t place)
{
    const cairn_solver_joints *joints = context->joints;
    articulation *one = articulation_of(self, context, joints->refs.items[place]);
    if (!one->ordered) {
        order(self, context, one);
    }
    if (one->queued || !(info_at(joints, place)->eligible & lane_bit(joints, place))) {
        return;
    }
    one->queued = true;
    cairn_array_push(&self->queue, (uint32_t)(one - self->all.items));
    for (uint32_t i = 0; i < one->joints.count; i++) {
        const uint32_t taken = self->joints.items[one->joints.first + i].place;
        info_at(joints, taken)->was_direct |= lane_bit(joints, taken);
    }
}

static void solve_queued(void *argument, uint32_t begin, uint32_t end, uint32_t worker)
{
    cairn_solver_context *context = argument;
    cairn_articulations *self = context->articulations;
    cairn_joint_system *system = &self->systems.items[worker];
    for (uint32_t i = begin; i < end; i++) {
        articulation *one = &self->all.items[self->queue.items[i]];
        const cairn_articulation_job job = {context,
                                            self->level,
                                            self->columns.items + one->columns.first,
                                            one->columns.count,
                                            self->joints.items + one->joints.first,
                                            one->joints.count,
                                            self->means.items};
        cairn_system_load(system, &job);
        cairn_system_solve(system, &job);
        cairn_system_store(system, &job);
        one->queued = false;
    }
}

void cairn_articulations_solve(cairn_solver_context *context, cairn_workers *workers,
                               cairn_solve_level level)
{
    cairn_articulations *self = context->articulations;
    cairn_solver_joints *joints = context->joints;
    if (!joints->any_request) {
        return;
    }
    if (!self->found) {
        find_articulations(self, context);
    }
    joints->any_request = false;
    self->queue.count = 0;
    for (uint32_t i = 0; i < joints->infos.count; i++) {
        for (uint32_t bits = joints->infos.items[i].requests; bits != 0; bits &= bits - 1) {
            take_request(self, context, i * joints->kernel->width + (uint32_t)__builtin_ctz(bits));
        }
        joints->infos.items[i].requests = 0;
    }
    while (self->systems.count < (workers ? context->physics->threads : 1)) {
        cairn_array_push(&self->systems, (cairn_joint_system){0});
    }
    self->level = level;
    cairn_workers_run(workers, solve_queued, context, self->queue.count, 1);
}
