// The shadow map's cascades: src/render/caches/shadow_map.rs.

const int CASCADES = FAST ? 1 : 4;
// How far along the light a cascade's depth reaches each way, in its radii.
const float CASCADE_DEPTH = 3.0;

// A place in the light's space, in a cascade's unit ball.
vec3 in_cascade(vec3 lit, vec4 cascade) {
    return lit * cascade.w + cascade.xyz;
}

// From there to the texture's coordinates and depth.
vec3 on_cascade(vec3 ball, int number) {
    vec2 uv = ball.xy * vec2(0.5, -0.5) + 0.5;
    return vec3(FAST ? uv : 0.5 * (uv + vec2(number & 1, number >> 1)), 0.5 + 0.5 * ball.z / CASCADE_DEPTH);
}

// What is nearer the sun than a cascade reaches is flattened against its end, and so still casts.
vec4 cast_onto(vec3 place, uint number) {
    vec3 mapped = on_cascade(in_cascade(mat3(to_light) * place, cascades[number]), int(number));
    return vec4((mapped.xy * 2.0 - 1.0) * vec2(1.0, -1.0), min(mapped.z, 1.0), 1.0);
}

// The finest that has a place within `edge` of its middle.
vec4 cascade_round(vec3 lit, float edge, out int number) {
    number = CASCADES - 1;
    vec4 found = cascades[CASCADES - 1];
    for (int finer = CASCADES - 2; finer >= 0; finer--) {
        bool is_within = length(in_cascade(lit, cascades[finer])) < edge;
        found = is_within ? cascades[finer] : found;
        number = is_within ? finer : number;
    }
    return found;
}
