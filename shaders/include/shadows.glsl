// The ground's shadows and the shadow map's.

struct Land {
    // The share of the sun that the ground lets by.
    float sun;
    // These are what `Square::texels` in src/landscape/shadows/mod.rs says.
    float hollow;
    float forest;
    float aridity;
    float warmth;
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
    return Land(max(smoothstep(0.0, 1.0, texel.r), least_sun), texel.g * 2.0 - 1.0, max(lushness, 0.0), max(-lushness, 0.0), texel.a);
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

// Where a place in the world is on the shadow map. It is lifted toward its normal and the sun, so
// that a surface doesn't shade itself.
vec3 on_shadow_map(vec3 place, vec3 normal) {
    vec3 clip = (to_shadow_map * vec4(place + (normal + to_sun) * shadow_texel * 1.2, 1.0)).xyz;
    return vec3(clip.xy * vec2(0.5, -0.5) + 0.5, clip.z);
}

// The share of the sun that bodies and trees let by: the sampler blends four comparisons.
float unshaded(vec3 place) {
    float lit = textureLod(shadow_map, vec3(place.xy, clamp(place.z, 0.0, 1.0)), 0.0);
    float inside = clamp(10.0 - 20.0 * length(place.xy - 0.5), 0.0, 1.0) * sign(shadow_texel);
    return mix(1.0, lit, inside);
}

// The same for a model. A little light always gets through leaves.
float through_leaves(vec3 place) {
    return mix(0.14, 1.0, unshaded(place));
}
