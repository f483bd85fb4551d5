// Places one instance, and gives what cairn-view's material.glsl reads.

#include <common>
#include <shadowmap_pars_vertex>

in vec3 vertex_creases;
in vec4 instance_rotation;
in vec4 instance_color; // w: selected

out vec3 offset;
out vec3 local;
out vec3 local_normal;
out vec3 creases;
flat out vec4 rotation;
flat out vec4 half_size;
flat out vec4 base_color;

void main()
{
    mat3 axes = mat3(instanceMatrix);
    half_size = vec4(length(axes[0]), length(axes[1]), length(axes[2]), 0.0);
    local = position * half_size.xyz;
    local_normal = normal;
    creases = vertex_creases;
    rotation = instance_rotation;
    base_color = instance_color;

    vec4 worldPosition = instanceMatrix * vec4(position, 1.0);
    vec3 transformedNormal = mat3(viewMatrix) * axes * (normal / half_size.xyz);
    #include <shadowmap_vertex>

    // From the eye, which keeps a world far from the origin steady.
    offset = instanceMatrix[3].xyz - cameraPosition + axes * position;
    gl_Position = projectionMatrix * vec4(mat3(viewMatrix) * offset, 1.0);
}
