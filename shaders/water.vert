#version 450
#include "frame.glsl"
#include "air.glsl"
#define FIRST_OF_CHUNK 0
#include "curve.glsl"

// The squares along each side of a chunk. Curved water has a row more at each end, which can reach a pole.
layout(constant_id = 20) const int SQUARES = 1;

layout(location = 0) out vec2 out_atlas_uv;
layout(location = 1) out vec3 out_ground;
layout(location = 2) out vec3 out_transmittance;
layout(location = 3) out vec3 out_inscatter;
layout(location = 4) flat out vec4 out_atlas_bounds;
layout(location = 5) out vec3 out_place;

void main() {
    ivec2 knot = ivec2(gl_VertexIndex % (SQUARES + 1), gl_VertexIndex / (SQUARES + 1) - int(CURVED));
    vec2 within = vec2(clamp(knot, 0, SQUARES)) / float(SQUARES) * chunk_extent();
    // From space, sheets of two sizes would leave a crack between them.
    if (SPACE) within += (within - 0.5 * chunk_extent()) * 0.003 * aloft;
    vec3 point = vec3(within.x, water_level, within.y);
    int pole = knot.y < 0 ? pole_beyond(0.0) : knot.y > SQUARES ? pole_beyond(chunk_extent().y) : -1;
    out_place = pole < 0 ? place_of(point) : raised((pole == 0 ? poles[0] : poles[1]).xyz, water_level);
    gl_Position = clip_of(point, out_place);
    out_atlas_uv = tile.xy + within * tile.zw;
    out_atlas_bounds = vec4(tile.xy, tile.xy + chunk_extent() * tile.zw);
    out_ground = ground_of(point);
    // A mesh may stand a pixel or two above shallows. Drawing the water that much nearer leaves the
    // shore to the tile.
    gl_Position.z *= 1.0 + min(0.004 * length(out_ground) / abs(out_ground.y), 0.02);
    haze(out_place, water_level * true_scale, out_transmittance, out_inscatter);
}
