// Places one instance of a model. With CASCADE, as the sun sees it.

layout(location = 0) in vec4 vertex_position; // w: which end of a capsule
layout(location = 1) in vec3 vertex_normal;
layout(location = 2) in vec3 vertex_creases;
layout(location = 3) in vec4 instance_position; // w: stretch
layout(location = 4) in vec4 instance_rotation;
layout(location = 5) in vec4 instance_scale; // w: selected
layout(location = 6) in vec3 instance_color;

#ifdef CASCADE
uniform int cascade;
#else
out vec3 offset;
out vec3 local;
out vec3 local_normal;
out vec3 creases;
flat out vec4 rotation;
flat out vec4 half_size; // w: stretch
flat out vec4 base_color;     // w: selected
#endif

void main()
{
    vec3 scaled = vertex_position.xyz * instance_scale.xyz;
    scaled.y += vertex_position.w * instance_position.w;
    vec3 placed = instance_position.xyz + rotate(instance_rotation, scaled);
#ifdef CASCADE
    gl_Position = to_shadow[cascade] * vec4(placed, 1.0);
#else
    offset = placed;
    local = scaled;
    local_normal = vertex_normal;
    creases = vertex_creases;
    rotation = instance_rotation;
    half_size = vec4(instance_scale.xyz, instance_position.w);
    base_color = vec4(instance_color, instance_scale.w);
    gl_Position = to_clip * vec4(placed, 1.0);
#endif
}
