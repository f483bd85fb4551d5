#include "server/replication/focus/cell_map.h"

enum {
    COORDINATE_BITS = 20,
    MAX_COORDINATE = (1 << (COORDINATE_BITS - 1)) - 1,
};

/* In hundredths of the margin. Worlds are wider than they are high, so small bodies' cells are. */
static const struct {
    double size[3];
    double reach; /* of a body's shape from its origin */
} GRIDS[CAIRN_SIZE_LARGE] = {{{48, 32, 48}, 4}, {{32, 32, 32}, 24}};

static const cairn_cell_range NO_CELLS = {{INT32_MAX, INT32_MAX, INT32_MAX},
                                          {INT32_MIN, INT32_MIN, INT32_MIN}};

void cairn_cell_map_init(cairn_cell_map *map, double margin)
{
    *map = (cairn_cell_map){.unit = margin / CAIRN_MARGIN_UNITS, .used = {NO_CELLS, NO_CELLS}};
    cairn_list_init(&map->by_age);
}

void cairn_cell_map_free(cairn_cell_map *map)
{
    cairn_array_free(&map->places);
    cairn_array_free(&map->large);
    cairn_index_map_free(&map->index_of_key);
    cairn_index_map_free(&map->index_of_large);
}

static double reach_of(const cairn_body_bounds *bounds)
{
    return vec3_length(bounds->centre) + bounds->radius;
}

static cairn_size_class class_of(const cairn_cell_map *map, const cairn_body_bounds *bounds)
{
    const double reach = reach_of(bounds);
    cairn_size_class size_class = CAIRN_SIZE_SMALL;
    while (size_class < CAIRN_SIZE_LARGE && reach > GRIDS[size_class].reach * map->unit) {
        size_class++;
    }
    return size_class;
}

/* The origin is in the middle of a cell, so that a small scene on the ground has few. */
static void locate(const cairn_cell_map *map, cairn_size_class size_class, cairn_position point,
                   double offset, int32_t at[3])
{
    const double axes[3] = {point.x, point.y, point.z};
    for (uint32_t i = 0; i < 3; i++) {
        const double index =
            floor((axes[i] + offset) / (GRIDS[size_class].size[i] * map->unit) + 0.5);
        at[i] = (int32_t)fmin(fmax(index, -MAX_COORDINATE), MAX_COORDINATE);
    }
}

static uint64_t key_of(cairn_size_class size_class, const int32_t at[3])
{
    uint64_t key = 1 + size_class;
    for (uint32_t i = 0; i < 3; i++) {
        key = key << COORDINATE_BITS | (uint32_t)(at[i] + MAX_COORDINATE);
    }
    return key;
}

static cairn_cell *first_at(const cairn_cell_map *map, uint64_t key)
{
    const uint32_t index = cairn_index_map_get(&map->index_of_key, key);
    return index != CAIRN_NO_INDEX ? map->places.items[index] : NULL;
}

static void renew(cairn_cell_map *map, cairn_cell *cell)
{
    cell->serial = ++map->serial;
    cairn_list_move_to_back(&map->by_age, &cell->by_age);
}

static cairn_cell *new_cell(const cairn_cell_map *map, cairn_size_class size_class, uint32_t layers)
{
    cairn_cell *cell = cairn_allocate(1, sizeof *cell);
    cell->size_class = size_class;
    cell->layers = layers;
    cell->reach = CAIRN_CELL_SLACK * map->unit;
    cairn_list_init(&cell->watchers);
    return cell;
}

