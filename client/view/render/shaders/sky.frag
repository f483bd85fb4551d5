// The sky. With FLOOR, also a grid at y = 0, for a world that has no ground to judge motion by.

in vec2 point;
out vec4 pixel;

void main()
{
    vec3 direction = normalize(view_ray(point));
    vec3 color = sky_color(direction);
#ifdef FLOOR
    float distance = -grid.y / direction.y;
    float lines = grid_at(direction * distance) * (1.0 - haze_at(distance));
    color *= distance > 0.0 ? 1.0 - 0.2 * lines : 1.0;
#endif
    pixel = vec4(color, 0.0);
}
