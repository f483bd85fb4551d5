#include "server/physics/solver/context_setup.h"

#include "server/physics/solver/articulations/articulations.h"
#include "server/physics/solver/bodies/precession.h"
#include "server/physics/solver/bodies/tracking.h"

void cairn_solver_context_init(cairn_solver_context *context)
{
    context->joints = cairn_allocate(1, sizeof(cairn_solver_joints));
    context->articulations = cairn_articulations_create();
}

void cairn_solver_context_free(cairn_solver_context *context)
{
    cairn_array_free(&context->slots);
    cairn_array_free(&context->contact_totals);
    cairn_array_free(&context->refs);
    cairn_array_free(&context->batch_points);
    cairn_array_free(&context->batch_offsets);
    cairn_array_free(&context->stages);
    cairn_solver_joints_free(context->joints);
    free(context->joints);
    cairn_articulations_destroy(context->articulations);
    free(context->pose_memory.memory);
    free(context->tracker_memory.memory);
    free(context->rotor_memory.memory);
    cairn_array_free(&context->precessing);
    cairn_array_free(&context->impacts.disturbances);
    cairn_array_free(&context->coloured);
    free(context->body_memory.memory);
    free(context->mass_memory.memory);
    free(context->integrator_memory.memory);
    free(context->batch_memory.memory);
    free(context->extras_memory.memory);
}

void cairn_solver_context_choose_kernels(cairn_solver_context *context, uint32_t width)
{
    context->joints->kernel = &cairn_joint_kernel_4;
    context->tracking = &cairn_tracking_kernel_4;
    context->precession = &cairn_precession_kernel_4;
#ifdef CAIRN_HAS_AVX2
    if (width == cairn_joint_kernel_8.width) {
        context->joints->kernel = &cairn_joint_kernel_8;
        context->tracking = &cairn_tracking_kernel_8;
        context->precession = &cairn_precession_kernel_8;
    }
#endif
    (void)width;
}
