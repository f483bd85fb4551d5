/* An impact is solved only as far as it is felt. Each solve that changes a body marks it as
 * disturbed, and only the constraints of bodies disturbed in this pass or the last are solved. So
 * the work ends when the error is gone, and nothing depends on what else is in the group. */
#pragma once

#include "server/physics/solver/context.h"

/* Whether any of a batch's bodies has been disturbed in that pass or since. */
CAIRN_INLINE bool any_disturbed_since(const cairn_solver_context *context,
                                      const cairn_constraint_ref *refs, uint32_t pass)
{
    const cairn_disturbance *all = context->impacts.disturbances.items;
    bool any = false;
    CAIRN_UNROLL
    for (int lane = 0; lane < CAIRN_LANES; lane++) {
        any |= (all[refs[lane].a].pass >= pass) | (all[refs[lane].b].pass >= pass);
    }
    return any;
}

/* The least change of velocity that each constraint must make: infinite if it is not to be solved.
 * Returns whether any is. */
CAIRN_INLINE bool find_tolerances(cairn_solver_context *context, const cairn_constraint_ref *refs,
                                  lanes *tolerances)
{
    const uint32_t last = context->impacts.pass - 1;
    if (!any_disturbed_since(context, refs, last)) {
        return false;
    }
    const cairn_disturbance *all = context->impacts.disturbances.items;
    uint64_t count = 0;
    for (int lane = 0; lane < CAIRN_LANES; lane++) {
        const cairn_disturbance a = all[refs[lane].a];
        const cairn_disturbance b = all[refs[lane].b];
        const float most =
            cairn_max(a.pass >= last ? a.tolerance : 0, b.pass >= last ? b.tolerance : 0);
        (*tolerances)[lane] = most > 0 ? most : INFINITY;
        count += most > 0;
    }
    atomic_fetch_add_explicit(&context->impacts.work, count, memory_order_relaxed);
    return true;
}

CAIRN_INLINE void disturb(cairn_solver_context *context, const cairn_constraint_ref *refs,
                          lanes_mask changed, lanes tolerances)
{
    cairn_disturbance *all = context->impacts.disturbances.items;
    for (uint32_t bits = lanes_bits(changed); bits != 0; bits &= bits - 1) {
        const int lane = __builtin_ctz(bits);
        const cairn_disturbance now = {context->impacts.pass, tolerances[lane]};
        if (refs[lane].a != CAIRN_SOLVER_GROUND) {
            all[refs[lane].a] = now;
        }
        if (refs[lane].b != CAIRN_SOLVER_GROUND) {
            all[refs[lane].b] = now;
        }
    }
    cairn_set_shared_flag(&context->impacts.any_disturbed);
}
