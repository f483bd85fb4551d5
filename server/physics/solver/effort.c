#include "server/physics/solver/effort.h"

enum {
    SOLVES_PER_BODY = 4 /* in a sub-step: about two constraints, twice each */
};

/* The shape of a structure, as its loads show it. Each mean is weighted by load, so a column of n
 * bodies has a height of 2 n / 3 and about one path. */
typedef struct load_profile {
    float load;      /* m/s²: the mean weighted specific load */
    float height;    /* in bodies */
    float paths;     /* that share the load side by side; at least one */
    float own_share; /* of the load, that the weight of so many bodies can explain */
    float standing;  /* from 0 for a heap that is flowing, to 1 for a structure that stands */
} load_profile;

static load_profile profile_of(const cairn_physics *physics, cairn_load_sums sums)
{
    if (!(sums.squares > 0 && sums.squares < INFINITY)) {
        return (load_profile){sums.squares > 0 ? INFINITY : 0, 1, 1, 1, 1};
    }
    const float weight = cairn_max(vec3_length(physics->settings.gravity), CAIRN_LIGHT_LOAD / 2);
    const float mean = sums.squares / sums.plain;
    const float contacts = sums.plain / mean; /* the effective number */
    const float height = cairn_min(cairn_max(mean / weight, 1), contacts);
    const float standing = (sums.steady / sums.plain - CAIRN_FLOWING_SHARE) /
                           (CAIRN_STANDING_SHARE - CAIRN_FLOWING_SHARE);
    return (load_profile){sums.weighted / sums.plain, height, contacts / height,
                          cairn_min(CAIRN_OWN_WEIGHT_FACTOR * height * weight / mean, 1),
                          cairn_min(cairn_max(standing, 0), 1)};
}

/* A blow or a jam loads a heap as if it were far taller, and so narrower. Its supports still show
 * how broad it is. */
static float count_paths(const cairn_physics *physics, const cairn_island *island)
{
    const cairn_load_sums supports = island->supports;
    const float paths = profile_of(physics, island->loads).paths;
    return supports.squares > 0
               ? cairn_max(supports.plain * (supports.plain / supports.squares), paths)
               : paths;
}

/* Errors go with h², so each fourfold excess over the limit halves h. */
static uint8_t doublings_for(float figure, float limit)
{
    uint8_t doublings = 0;
    for (; figure > limit && doublings < CAIRN_MAX_DOUBLINGS; doublings++) {
        limit *= 4;
    }
    return doublings;
}

static void raise_to(cairn_island *island, uint8_t doublings)
{
    island->doublings = doublings > island->doublings ? doublings : island->doublings;
}

static void demand(cairn_island *island, float figure, float limit)
{
    const uint8_t doublings = doublings_for(figure, limit);
    raise_to(island, doublings < CAIRN_USUAL_DOUBLINGS ? doublings : CAIRN_USUAL_DOUBLINGS);
}

static void limit_joint_errors(cairn_island *island)
{
    demand(island, island->joint_load, CAIRN_JOINT_LOAD_PER_DOUBLING);
    demand(island, island->joint_gap * island->joint_gap,
           CAIRN_JOINT_GAP_PER_DOUBLING * CAIRN_JOINT_GAP_PER_DOUBLING);
    demand(island, island->joint_spin * island->joint_spin,
           CAIRN_JOINT_SPIN_PER_DOUBLING * CAIRN_JOINT_SPIN_PER_DOUBLING);
    demand(island, island->joint_impact * island->joint_impact,
           CAIRN_JOINT_IMPACT_PER_DOUBLING * CAIRN_JOINT_IMPACT_PER_DOUBLING);
}

/* A narrow stack leans as it sags, and a light body gives way under a heavy one. In a broad stack,
 * or a flowing heap, a single force chain does not matter. */
static void limit_sag(const cairn_physics *physics, cairn_island *island)
{
    const load_profile profile = profile_of(physics, island->loads);
    const bool is_crushing =
        island->is_crushing && count_paths(physics, island) <= CAIRN_BROAD_PATHS;
    const float weight =
        (is_crushing ? 1 : profile.standing) / cairn_max(profile.paths / CAIRN_BROAD_PATHS, 1);
    demand(island, weight * cairn_min(island->contact_load, 2 * profile.load),
           CAIRN_LOAD_PER_DOUBLING);
    if (profile.standing == 1) {
        raise_to(island, doublings_for(weight * cairn_min(island->mean_load, 2 * profile.load),
                                       CAIRN_LOAD_PER_DOUBLING));
    }
}

static uint32_t find_root(cairn_structure *structures, uint32_t body)
{
    while (structures[body].parent != body) {
        structures[body].parent = structures[structures[body].parent].parent;
        body = structures[body].parent;
    }
    return body;
}

