// The ground's shadows and the shadow map's.

struct Shade {
    // The share of the sun that the ground lets by.
    float sun;
    // These three are what `Square::texels` in src/terrain/shade/mod.rs says.
    float hollow;
    float forest;
    float variety;
};

// `shade_place` is the eye in the finest square's widths, and how far a metre goes.
// `shade_layout` is one over that square's reach, the first and last usable squares, and half a texel.
vec4 shade_square(vec3 ground, float square) {
    vec2 place = shade_place.xy + ground.xz * shade_place.zw;
    vec2 uv = place / float(1 << int(square));
    float half_texel = shade_layout.w;
    float v = (square + (fract(uv.y) + half_texel) / (1.0 + 2.0 * half_texel)) / (shade_layout.z + 1.0);
    return textureLod(shade_squares, vec2(uv.x + half_texel, v), 0.0);
}

Shade decode_shade(vec4 texel) {
    return Shade(max(smoothstep(0.0, 1.0, texel.r), least_sun), texel.g * 2.0 - 1.0, texel.b, texel.a * 2.0 - 1.0);
}

// At a place in ground space. At high quality each square fades into the next.
Shade shade_at(vec3 ground, float away) {
    float level = clamp(log2(away * shade_layout.x) + 1.0, shade_layout.y, shade_layout.z);
    float square = floor(level);
    vec4 finer = shade_square(ground, square);
    if (FAST) return decode_shade(finer);
    vec4 coarser = shade_square(ground, min(square + 1.0, shade_layout.z));
    return decode_shade(mix(finer, coarser, clamp((level - square) * 2.0 - 1.0, 0.0, 1.0)));
}

// The light from the sky, and from the ground round about.
vec3 ambient_light(float up, float hollow) {
    return (wall_light + up * up_light) * (1.0 - hollow_strength * clamp(hollow * 0.9 + 0.12, 0.0, 0.6));
}

// Where a place in the world is on the shadow map. It is lifted toward its normal and the sun, so
// that a surface doesn't shade itself.
vec3 on_shadow_map(vec3 place, vec3 normal) {
    vec3 clip = (to_shadow_map * vec4(place + (normal + to_sun) * shadow_texel * 1.2, 1.0)).xyz;
    return vec3(clip.xy * vec2(0.5, -0.5) + 0.5, clip.z);
}

// The share of the sun that bodies and trees let by: four comparisons, blended.
float unshaded(vec3 place) {
    vec2 size = vec2(textureSize(shadow_map, 0));
    vec2 texel = place.xy * size - 0.5;
    vec4 lit = step(textureGather(shadow_map, (floor(texel) + 1.0) / size), vec4(max(place.z, 0.0)));
    vec2 rows = mix(lit.wx, lit.zy, fract(texel.x));
    float inside = clamp(10.0 - 20.0 * length(place.xy - 0.5), 0.0, 1.0) * sign(shadow_texel);
    return mix(1.0, mix(rows.x, rows.y, fract(texel.y)), inside);
}

// The same for a model. A little light always gets through leaves.
float through_leaves(vec3 place) {
    return mix(0.14, 1.0, unshaded(place));
}
