// Shadows from three.js's map, which fade out toward its edge.

#define HAS_SUNLIGHT
uniform bool receiveShadow;

#include <shadowmap_pars_fragment>
#include <shadowmask_pars_fragment>

float sunlight(vec3 face_normal)
{
    float from_centre = max3(abs(2.0 * vDirectionalShadowCoord[0].xyz - 1.0));
    return from_centre < 1.0 ? mix(getShadowMask(), 1.0, smoothstep(0.85, 1.0, from_centre)) : 1.0;
}