/* Lists the loaded, level contacts between dynamic bodies, and makes each of those a structure. */
static void list_bearing_contacts(cairn_effort *effort, const cairn_physics *physics)
{
    cairn_array_resize(&effort->structures, physics->bodies.count);
    effort->bearing.count = 0;
    for (uint32_t i = 0; i < physics->active_contacts.count; i++) {
        const cairn_active_contact *active = &physics->active_contacts.items[i];
        if (active->unweighted_load > CAIRN_LIGHT_LOAD &&
            (active->roles & CAIRN_CONTACT_IS_LEVEL) &&
            !(active->flags & CAIRN_CONTACT_ONE_IMMOVABLE) &&
            cairn_island_of(physics, active->a)->contact_load > CAIRN_LOAD_PER_DOUBLING) {
            cairn_array_push(&effort->bearing, i);
            effort->structures.items[active->a] = (cairn_structure){active->a};
            effort->structures.items[active->b] = (cairn_structure){active->b};
        }
    }
}

/* A column may stand among others, or beside a pile, in a broad island. So each structure is also
 * judged alone, by Greenhill's condition for buckling under its own weight. */
static void prevent_buckling(cairn_effort *effort, const cairn_physics *physics)
{
    list_bearing_contacts(effort, physics);
    const cairn_active_contact *actives = physics->active_contacts.items;
    const uint32_t *bearing = effort->bearing.items;
    cairn_structure *structures = effort->structures.items;
    for (uint32_t i = 0; i < effort->bearing.count; i++) {
        const uint32_t root = find_root(structures, actives[bearing[i]].b);
        structures[root].parent = find_root(structures, actives[bearing[i]].a);
    }
    for (uint32_t i = 0; i < effort->bearing.count; i++) {
        const cairn_active_contact *active = &actives[bearing[i]];
        cairn_load_sums_add(&structures[find_root(structures, active->a)].loads, active);
    }
    for (uint32_t i = 0; i < effort->bearing.count; i++) {
        const uint32_t root = find_root(structures, actives[bearing[i]].a);
        if (structures[root].loads.plain > 0) {
            const load_profile profile = profile_of(physics, structures[root].loads);
            demand(cairn_island_of(physics, root),
                   profile.own_share * profile.load * profile.height * profile.height /
                       profile.paths,
                   CAIRN_BUCKLING_PER_DOUBLING);
            structures[root].loads.plain = 0;
        }
    }
}

static uint64_t extra_work(const cairn_island *island, uint32_t substeps)
{
    return (uint64_t)island->count * SOLVES_PER_BODY * ((substeps << island->doublings) - substeps);
}

/* Takes doublings from each island that costs more than `most`, and gives the total that is left.
 */
static uint64_t cap_work(cairn_physics *physics, const cairn_index_array *islands,
                         uint32_t substeps, uint64_t most)
{
    uint64_t total = 0;
    for (uint32_t i = 0; i < islands->count; i++) {
        cairn_island *island = &physics->islands.all.items[islands->items[i]];
        while (extra_work(island, substeps) > most) {
            island->doublings--;
        }
        total += extra_work(island, substeps);
    }
    return total;
}

bool cairn_effort_choose_doublings(cairn_effort *effort, cairn_physics *physics,
                                   const cairn_index_array *islands, uint32_t substeps)
{
    bool any_loaded = false;
    for (uint32_t i = 0; i < islands->count; i++) {
        cairn_island *island = &physics->islands.all.items[islands->items[i]];
        limit_joint_errors(island);
        if (island->contact_load > CAIRN_LOAD_PER_DOUBLING && island->count > 1) {
            limit_sag(physics, island);
            any_loaded = true;
        }
    }
    if (any_loaded) {
        prevent_buckling(effort, physics);
    }
    const uint64_t limit = physics->max_solver_work;
    if (cap_work(physics, islands, substeps, UINT64_MAX) <= limit) {
        return false;
    }
    for (uint64_t most = limit; cap_work(physics, islands, substeps, most) > limit;) {
        most /= 2;
    }
    return true;
}

/* Whether any two of its bodies could meet fast enough, were they to fall for the whole step. */
static bool may_bounce(const cairn_physics *physics, const cairn_island *island)
{
    const float fall = vec3_length(physics->settings.gravity) * physics->dt;
    return (island->flags & CAIRN_CONTACT_HAS_RESTITUTION) &&
           2 * (island->reach / physics->dt + fall) >= physics->settings.bounce_threshold;
}

/* The usual two iterations would pass an inelastic impact along a row as a wave, and throw off the
 * last body. A lone body has nothing to pass it to. */
cairn_impact_mode cairn_effort_choose_impacts(const cairn_physics *physics,
                                              const cairn_island *island)
{
    const bool elastic = may_bounce(physics, island);
    if (!elastic && !((island->flags & CAIRN_CONTACT_IS_IMPACT) && island->count > 1)) {
        return CAIRN_NO_IMPACTS;
    }
    if (cairn_max(count_paths(physics, island), (float)island->impacts / 2) <= CAIRN_BROAD_PATHS) {
        return CAIRN_ALL_IMPACTS;
    }
    return elastic ? CAIRN_ELASTIC_IMPACTS : CAIRN_NO_IMPACTS;
}

void cairn_effort_free(cairn_effort *effort)
{
    cairn_array_free(&effort->structures);
    cairn_array_free(&effort->bearing);
}