static void add_to_grid(cairn_cell_map *map, cairn_cell *cell, const int32_t at[3])
{
    const double *size = GRIDS[cell->size_class].size;
    const double unit = map->unit;
    const cairn_vec3 half =
        vec3_scale((cairn_vec3){(float)size[0], (float)size[1], (float)size[2]}, (float)unit / 2);
    cell->key = key_of(cell->size_class, at);
    cell->pose =
        (cairn_pose){{at[0] * size[0] * unit, at[1] * size[1] * unit, at[2] * size[2] * unit},
                     CAIRN_QUAT_IDENTITY};
    cell->bounds = (cairn_body_bounds){.half_size = half, .radius = vec3_length(half)};
    cell->reach += GRIDS[cell->size_class].reach * unit;
    cairn_cell_range *used = &map->used[cell->size_class];
    for (uint32_t i = 0; i < 3; i++) {
        used->low[i] = at[i] < used->low[i] ? at[i] : used->low[i];
        used->high[i] = at[i] > used->high[i] ? at[i] : used->high[i];
    }
    cairn_cell *first = first_at(map, cell->key);
    if (first) {
        cell->next_here = first->next_here;
        first->next_here = cell;
    } else {
        cairn_index_map_put(&map->index_of_key, cell->key, map->places.count);
        cairn_array_push(&map->places, cell);
    }
}

static cairn_cell *place_in_grid(cairn_cell_map *map, cairn_size_class size_class, uint32_t layers,
                                 cairn_position point)
{
    int32_t at[3];
    locate(map, size_class, point, 0, at);
    cairn_cell *cell = first_at(map, key_of(size_class, at));
    while (cell && cell->layers != layers) {
        cell = cell->next_here;
    }
    if (!cell) {
        cell = new_cell(map, size_class, layers);
        add_to_grid(map, cell, at);
    }
    if (cell->members.count == 0) {
        renew(map, cell);
    }
    return cell;
}

/* The most that any point of a large body has moved since its cell was set. A turn by an angle a
 * moves it by 2 r sin(a / 2), and the sine is the length of the quaternion's vector. */
static double drift(const cairn_cell *cell, const cairn_pose *pose)
{
    const cairn_quat turn = quat_mul(pose->rotation, quat_inverse(cell->pose.rotation));
    return vec3_length(position_sub(pose->position, cell->pose.position)) +
           2 * vec3_length(quat_vector(turn)) * reach_of(&cell->bounds);
}

static bool are_same(const cairn_body_bounds *a, const cairn_body_bounds *b)
{
    return a->radius == b->radius && vec3_is_zero(vec3_sub(a->centre, b->centre)) &&
           vec3_is_zero(vec3_sub(a->half_size, b->half_size));
}

static cairn_cell *place_alone(cairn_cell_map *map, cairn_cell *cell, const cairn_profile *profile,
                               const cairn_pose *pose)
{
    if (!cell) {
        cell = new_cell(map, CAIRN_SIZE_LARGE, profile->template->layers);
        cairn_index_map_put(&map->index_of_large, (uintptr_t)cell, map->large.count);
        cairn_array_push(&map->large, cell);
    } else if (are_same(&cell->bounds, &profile->bounds) && !(drift(cell, pose) > cell->reach)) {
        return cell;
    }
    cell->pose = *pose;
    cell->bounds = profile->bounds;
    renew(map, cell);
    return cell;
}

cairn_cell *cairn_cell_map_place(cairn_cell_map *map, cairn_cell *current,
                                 const cairn_profile *profile, const cairn_pose *pose)
{
    const cairn_size_class size_class = class_of(map, &profile->bounds);
    const uint32_t layers = profile->template->layers;
    const bool suits = current && current->size_class == size_class && current->layers == layers;
    if (size_class == CAIRN_SIZE_LARGE) {
        return place_alone(map, suits ? current : NULL, profile, pose);
    }
    if (suits && cairn_cell_distance(current, pose->position) + current->reach <=
                     CAIRN_CELL_SLACK * map->unit) {
        return current;
    }
    return place_in_grid(map, size_class, layers, pose->position);
}

static void remove_from_grid(cairn_cell_map *map, const cairn_cell *cell)
{
    const uint32_t index = cairn_index_map_get(&map->index_of_key, cell->key);
    cairn_cell **link = &map->places.items[index];
    while (*link != cell) {
        link = &(*link)->next_here;
    }
    *link = cell->next_here;
    if (!map->places.items[index]) {
        cairn_index_map_remove(&map->index_of_key, cell->key);
        cairn_array_swap_remove(&map->places, index);
        if (index < map->places.count) {
            cairn_index_map_put(&map->index_of_key, map->places.items[index]->key, index);
        }
    }
}

