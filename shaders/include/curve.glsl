// `ChunkInstance` in src/render/caches/chunks.rs, which starts at the location FIRST_OF_CHUNK, and
// where that puts a point of the chunk. A point is in cells from the chunk's corner, with its height as y.
layout(location = FIRST_OF_CHUNK) in vec4 corner;
layout(location = FIRST_OF_CHUNK + 1) in vec4 tile;
layout(location = FIRST_OF_CHUNK + 2) in vec4 hem;
layout(location = FIRST_OF_CHUNK + 3) in vec4 traits;
layout(location = FIRST_OF_CHUNK + 4) in vec4 corners_x;
layout(location = FIRST_OF_CHUNK + 5) in vec4 corners_y;
layout(location = FIRST_OF_CHUNK + 6) in vec4 corners_z;
layout(location = FIRST_OF_CHUNK + 7) in vec4 bulges_x;
layout(location = FIRST_OF_CHUNK + 8) in vec4 bulges_y;
layout(location = FIRST_OF_CHUNK + 9) in vec4 bulges_z;

// Neighbours may be drawn by different pipelines, which must round alike.
invariant gl_Position;

vec2 chunk_extent() {
    return traits.xy;
}

// Whole cells from the eye's cell, and the height. The sum is exact, so two chunks put a vertex
// that they share on the very same spot.
vec4 cells_of(vec3 point) {
    return vec4(point.x + corner.x, point.y, point.z + corner.y, 1.0);
}

vec3 ground_of(vec3 point) {
    return (from_cells * cells_of(point)).xyz;
}

vec3 on_patch(vec4 of_corners, vec4 of_bulges) {
    return of_corners * mat3x4(corners_x, corners_y, corners_z) + of_bulges * mat3x4(bulges_x, bulges_y, bulges_z);
}

// The body's surface under a point, from the eye's foot: `Quad` in src/terrain/curve.rs. Along a side, the
// weights of all else are exactly 0.
vec3 foot_of(vec3 point) {
    vec2 share = point.xz / chunk_extent(), rest = 1.0 - share, arch = 4.0 * share * rest;
    return on_patch(vec2(rest.x, share.x).xyxy * vec2(rest.y, share.y).xxyy, arch.xxyy * vec4(rest.y, share.y, rest.x, share.x));
}

vec3 raised(vec3 foot, float height) {
    vec3 up = normalize(foot - body_centre);
    // Near the eye, up's y is too close to 1 for a float to hold what it lacks.
    float lack = dot(up.xz, up.xz) / (1.0 + abs(up.y)) - 2.0 * min(up.y, 0.0);
    return foot + vec3(up.x * height, height + from_cells[3].y - lack * height, up.z * height);
}

// Where a point is in the world.
vec3 place_of(vec3 point) {
    return CURVED ? raised(foot_of(point), point.y) : mat3(ground_to_world) * ground_of(point);
}

vec4 clip_of(vec3 point, vec3 place) {
    return CURVED ? to_clip * vec4(place, 1.0) : cells_to_clip * cells_of(point);
}

// 0 or 1 if a row of the chunk is carried on to the north or the south pole, and otherwise -1.
int pole_beyond(float row) {
    return hem.w < 0.0 && row == 0.0 ? 0 : hem.w > 0.0 && row == chunk_extent().y ? 1 : -1;
}

// The way to the sun along the axes of the ground at a point, which are those of its normals.
vec3 sun_at(vec3 point) {
    if (!CURVED) return sun_in_ground;
    vec2 share = point.xz / chunk_extent(), rest = 1.0 - share;
    vec4 of_bulges = 4.0 * vec4(share.x * rest.x * vec2(-1.0, 1.0), (rest.y - share.y) * vec2(rest.x, share.x));
    vec3 along_z = on_patch(vec4(-rest.x, -share.x, rest.x, share.x), of_bulges);
    vec3 up = normalize(foot_of(point) - body_centre), right = normalize(cross(up, along_z));
    return to_sun * mat3(right, up, cross(right, up));
}
