// Lights a body. GRIDDED draws the grid on it, and TRANSPARENT makes it see-through. SHADOW_TAPS is the
// side of the square of shadow samples. For an opaque body, alpha is the share of its light that comes
// from the sky, which is the share that occlusion may take away.

out vec4 pixel;

const vec3 SUN = vec3(1.00, 0.90, 0.74) * 1.0;
const vec3 SKY_LIGHT = vec3(0.47, 0.54, 0.66);
const vec3 GROUND_LIGHT = vec3(0.58, 0.52, 0.45);
const vec3 MARKING = vec3(0.86, 0.83, 0.76);
const vec3 SELECTION = vec3(1.0, 1.0, 1.0);

// The web viewer shares this shader, and brings shadows of its own.
#ifndef HAS_SUNLIGHT
uniform sampler2DArrayShadow shadows;

float sunlight(vec3 face_normal)
{
    vec3 near = (to_shadow[0] * vec4(offset, 1.0)).xyz;
    bool in_near = max3(abs(near)) < 0.98;
    float texel = in_near ? shadow_texel.x : shadow_texel.y;

    // Sampling from a little above the surface keeps it from shading itself.
    vec4 lifted = vec4(offset + face_normal * texel * (0.6 + 0.75 * SHADOW_TAPS), 1.0);
    vec3 place = in_near ? (to_shadow[0] * lifted).xyz : (to_shadow[1] * lifted).xyz;
    vec4 centre = vec4(place.xy * 0.5 + 0.5, in_near ? 0.0 : 1.0, place.z * 0.5 + 0.5);
    float light = 0.0;
    for (int y = 0; y < SHADOW_TAPS; y++) {
        for (int x = 0; x < SHADOW_TAPS; x++) {
            vec2 tap = (vec2(x, y) - 0.5 * (SHADOW_TAPS - 1)) * shadow_texel.z;
            light += texture(shadows, centre + vec4(tap, 0.0, 0.0));
        }
    }
    float beyond = in_near ? 0.0 : smoothstep(0.85, 1.0, max3(abs(place)));
    return mix(light / (SHADOW_TAPS * SHADOW_TAPS), 1.0, beyond);
}
#endif

// Compresses what is above 0.6 by x / (x + 0.4), as Reinhard does, and applies the display's gamma.
vec3 tone_map(vec3 light)
{
    vec3 over = max(light - 0.6, 0.0);
    return pow(min(light, 0.6) + 0.4 * over / (over + 0.4), vec3(1.0 / 2.2));
}

void main()
{
    float distance = length(offset);
    vec3 to_eye = -offset / distance;
    Material surface = material();
    vec3 normal = normalize(rotate(rotation, surface.normal));
    float grazing = 1.0 - abs(dot(normal, to_eye));
    float outline = clamp(2.0 - surface.to_edge, 0.0, 1.0);
#ifdef BALL
    outline = smoothstep(0.55, 0.8, grazing);
#endif

#ifdef TRANSPARENT
    pixel = vec4(tone_map(mix(base_color.rgb, SELECTION, 0.6 * base_color.w)),
                 mix(0.13, 0.85, outline) * (1.0 - haze_at(distance)));
#else
    vec3 albedo = mix(base_color.rgb, MARKING, 0.7 * surface.marking) * (1.0 - 0.7 * surface.seam);
#ifdef GRIDDED
#ifdef FACETS
    albedo = base_color.rgb;
#endif
    albedo *= 1.0 - 0.30 * grid_at(offset) * smoothstep(0.3, 0.6, normal.y);
    surface.gloss = 0.0;
#endif
    vec3 face_normal = normalize(rotate(rotation, gl_FrontFacing ? local_normal : -local_normal));
    float sun = max(dot(normal, to_sun.xyz), 0.0) * sunlight(face_normal);
    vec3 ambient = mix(GROUND_LIGHT, SKY_LIGHT, 0.5 + 0.5 * normal.y) * (1.0 + 0.12 * normal.z);
    float specular = pow(max(dot(normal, normalize(to_sun.xyz + to_eye)), 0.0), 60.0);
    float fresnel = 0.02 + 0.5 * grazing * grazing * grazing * grazing;
    vec3 light = albedo * (ambient + SUN * sun) +
                 surface.gloss * (0.7 * specular * sun * SUN + fresnel * ambient);

    light = mix(light, 2.0 * SELECTION, base_color.w * (0.03 + 0.97 * outline));

    float haze = haze_at(distance);
    float sky_share = ambient.g / (ambient.g + 0.3 * SUN.g * sun);
    pixel = vec4(mix(tone_map(light), sky_color(-to_eye), haze), sky_share * (1.0 - haze));
#endif
}
