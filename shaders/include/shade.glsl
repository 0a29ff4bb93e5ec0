// The ground's shadows and the shadow map's.

// `shade_place` is the eye in the finest square's widths, and how far a metre goes.
// `shade_layout` is one over that square's reach, the first and last usable squares, and their side.
vec3 shade_square(vec2 place, float square) {
    vec2 uv = fract(place * exp2(-square)) * shade_layout.w + 0.5;
    float rows = shade_layout.w + 1.0;
    uv = vec2(uv.x, uv.y + square * rows) / vec2(shade_layout.w, rows * (shade_layout.z + 1.0));
    return textureLod(shade_squares, uv, 0.0).rgb;
}

// The share of the sun that the ground lets by, its hollowness, and its forest, at a place in
// ground space. Each square fades into the next, so no border shows.
vec3 shade_at(vec3 ground, float away) {
    float level = clamp(log2(away * shade_layout.x) + 1.0, shade_layout.y, shade_layout.z);
    float square = floor(level);
    vec2 place = shade_place.xy + ground.xz * shade_place.zw;
    vec3 shade = mix(
        shade_square(place, square),
        shade_square(place, min(square + 1.0, shade_layout.z)),
        clamp((level - square) * 2.0 - 1.0, 0.0, 1.0)
    );
    return vec3(mix(1.0, smoothstep(0.0, 1.0, shade.r), shadow_strength), shade.g * 2.0 - 1.0, shade.b);
}

// The light from the sky, and from the ground round about.
vec3 ambient_light(float up, float hollow) {
    float open = 1.0 - hollow_strength * clamp(hollow * 0.9 + 0.12, 0.0, 0.6);
    vec3 bounce = sun_light * vec3(0.075, 0.075, 0.05) * (0.15 + max(to_sun.y, 0.0));
    return mix(bounce + sky_light * 0.25, sky_light * 1.25 + bounce * 0.3, up * 0.5 + 0.5) * open;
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
    float inside = clamp(10.0 - 20.0 * length(place.xy - 0.5), 0.0, 1.0);
    return shadow_texel > 0.0 ? mix(1.0, mix(rows.x, rows.y, fract(texel.y)), inside) : 1.0;
}
