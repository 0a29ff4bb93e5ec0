#version 450
#include "frame.glsl"
#include "air.glsl"
#include "chunk.glsl"
#include "shadows.glsl"

// The atlas's coordinates, then the user's picture's.
layout(location = 0) out vec4 out_uvs;
layout(location = 1) out vec3 out_ground;
layout(location = 2) out vec3 out_transmittance;
layout(location = 3) out vec3 out_inscatter;
layout(location = 4) out vec3 out_tangent;
layout(location = 5) out vec3 out_on_shadow_map;
layout(location = 6) flat out vec4 out_atlas_bounds;
// A texel of the atlas in ground space, and 1 for an envelope.
layout(location = 7) flat out vec3 out_envelope;
layout(location = 8) out vec3 out_sun;

void main() {
    vec3 point = chunk_point(), place = chunk_place(point);
    vec3 mirrored = vec3(point.x, 2.0 * mirror_level - point.y, point.z);
    gl_Position = REFLECTED ? clip_of(mirrored, place_of(mirrored)) : clip_of(point, place);
    out_atlas_bounds = chunk_atlas_bounds();
    out_ground = ground_of(point);
    out_uvs = vec4(chunk_atlas_uv(), COLOURING >= DRAPE ? out_ground.xz : uv + corner.zw);
    out_sun = sun_at(point);
    out_tangent = tangent;
    vec2 cell = vec2(from_cells[0].x, from_cells[2].z);
    out_envelope = vec3(cell / (tile.zw * vec2(textureSize(atlas, 0))), traits.z);

    out_on_shadow_map = on_shadow_map(place, vec3(0.0));
    haze(place, true_eye.y + out_ground.y * true_scale, out_transmittance, out_inscatter);
    if (CHUNK_COLOURS) out_transmittance *= chunk_tint();
}
