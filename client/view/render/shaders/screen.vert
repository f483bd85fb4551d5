// One triangle that covers the picture, on the far plane.

out vec2 point; // from -1 to 1 across the picture

void main()
{
    point = vec2(gl_VertexID == 1 ? 3.0 : -1.0, gl_VertexID == 2 ? 3.0 : -1.0);
    gl_Position = vec4(point, 1.0, 1.0);
}
