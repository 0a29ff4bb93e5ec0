// The ground's shadows and the shadow map's.

#include "cascades.glsl"

struct Land {
    // The share of the sun that the ground lets by.
    float sun;
    // These are what `Square::texels` in src/landscape/shadows/mod.rs says.
    float hollow;
    float forest;
    float aridity;
    float warmth;
    // From the tile: `Water::nearness` in src/heights/water.rs, and the share that a narrow stream covers.
    vec2 wetness;
};

// `clipmap_place` is the eye in the finest square's widths, and how far a metre goes.
// `clipmap_layout` is one over that square's reach, the first and last usable squares, and half a texel.
vec4 clipmap_square(vec3 ground, float square) {
    vec2 place = clipmap_place.xy + ground.xz * clipmap_place.zw;
    vec2 uv = place / float(1 << int(square));
    float half_texel = clipmap_layout.w;
    float v = (square + (fract(uv.y) + half_texel) / (1.0 + 2.0 * half_texel)) / (clipmap_layout.z + 1.0);
    return textureLod(clipmap, vec2(uv.x + half_texel, v), 0.0);
}

Land decode_land(vec4 texel) {
    float lushness = texel.b * 2.0 - 1.0;
    return Land(max(smoothstep(0.0, 1.0, texel.r), least_sun), texel.g * 2.0 - 1.0, max(lushness, 0.0), max(-lushness, 0.0), texel.a, vec2(0.0));
}

// At a place in ground space. At high quality each square fades into the next.
Land land_at(vec3 ground) {
    float level = clamp(log2(distance(ground, clipmap_centre.xyz) * clipmap_layout.x) + 1.0, clipmap_layout.y, clipmap_layout.z);
    float square = floor(level);
    vec4 finer = clipmap_square(ground, square);
    if (FAST) return decode_land(finer);
    vec4 coarser = clipmap_square(ground, min(square + 1.0, clipmap_layout.z));
    return decode_land(mix(finer, coarser, clamp((level - square) * 2.0 - 1.0, 0.0, 1.0)));
}

// The light from the sky, and from the ground round about.
vec3 ambient_light(float up, float hollow) {
    return (wall_light + up * up_light) * (1.0 - hollow_strength * clamp(hollow * 0.9 + 0.08, 0.0, 0.45));
}

// Sunlit ground round about throws its own colour into shade, most of all in a hollow and onto what faces away from the sun.
vec3 bounce_light(vec3 normal, vec3 ground_albedo, Land land) {
    if (!BOUNCE) return vec3(0.0);
    float seen = clamp(0.5 - 0.5 * normal.y + 0.12 * land.hollow + 0.06, 0.0, 0.6);
    float facing = 0.25 + 0.5 * max(sun_in_ground.y, 0.0) + 0.6 * max(-dot(normal.xz, sun_in_ground.xz), 0.0);
    return ground_albedo * sun_light * seen * facing * (0.4 + 0.6 * land.sun);
}

// The share of the sky's light that reaches so many metres over a wood's floor. What the leaves let by is green.
vec3 under_canopy(float forest, float height) {
    return mix(vec3(1.0), vec3(0.74, 0.68, 0.46), forest * hollow_strength * clamp(1.0 - height / 14.0, 0.0, 1.0));
}

// Where a place in the world is, as `unshaded` takes it. It is lifted toward its normal, so that a surface
// doesn't shade itself.
vec3 on_shadow_map(vec3 place, vec3 normal) {
    int number;
    vec4 cascade = cascade_round(mat3(to_light) * place, 0.8, number);
    vec3 lit = mat3(to_light) * (place + (normal + to_sun) * shadow_texel / cascade.w * (FAST || number > 1 ? 1.2 : 2.6));
    return FAST ? on_cascade(in_cascade(lit, cascade), 0) : lit;
}

// The sampler blends four comparisons.
float compared(vec3 mapped) {
    return textureLod(shadow_map, vec3(mapped.xy, clamp(mapped.z, 0.0, 1.0)), 0.0);
}

// The share of the sun that all that stands on the ground lets by.
float unshaded(vec3 place) {
    if (FAST) return mix(1.0, compared(place), clamp(10.0 - 20.0 * length(place.xy - 0.5), 0.0, 1.0) * sign(shadow_texel));
#ifdef GL_FRAGMENT_SHADER
    vec2 lots = pixel_lots();
#else
    vec2 lots = vec2(0.5);
#endif
    // Each cascade dissolves into the next.
    int number;
    vec3 ball = in_cascade(place, cascade_round(place, 0.98 - 0.16 * lots.y, number));
    vec3 mapped = on_cascade(ball, number);
    // The sun is no point, so the finest is softened the most.
    vec2 aside = vec2(cos(6.283 * lots.x), sin(6.283 * lots.x)) * shadow_texel * (number == 0 ? 0.45 : 0.16);
    float lit = 0.5 * (compared(mapped + vec3(aside, 0.0)) + compared(mapped - vec3(aside * 0.6, 0.0)));
    float inside = number < CASCADES - 1 ? 1.0 : clamp(4.0 - 4.0 * length(ball), 0.0, 1.0);
    return mix(1.0, lit, inside * sign(shadow_texel));
}

// The same for a model. A little light always gets through leaves.
float through_leaves(vec3 place) {
    return mix(0.14, 1.0, unshaded(place));
}
