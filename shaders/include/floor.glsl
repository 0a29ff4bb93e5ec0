// The floor that a map stands on, when it is seen from outside: src/render/floor.rs.

const vec3 FLOOR = vec3(0.2, 0.19, 0.172);

// How far a place on the floor is outside the map.
float outside_map(vec2 place) {
    vec2 beyond = abs(place) - floor_size.xy;
    return length(max(beyond, 0.0)) + min(max(beyond.x, beyond.y), 0.0);
}

// Its light along a ray, and the share of the sky that it hides.
vec4 floor_along(vec3 direction) {
    vec3 eye = to_floor[3].xyz, way = mat3(to_floor) * direction, sun = mat3(to_floor) * to_sun;
    vec2 place = eye.xz - way.xz * eye.y / min(way.y, -1e-4);
    float height = floor_size.z, lit = 1.0;
    // The shadow is the map's outline, drawn out away from the sun and softer as it goes.
    vec2 reach = sun.xz * height / max(sun.y, 0.15);
    for (float share = 0.125; share <= 1.0; share += 0.125) {
        lit = min(lit, smoothstep(-1.0, 1.0, outside_map(place + reach * share) / (0.3 * share * length(reach) + 0.02 * height)));
    }
    float open = 1.0 - 0.6 * exp(-max(outside_map(place), 0.0) / (0.8 * height));
    vec3 light = sun_light * max(sun.y, 0.0) * mix(1.0, lit, floor_shade) + (wall_light + up_light) * mix(1.0, open, floor_shade);
    // A lamp's pool of light draws the eye to the map, and far off the floor fades into the sky.
    float widths = length(place) / length(floor_size.xy);
    vec3 neutral = mix(light, vec3(light.g), 0.6) * mix(1.1, 0.6, smoothstep(0.5, 3.0, widths));
    return vec4(FLOOR * neutral, smoothstep(0.02, 0.2, -way.y) * step(0.0, eye.y));
}