static void remove_large(cairn_cell_map *map, const cairn_cell *cell)
{
    const uint32_t index = cairn_index_map_get(&map->index_of_large, (uintptr_t)cell);
    cairn_index_map_remove(&map->index_of_large, (uintptr_t)cell);
    cairn_array_swap_remove(&map->large, index);
    if (index < map->large.count) {
        cairn_index_map_put(&map->index_of_large, (uintptr_t)map->large.items[index], index);
    }
}

void cairn_cell_map_release(cairn_cell_map *map, cairn_cell *cell)
{
    if (cell->members.count > 0 || !cairn_list_is_empty(&cell->watchers)) {
        return;
    }
    if (cell->size_class == CAIRN_SIZE_LARGE) {
        remove_large(map, cell);
    } else {
        remove_from_grid(map, cell);
    }
    cairn_list_remove(&cell->by_age);
    cairn_array_free(&cell->members);
    free(cell);
}

/* Gives the number of places in the range. */
static double range_near(const cairn_cell_map *map, cairn_size_class size_class,
                         cairn_position point, double radius, cairn_cell_range *range)
{
    const double reach = radius + (CAIRN_CELL_SLACK + GRIDS[size_class].reach) * map->unit;
    const cairn_cell_range *used = &map->used[size_class];
    locate(map, size_class, point, -reach, range->low);
    locate(map, size_class, point, reach, range->high);
    double count = 1;
    for (uint32_t i = 0; i < 3; i++) {
        range->low[i] = range->low[i] > used->low[i] ? range->low[i] : used->low[i];
        range->high[i] = range->high[i] < used->high[i] ? range->high[i] : used->high[i];
        count *= fmax((double)range->high[i] - range->low[i] + 1, 0);
    }
    return count;
}

static void visit_range(const cairn_cell_map *map, cairn_size_class size_class,
                        const cairn_cell_range *range, cairn_cell_visitor *visit, void *context)
{
    int32_t at[3];
    for (at[0] = range->low[0]; at[0] <= range->high[0]; at[0]++) {
        for (at[1] = range->low[1]; at[1] <= range->high[1]; at[1]++) {
            for (at[2] = range->low[2]; at[2] <= range->high[2]; at[2]++) {
                for (cairn_cell *cell = first_at(map, key_of(size_class, at)); cell;
                     cell = cell->next_here) {
                    visit(context, cell);
                }
            }
        }
    }
}

void cairn_cell_map_visit_near(const cairn_cell_map *map, cairn_position point, double radius,
                               cairn_cell_visitor *visit, void *context)
{
    cairn_cell_range ranges[CAIRN_SIZE_LARGE];
    double lookups = 0;
    for (cairn_size_class each = 0; each < CAIRN_SIZE_LARGE; each++) {
        const double count = range_near(map, each, point, radius, &ranges[each]);
        ranges[each] = count > 0 ? ranges[each] : NO_CELLS;
        lookups += count;
    }
    if (lookups > map->places.count) {
        cairn_cell_map_visit_newer(map, 0, visit, context);
        return;
    }
    for (cairn_size_class each = 0; each < CAIRN_SIZE_LARGE; each++) {
        visit_range(map, each, &ranges[each], visit, context);
    }
    for (uint32_t i = 0; i < map->large.count; i++) {
        visit(context, map->large.items[i]);
    }
}

void cairn_cell_map_visit_newer(const cairn_cell_map *map, uint64_t serial,
                                cairn_cell_visitor *visit, void *context)
{
    for (cairn_list_node *node = map->by_age.previous; node != &map->by_age;) {
        cairn_cell *cell = CAIRN_CONTAINER_OF(node, cairn_cell, by_age);
        if (cell->serial <= serial) {
            break;
        }
        node = node->previous; /* the visitor may release the cell */
        visit(context, cell);
    }
}
